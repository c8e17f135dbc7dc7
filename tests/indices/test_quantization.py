import math

import jax.numpy as jnp
import numpy as np
import pytest

from somsd_jax import Graphs, Lattice, core, indices
from tests.reference import som as reference
from tests.support import grid_of, random_dags, refused


def test_the_error_is_a_sum_of_squares():
    som = core.Som(jnp.array([[5.0, 6, 7, 8]]), jnp.full(4, 0.1), Lattice(1, 1))
    graphs = Graphs.from_arrays([[1, 2, 3, 4]])
    assert indices.label_error(graphs, [0], som).value == indices.input_error(graphs, [0], som).value == 64
    assert indices.topographic_error(graphs, [0], som).value == indices.u_matrix(som).value == 0


@pytest.mark.parametrize("lattice", [Lattice(5, 4), Lattice(2, 7), Lattice(1, 9), Lattice(4, 5, "rectangular")])
def test_a_random_map_agrees_with_brute_force(lattice):
    graphs, labels, children, _ = random_dags(0)
    grid, units, weights = grid_of(lattice), range(lattice.n_units), np.repeat([0.75, 0.25], [2, 6])
    codebook = np.random.default_rng(0).normal(size=(lattice.n_units, 8)).astype(np.float32)
    som = core.Som(jnp.asarray(codebook), jnp.asarray(weights, jnp.float32), lattice)
    winners = reference.encode(labels, children, codebook, weights, grid)
    inputs = np.array([reference.input_of(v, labels, children, winners, grid) for v in range(len(labels))])

    def adjacent(a, b):
        return math.isclose(math.dist(reference.position(a, grid), reference.position(b, grid)), 1)

    for index, width in (indices.label_error, 2), (indices.input_error, 8):
        errors = np.sum((inputs - codebook[winners])[:, :width] ** 2, axis=1)
        assert index(graphs, winners, som).value == pytest.approx(errors.sum())
        np.testing.assert_allclose(index(graphs, winners, som).per_unit, np.bincount(winners, errors, len(units)))

    apart = [not adjacent(*np.argsort(reference.distances(x, codebook, weights))[:2]) for x in inputs]
    assert indices.topographic_error(graphs, winners, som).value == np.mean(apart)

    walls = [
        np.mean([d for k, d in enumerate(reference.distances(codebook[i], codebook, weights)) if adjacent(i, k)])
        for i in units
    ]
    np.testing.assert_allclose(indices.u_matrix(som).per_unit, walls)

    distances = [min(reference.distances(x, codebook, weights)) for x in inputs]
    best = {winners[v]: v for v in sorted(range(len(inputs)), key=lambda v: -distances[v])}
    assert indices.best_matches(graphs, winners, som) == best

    assert indices.usage(winners, len(units)).value == len(set(winners)) / len(units)
    assert indices.usage(winners, len(units)).counts.tolist() == [winners.count(unit) for unit in units]


def test_a_contextual_level_is_not_scored_as_a_plain_map(dags, stack):
    with refused("pass the `packed`"):
        indices.input_error(dags, stack.encode(dags), stack.som)


def test_labels_that_do_not_fit_the_codebook_are_refused(model):
    with refused("labels of width 3 and 0 slots do not fit 8 columns"):
        indices.input_error(Graphs.from_arrays([[1, 2, 3]]), [0], model.som)
