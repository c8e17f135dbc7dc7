"""The fast paths against the equations of `core/_som.py`, which run whenever a distance is given."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from somsd_jax import Lattice, core
from tests.support import enable_x64, random_dags, tagged

LATTICE, KEY = Lattice(5, 4), jax.random.key(0)
GRAPHS = tagged(random_dags(3, n_graphs=40).graphs)
EPOCHS = {
    "batch": lambda som, packed: core.batch_epoch(som, packed, 1.2),
    "online": lambda som, packed: core.online_epoch(KEY, som, packed, 0.3, 1.2),
}


def euclidean(x, codebook, weights):
    return core.squared_distances(core.Som(codebook, weights, LATTICE), x)


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("epoch", EPOCHS.values(), ids=EPOCHS)
def test_the_sparse_path_and_the_kernel_give_what_the_equations_do(epoch):
    fast, general = core.pack(GRAPHS), core.pack(GRAPHS, distance=euclidean)
    som = core.init_som(KEY, fast, LATTICE, [0.6, 0.4])
    for _ in range(3):
        (moved, seen), (som, expected) = epoch(som, fast), epoch(som, general)
        np.testing.assert_array_equal(seen.winners, expected.winners)
        np.testing.assert_allclose(moved.codebook, som.codebook, atol=1e-4)
        assert float(seen.label_error) == pytest.approx(float(expected.label_error), 1e-4)


@pytest.mark.parametrize("epoch", EPOCHS.values(), ids=EPOCHS)
def test_both_rules_keep_the_maps_type_under_x64(dags, model, epoch):
    with enable_x64():
        narrow, _ = epoch(model.som, core.pack(dags))
        wide, _ = epoch(jax.tree.map(jnp.float64, model.som), core.pack(dags))
        assert (narrow.codebook.dtype, wide.codebook.dtype) == (np.float32, np.float64)
        np.testing.assert_allclose(wide.codebook, narrow.codebook, atol=1e-5)
        assert (wide.codebook != wide.codebook.astype(np.float32)).mean() > 0.5
