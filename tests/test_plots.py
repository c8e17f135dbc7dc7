import numpy as np
import pytest
from matplotlib.figure import Figure

from somsd_jax import Lattice, plots


@pytest.mark.parametrize("lattice", [Lattice(11, 7), Lattice(7, 11, "rectangular"), Lattice(1, 60)])
def test_the_hit_map_draws_each_unit_where_it_trains(lattice):
    ax = Figure().subplots()
    assert plots.hit_map(ax, lattice, [3, 3, 20]) is ax
    (cells,) = ax.collections
    np.testing.assert_allclose(
        [path.vertices[:-1].mean(axis=0) for path in cells.get_paths()], lattice.positions, atol=1e-12
    )
    assert {unit: hits for unit, hits in enumerate(cells.get_array().tolist()) if hits} == {3: 2, 20: 1}
    for tick in ax.get_xticklabels():
        assert tick.get_position()[0] == pytest.approx(lattice.positions[int(tick.get_text()), 0])
