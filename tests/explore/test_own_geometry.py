"""What lies above the engine follows a lattice of one's own."""

import numpy as np
import pytest
from matplotlib.collections import EllipseCollection
from matplotlib.path import Path
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import somsd_jax as somsd
from somsd_jax import Lattice, plots
from somsd_jax._drawing.cells import unit_cells
from somsd_jax._inputs.lattice import adjacent_pairs, unit_blocks
from somsd_jax._prediction.embedding import activation_mask
from somsd_jax._search.pairing import pair_up
from somsd_jax._units.regions.linkage import link
from tests.support import refused

GRID, RANDOM = Lattice(5, 4), np.random.default_rng(0)
POINTS, VECTORS = RANDOM.uniform(0, 500, (60, 2)) + np.array([1e4, -300]), RANDOM.normal(size=(96, 3))


def at(points):
    return Lattice.from_distances(cdist(points, points), points)


class Stretched(Lattice):
    def squared_distance(self, a, b):
        return 2.5**2 * super().squared_distance(a, b)


@pytest.mark.parametrize("lattice", [at(2.5 * GRID.positions), at(0.01 * GRID.positions), Stretched(5, 4)], ids=repr)
def test_the_unit_of_length_makes_no_difference(lattice):
    for spread in 0.6, 1:
        own, usual = (activation_mask(one, spread).toarray() for one in (lattice, GRID))
        np.testing.assert_allclose(own, usual, rtol=1e-5)
    np.testing.assert_array_equal(*(link(VECTORS[:20], np.ones(20), one, 4) for one in (lattice, GRID)))
    np.testing.assert_array_equal(unit_blocks(lattice, 2), unit_blocks(at(GRID.positions), 2))
    prints = [np.arange(6), np.arange(6, 12)]
    for winners in np.random.default_rng(0).integers(20, size=(10, 2, 1, 6)):
        assert pair_up(lattice, list(winners), prints) == pair_up(GRID, list(winners), prints)


def test_blocks_are_near_units_in_any_order():
    lattice = at(POINTS)
    step = np.median(np.sort(lattice.distances)[:, 1])
    centres = unit_blocks(lattice, 4)
    assert 1 < len(np.unique(centres)) < 30
    assert lattice.distances[np.arange(60), centres].max() < 4 * step


def test_far_groups_are_linked_by_their_nearest_units_and_have_connected_regions():
    group = Lattice(8, 6, "rectangular").positions
    lattice = at(np.vstack([group, group + 100]))
    are_adjacent = np.zeros((96, 96), bool)
    are_adjacent[adjacent_pairs(lattice)] = True
    assert np.argwhere(are_adjacent[:48, 48:]).tolist() == [[47, 0]]
    for count in 1, 2, 10:
        regions = link(VECTORS, np.ones(lattice.n_units), lattice, count)
        assert connected_components(are_adjacent & (regions[:, None] == regions))[0] == count == regions.max() + 1


@pytest.mark.parametrize(
    "points",
    [POINTS, POINTS[:1], POINTS[:2], 0.01 * GRID.positions, np.arange(9.0)[:, None] * [1, 2]],
    ids=["random", "one", "two", "grid", "line"],
)
def test_each_cell_holds_its_unit_and_only_what_is_nearest_to_that(points):
    lattice = at(points)
    cells = unit_cells(lattice)
    for unit, corners in enumerate(cells.corners):
        disc = cells.middles[unit] + 0.499 * cells.sizes[unit] * Path.unit_regular_polygon(12).vertices
        assert cells.sizes[unit] > 0
        assert Path(corners).contains_points([lattice.positions[unit], *disc]).all()
        gaps = cdist((corners + np.roll(corners, -1, axis=0)) / 2, lattice.positions)
        np.testing.assert_allclose(gaps[:, unit], gaps.min(axis=1))
        beyond = np.where(cells.across[unit] < 0, unit, cells.across[unit])
        np.testing.assert_allclose(gaps[np.arange(len(gaps)), beyond], gaps[:, unit])


def test_a_trace_is_drawn_in_the_cells_at_any_scale():
    lattice, ax = at(0.01 * GRID.positions), plots.subplots()[1]
    plots.trace(ax, lattice, somsd.Graphs.from_edges([0, 1], [(0, 1)]), [6, 8])
    (discs,) = [collection for collection in ax.collections if isinstance(collection, EllipseCollection)]
    assert cdist(discs.get_offsets(), lattice.positions).argmin(axis=1).tolist() == [6, 6, 8]
    np.testing.assert_allclose(discs.get_widths(), 0.0012, rtol=1e-4)
    (arrow,) = ax.patches
    assert np.abs(arrow.get_path().vertices[:2] - lattice.positions[[6, 8]].mean(axis=0)).max() < 0.005
    assert np.ptp(ax.get_xlim()) < 0.05


def test_a_subclass_is_drawn_at_its_own_positions():
    class Placed(Lattice):
        positions = property(lambda self: POINTS[: self.n_units])

    ax = plots.hit_map(plots.subplots()[1], Placed(5, 4), [3])
    assert all(path.contains_point(point) for path, point in zip(ax.collections[0].get_paths(), POINTS, strict=False))
    with refused(r"the positions must be finite, of the shape \(61, 2\)"):
        plots.hit_map(ax, Placed(61, 1), [3])
