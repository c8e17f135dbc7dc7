import jax
import jax.numpy as jnp
import numpy as np
import pytest

from somsd_jax import Graphs, Lattice, core
from tests.reference import som as reference
from tests.support import assert_nearest, grid_of, random_dags

CASES = [
    (0, Lattice(5, 4), "gaussian"),
    (1, Lattice(7, 11), "bubble"),
    (2, Lattice(11, 7, "rectangular"), "gaussian"),
    (3, Lattice(1, 9, "rectangular"), "bubble"),
    (4, Lattice(6, 5, periodic=True), "gaussian"),
    (5, Lattice(5, 4, "rectangular", periodic=True), "bubble"),
]


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(("seed", "lattice", "kind"), CASES)
def test_the_online_rule_agrees_with_the_reference(seed, lattice, kind):
    graphs, labels, children, members = random_dags(seed)
    packed, grid = core.pack(graphs, lattice=lattice), grid_of(lattice)
    for key in jax.random.split(jax.random.key(seed), 4):
        som = core.init_som(key, packed, lattice, np.array([0.6, 0.4]))
        codebook, weights = som.codebook, np.asarray(som.weights)
        rates, radii = (np.linspace(*ends, 3 * len(labels)).reshape(3, -1) for ends in ((0.3, 0.05), (1.9, 0.6)))
        for epoch in range(3):
            epoch_key = jax.random.fold_in(key, epoch)
            som, info = core.online_epoch(epoch_key, som, packed, rates[epoch], radii[epoch], neighbourhood=kind)
            order = [members[g] for g in jax.random.permutation(epoch_key, len(members))]
            codebook, winners = reference.online_epoch(
                labels, children, order, codebook, weights, grid, rates[epoch], radii[epoch], kind
            )
            assert info.winners.tolist() == winners
            np.testing.assert_allclose(som.codebook, codebook, atol=2e-5)


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(("seed", "lattice", "kind"), CASES)
def test_the_batch_rule_agrees_with_the_reference(seed, lattice, kind):
    graphs, labels, children, _ = random_dags(seed)
    packed, grid = core.pack(graphs, lattice=lattice), grid_of(lattice)
    for key in jax.random.split(jax.random.key(seed), 4):
        som = core.init_som(key, packed, lattice, np.array([0.6, 0.4]))
        for radius in (2.5, 3**0.5, 1.0, 0.8):
            trained, info = core.batch_epoch(som, packed, radius, neighbourhood=kind)
            winners = info.winners.tolist()
            inputs = [reference.input_of(v, labels, children, winners, grid) for v in range(len(labels))]
            for x, winner in zip(inputs, winners, strict=True):
                assert_nearest(reference.distances(x, som.codebook, np.asarray(som.weights)), winner)
            expected = reference.batch_update(inputs, winners, som.codebook, grid, radius, kind)
            np.testing.assert_allclose(trained.codebook, expected, atol=2e-5)
            errors = np.sum((labels - np.asarray(som.codebook)[winners, :2]) ** 2, axis=1)
            assert info.label_error == pytest.approx(errors.mean(), rel=1e-5)
            som = trained


@pytest.mark.parametrize(("topology", "moved"), [("hexagonal", 7), ("rectangular", 5)])
@pytest.mark.parametrize("winner", [3 * 11 + 4, 3 * 11 + 5])
def test_a_bubble_of_radius_one_moves_the_winner_and_its_neighbours(topology, moved, winner):
    som = core.Som(jnp.zeros((77, 1)), jnp.full(1, 0.01), Lattice(11, 7, topology))
    codebook = core.online_update(som, np.array([2.0]), winner, 0.25, 1.0, neighbourhood="bubble").codebook
    assert sorted(codebook.ravel().tolist()) == [0] * (77 - moved) + [0.5] * moved
    near = np.linalg.norm(som.lattice.positions - som.lattice.positions[winner], axis=1) < 1.001
    np.testing.assert_array_equal(codebook.ravel() > 0, near)


def test_a_unit_with_no_weight_keeps_its_vector():
    som = core.Som(jnp.full((60, 1), 7.0), jnp.ones(1), Lattice(1, 60))
    codebook = core.batch_update(som, np.array([[1.0], [3.0]]), np.array([0, 0]), 1.0).codebook.ravel()
    np.testing.assert_allclose(codebook[:10], 2, rtol=1e-6)
    np.testing.assert_array_equal(codebook[10:], 7)


def test_a_batch_mean_is_spoilt_neither_by_an_outlier_nor_by_a_million_inputs():
    som = core.Som(jnp.zeros((30, 1)), jnp.ones(1), Lattice(1, 30))
    inputs, winners = np.full((10**6, 1), 100.3), np.zeros(10**6, np.int32)
    inputs[:3, 0], winners[:3] = [-1e7, 0.25, 0], [29, 15, 0]
    codebook = core.batch_update(som, inputs, winners, 0.2).codebook.ravel()
    np.testing.assert_allclose(codebook[np.array([29, 15, 0])], [-1e7, 0.25, 100.3], rtol=3e-4)


def test_the_start_is_the_papers():
    graphs = Graphs.from_nested([((10, -5), [(20, -4)])])
    codebook = core.init_som(jax.random.key(0), core.pack(graphs), Lattice(40, 30), np.ones(2)).codebook
    np.testing.assert_allclose(codebook.min(axis=0), [10, -5, -1, -1], atol=0.1)
    np.testing.assert_allclose(codebook.max(axis=0), [20, -4, 0, 0], atol=0.1)
