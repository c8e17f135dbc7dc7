"""The CPU kernel and the sparse JAX code against each other, and against dense inputs."""

from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, Lattice, core, indices
from somsd_jax._kernel.batch.smoothing import smoothed, with_room
from somsd_jax.core import _random
from tests.support import assert_nearest, random_dags, tagged

LATTICE = Lattice(13, 9)


@pytest.fixture(scope="module")
def packed():
    """Numbers, two vocabularies, repeated graphs, and children beyond the slots."""
    graphs = tagged(random_dags(5, n_graphs=20, slots=5).graphs)
    with pytest.warns(UserWarning, match="folded"):
        return core.pack(graphs[[*range(20), 3, 3, 7]], 3)


def trained(packed, seed):
    som = core.init_som(jax.random.key(seed), packed, LATTICE, np.array([0.7, 0.3]))
    for radius in (4.0, 2.0, 1.0):
        som, _ = core.batch_epoch(som, packed, radius)
    return som


@pytest.mark.parametrize("seed", range(3))
def test_both_searches_choose_the_nearest_unit_to_the_dense_input(packed, without_kernel, seed):
    som = trained(packed, seed)
    codebook, weights = np.asarray(som.codebook, float), np.asarray(som.weights, float)
    for winners in core.encode(som, packed), without_kernel(core.encode, som, packed):
        for x, winner in zip(np.asarray(core.build_inputs(packed, winners, LATTICE)), winners.tolist(), strict=True):
            assert_nearest((((x - codebook) * weights) ** 2).sum(axis=1), winner)


def test_the_sparse_update_is_the_dense_one(packed):
    som = trained(packed, 0)
    sparse, info = core.batch_epoch(som, packed, 1.5)
    inputs = core.build_inputs(packed, info.winners, LATTICE)
    np.testing.assert_allclose(sparse.codebook, core.batch_update(som, inputs, info.winners, 1.5).codebook, atol=2e-5)
    errors = (np.asarray(inputs) - np.asarray(som.codebook)[info.winners]) ** 2
    assert info.label_error == pytest.approx(errors[:, :-6].sum(axis=1).mean(), rel=1e-5)
    assert indices.input_error(packed, info.winners, som).value == pytest.approx(errors.sum(), rel=1e-5)


@pytest.mark.parametrize(
    "lattice", [Lattice(37, 35), Lattice(6, 7, periodic=True), Lattice(1, 5), Lattice(7, 1, "rectangular")], ids=str
)
@pytest.mark.parametrize("radius", [9, 0.7, 0])
def test_the_kernel_smooths_as_the_whole_matrix_would(lattice, radius):
    rng, units = np.random.default_rng(0), np.arange(lattice.n_units)
    means, hits = with_room(lattice.n_units, 40), rng.integers(1, 9, len(units)) * (units % 89 < 2)
    means[:] = rng.normal(size=means.shape)
    pulls = hits * np.exp(-0.5 * lattice.squared_distance(units[:, None], units) / max(radius**2, 1e-12))
    found, has_weight = smoothed(lattice, means, hits, radius)
    np.testing.assert_array_equal(has_weight, pulls.sum(axis=1) > 1e-20)
    pulls = pulls[has_weight]
    np.testing.assert_allclose(found[has_weight], pulls @ means / pulls.sum(axis=1, keepdims=True), atol=2e-5)


def test_smoothing_on_several_threads_gives_the_same_bits(monkeypatch):
    lattice, rng = Lattice(37, 35), np.random.default_rng(0)
    means, hits = with_room(lattice.n_units, 40), rng.integers(0, 3, lattice.n_units)
    means[:] = rng.normal(size=means.shape)
    alone = smoothed(lattice, means, hits, 3)
    monkeypatch.setattr("somsd_jax._kernel.batch.smoothing._WORK_FOR_THREADS", 0)
    np.testing.assert_equal(smoothed(lattice, means, hits, 3), alone)


def test_the_host_draws_the_bits_of_jax():
    for key in _random.as_key(2**32 - 1), jax.random.key(7, impl="rbg"):
        keys = jax.random.split(jax.random.fold_in(key, 3))
        assert [bool(ours == theirs) for ours, theirs in zip(_random.keys_of_level(key, 3), keys, strict=True)] == [
            True
        ] * 2
    key = jax.random.key(np.uint32(5))
    assert _random.as_key(5) == key
    np.testing.assert_array_equal(_random.uniform(key, 700, 50), jax.random.uniform(key, (700, 50), np.float32))


@pytest.mark.parametrize("name", ["parents", "pooled"])
def test_a_new_size_of_data_and_grid_compiles_nothing(name, caplog):
    graphs, context = tagged(random_dags(11, n_graphs=17).graphs), somsd.Context(name, levels=2)
    with jax.log_compiles():
        somsd.fit(graphs, seed=3, grid=(7, 11), context=context, rule=somsd.Batch(epochs=8), backend="numba").encode(
            graphs
        )
    assert "Compiling" not in caplog.text


def test_a_map_that_was_searched_before_is_searched_by_its_new_weights(packed):
    som = trained(packed, 0)
    first, by_children = core.encode(som, packed), som._replace(weights=core.column_weights(packed, [0.01, 0.99]))
    afresh = core.encode(by_children._replace(codebook=np.array(som.codebook)), packed)
    assert core.encode(by_children, packed).tolist() == afresh.tolist() != first.tolist()


def test_both_searches_find_the_same_second_best_units(packed, without_kernel):
    som = core.init_som(jax.random.key(1), packed, LATTICE, np.array([0.7, 0.3]))
    arguments = packed, core.encode(som, packed), som
    ours, theirs = indices.topographic_error(*arguments), without_kernel(indices.topographic_error, *arguments)
    np.testing.assert_array_equal(ours.per_unit, theirs.per_unit)


@pytest.mark.parametrize("neighbourhood", ["gaussian", "bubble"])
def test_the_online_kernel_follows_the_scan(packed, without_kernel, neighbourhood):
    for seed, (rate, radius) in enumerate([(0.3, 2.0), (1.0, 1.0), (0.05, 0.4), (0.9, 0.0)]):
        key = jax.random.key(seed)
        arguments = key, core.init_som(key, packed, LATTICE, np.array([0.7, 0.3])), packed, rate, radius
        if (rate, neighbourhood) == (1.0, "bubble"):
            continue  # It makes units equal, and rounding then decides between them.
        ours, info = core.online_epoch(*arguments, neighbourhood=neighbourhood)
        theirs, expected = without_kernel(core.online_epoch, *arguments, neighbourhood=neighbourhood)
        np.testing.assert_array_equal(info.winners, expected.winners)
        np.testing.assert_allclose(ours.codebook, theirs.codebook, atol=5e-5)
        assert info.label_error == pytest.approx(float(expected.label_error), rel=1e-4)


def test_the_kernel_gives_the_same_bits_under_jit_and_vmap_and_from_threads(packed):
    def epoch(key, som):
        return core.batch_epoch(core.online_epoch(key, som, packed, 0.3, 1.5)[0], packed, 1.0)[1].winners

    som, keys = trained(packed, 0), jax.random.split(jax.random.key(0), 4)
    expected, compiled = [epoch(key, som) for key in keys], jax.jit(jax.vmap(epoch, (0, None)))
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: np.asarray(compiled(keys, som)), range(12)):
            np.testing.assert_array_equal(found, expected)


def test_a_search_on_several_threads_is_exact():
    rng = np.random.default_rng(0)
    graphs = Graphs.from_sequences(rng.normal(size=(1500, 2, 2)).tolist())
    model = somsd.fit(graphs, seed=0, grid=(40, 30), rule=somsd.Batch(epochs=4, radius=somsd.Decay(10, 2)))
    (found,) = model.encode_levels(graphs)
    inputs = np.asarray(core.build_inputs(found.packed, found.winners, model.lattice), float)
    for x, winner in zip(inputs, found.winners, strict=True):
        assert_nearest((((x - model.codebook) * np.asarray(model.som.weights)) ** 2).sum(axis=1), winner)


def test_without_the_kernel_nothing_leaves_the_device(packed, without_kernel):
    som = trained(packed, 0)

    def traced():
        return str(jax.make_jaxpr(lambda: core.online_epoch(jax.random.key(0), som, packed, 0.5, 1.0))()) + str(
            jax.make_jaxpr(lambda som: core.batch_epoch(som, packed, 1.0))(som)
        )

    assert "callback" not in without_kernel(traced)
    assert ("callback" in traced()) == (jax.default_backend() == "cpu")


def _plain(codebook, weights, lattice, inputs):
    som = core.Som(np.float32(codebook), np.float32(weights), lattice)
    return som, core.pack(Graphs.from_sequences(np.float32(inputs)[:, None]), 0)


@pytest.mark.parametrize("offset", [0, 300, 1e4])
@pytest.mark.parametrize("share_near", [1, 0.03])
def test_wide_inputs_get_the_nearest_unit_where_the_expansion_cancels(offset, share_near):
    """Far from 0 the norms swamp the differences. Among far units, no box helps and one unit's bound judges a tile."""
    rng, lattice = np.random.default_rng(0), Lattice(53, 49)
    smooth, is_near = 0.1 * np.sin(lattice.positions @ rng.normal(0, 0.1, (2, 40))), rng.random(2597) < share_near
    codebook = np.float32(offset + np.where(is_near[:, None], smooth, rng.normal(0, 50, smooth.shape)))
    inputs = np.float32(rng.choice(codebook[is_near], 300) + rng.normal(0, 0.05, (300, 40)))
    weights = rng.uniform(0.2, 1, 40)
    winners = core.encode(*_plain(codebook, weights, lattice, inputs)).tolist()
    for x, winner in zip(inputs.astype(float), winners, strict=True):
        assert_nearest((((x - codebook) * weights) ** 2).sum(axis=1), winner)
    expanded = ((codebook**2 - 2 * inputs[:, None] * codebook) * np.float32(weights**2)).sum(axis=2).argmin(axis=1)
    assert (np.mean(expanded == winners) < 0.9) == (offset > 0)


@pytest.mark.parametrize(("grid", "width"), [((53, 49), 3), ((53, 49), 12), ((200, 170), 12), ((1, 33), 12)])
def test_ties_between_tiles_go_to_the_lowest_index(grid, width):
    """Small whole numbers make every distance exact. The largest map has more than 32 groups of tiles."""
    rng, lattice = np.random.default_rng(1), Lattice(*grid)
    codebook, inputs = rng.integers(2, size=(lattice.n_units, width)), rng.integers(3, size=(300, width))
    distances = (codebook**2).sum(axis=1) - 2 * inputs @ codebook.T
    np.testing.assert_array_equal(core.encode(*_plain(codebook, np.ones(width), lattice, inputs)), distances.argmin(1))


@pytest.mark.parametrize("scale", [1e-15, 1e14])
def test_the_bounds_hold_at_the_ends_of_the_range(scale):
    rng, lattice = np.random.default_rng(2), Lattice(20, 15)
    codebook, inputs = (np.float32(scale * rng.normal(size=(n, 16))) for n in (300, 50))
    expected = ((inputs[:, None].astype(float) - codebook) ** 2).sum(axis=2).argmin(axis=1)
    np.testing.assert_array_equal(core.encode(*_plain(codebook, np.ones(16), lattice, inputs)), expected)


@pytest.mark.parametrize("lattice", [Lattice(45, 50), Lattice(999, 3), Lattice(40, 30, periodic=True)], ids=str)
@pytest.mark.parametrize("neighbourhood", ["gaussian", "bubble"])
def test_the_online_kernel_follows_the_scan_on_a_map_of_several_runs(without_kernel, lattice, neighbourhood):
    packed, key = core.pack(tagged(random_dags(5, n_graphs=8).graphs), lattice=lattice), jax.random.key(0)
    radii = np.geomspace(20, 0.5, packed.n_vertices)
    arguments = key, core.init_som(key, packed, lattice, np.array([0.7, 0.3])), packed, 0.2, radii
    ours, info = core.online_epoch(*arguments, neighbourhood=neighbourhood)
    theirs, expected = without_kernel(core.online_epoch, *arguments, neighbourhood=neighbourhood)
    np.testing.assert_array_equal(info.winners, expected.winners)
    np.testing.assert_allclose(ours.codebook, theirs.codebook, rtol=1e-4, atol=1e-4)


def test_a_table_that_is_summed_in_chunks_gives_the_means(backend):
    rng, lattice = np.random.default_rng(3), Lattice(3, 2)
    inputs = np.float32(rng.normal(size=(5000, 600)))
    som, packed = _plain(inputs[:6], np.ones(600), lattice, inputs)
    moved, info = core.batch_epoch(som, packed, 0.0)
    winners = np.asarray(info.winners)
    np.testing.assert_allclose(moved.codebook, [inputs[winners == unit].mean(axis=0) for unit in range(6)], atol=1e-5)
    assert info.label_error == pytest.approx(((inputs - inputs[winners]) ** 2).sum(axis=1).mean(), rel=1e-5)
