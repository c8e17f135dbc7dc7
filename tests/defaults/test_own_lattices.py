"""A lattice that holds a matrix is known by that matrix."""

from dataclasses import dataclass, field

import jax.numpy as jnp
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax._inputs.lattice import describe_lattice
from tests.support import refused

GAPS = np.abs(np.arange(6)[:, None] - np.arange(6))
LINE, RING = GAPS**2.0, np.minimum(GAPS, 6 - GAPS) ** 2.0


class Plain(somsd.Lattice):
    def __init__(self, width, height, squares):
        super().__init__(width, height)
        self.squares = squares

    def squared_distance(self, a, b):
        return jnp.asarray(self.squares)[a, b]


@dataclass(frozen=True)
class WithField(somsd.Lattice):
    squares: np.ndarray = field(default=None, compare=False, kw_only=True)

    squared_distance = Plain.squared_distance


@pytest.mark.parametrize("kind", [Plain, WithField])
def test_lattices_are_equal_only_if_their_matrices_are(kind):
    line, again, ring = (kind(6, 1, squares=squares) for squares in (LINE, LINE.copy(), RING))
    assert len({line, again, ring, somsd.Lattice(6, 1)}) == 3
    assert describe_lattice(line) == describe_lattice(again) != describe_lattice(ring)


def test_each_matrix_trains_its_own_map_and_opens_only_that(tmp_path):
    graphs, rule = somsd.Graphs.from_arrays(np.arange(23.0)), somsd.Batch(epochs=2, radius=somsd.Decay(2, 1))
    line, ring = (somsd.fit(graphs, seed=0, grid=Plain(6, 1, squares), rule=rule) for squares in (LINE, RING))
    assert np.abs(line.codebook - ring.codebook).max() > 1
    somsd.save(line, tmp_path / "line")
    np.testing.assert_array_equal(
        somsd.load(tmp_path / "line", lattice=Plain(6, 1, LINE.copy())).codebook, line.codebook
    )
    shortcut = LINE.copy()
    shortcut[[1, 4], [4, 1]] = 1
    with refused("does not act as Plain did"):
        somsd.load(tmp_path / "line", lattice=Plain(6, 1, shortcut))


def test_the_layout_of_a_ring_does_not_turn_with_the_unit_of_length():
    gaps = np.abs(np.arange(20)[:, None] - np.arange(20))
    first, *others = (
        somsd.Lattice.from_distances(s * np.minimum(gaps, 20 - gaps)).positions / s for s in (1, 0.3, 1e-3)
    )
    np.testing.assert_allclose(others, [first, first], atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(first, axis=1), np.linalg.norm(first[0]), 1e-2)
