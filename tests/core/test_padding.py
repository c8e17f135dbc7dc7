"""Weights for vertices, and sets of graphs that are padded to one shape."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import AdaptiveMu, Batch, Context, Decay, Graphs, Lattice, Model, Online, core
from tests.support import assert_close_models, assert_same_model, random_dags, refused, tagged

LATTICE, KEY = Lattice(5, 4), jax.random.key(0)
MEASURES = "E_som", "E_somsd_per_vertex", "C_0", "C_pi_1", "e", "usage", "topographic_error", "accuracy"
MEASURES = {name: name for name in MEASURES} | {
    "own": lambda som, x, winners, weights: jnp.average(x[:, 0], weights=weights)
}
GRAPHS = tagged(random_dags(2, n_graphs=30).graphs)


@pytest.mark.parametrize(
    ("context", "mu", "measures"),
    [(Context(levels=2), AdaptiveMu(), MEASURES), (Context("pooled-single-map", sweeps=3, anchors=3), None, ())],
    ids=["stack", "single map"],
)
@pytest.mark.slow
def test_padding_changes_neither_a_batch_run_nor_its_measures(context, mu, measures):
    whole, rule = core.prepare(GRAPHS, context), Batch(epochs=3, radius=Decay(1.5, 0.3))
    folds = core.pad_and_stack([core.prepare(part, like=whole) for part in (GRAPHS[:9], GRAPHS[9:])])
    trainer = core.trainer(LATTICE, rule, measures=measures)
    states, history = jax.vmap(lambda fold: core.train(trainer, KEY, fold, mu))(folds)
    assert folds.weights.sum(axis=1).tolist() == [GRAPHS[:9].n_vertices, GRAPHS[9:].n_vertices]

    alone = core.prepare(GRAPHS[:9], like=whole)
    state, expected = core.train(trainer, KEY, alone, mu)
    first, own, fold = jax.tree.map(lambda stacked: stacked[0], (states, history, folds))
    assert_close_models(Model.from_state(first, fold, own), Model.from_state(state, alone, expected))


def test_padded_batches_are_scanned_online_as_they_are_one_by_one(backend):
    batches = [core.pack(Graphs.from_sequences([np.arange(float(n))])) for n in (4, 9, 6)]
    start, rates = core.init_som(KEY, batches[1], LATTICE, [0.5, 0.5]), np.full(10, 0.3)

    def step(som, batch):
        som, seen = core.online_epoch(KEY, som, batch, rates[: batch.n_vertices], 1.0)
        return som, seen.label_error

    som, errors = jax.lax.scan(step, start, core.pad_and_stack(batches))
    for batch, error in zip(batches, errors, strict=True):
        start, expected = step(start, batch)
        assert float(error) == pytest.approx(float(expected), 1e-4)
    chex.assert_trees_all_close(som, start, atol=1e-5)


def test_padding_skips_no_part_of_an_online_schedule():
    short, long = (core.pack(Graphs.from_sequences([np.ones(n)])) for n in (5, 9))
    som = core.Som(jnp.zeros((1, 3)), jnp.ones(3), Lattice(1, 1))
    padded, rates = jax.tree.map(lambda stacked: stacked[0], core.pad_and_stack([short, long])), np.linspace(0.9, 0, 10)
    moved, _ = core.online_epoch(KEY, som, padded, rates, 1.0, backend="jax")
    assert float(moved.codebook[0, 0]) == pytest.approx(1 - np.prod(1 - rates[::2]))


def test_parts_that_read_differently_do_not_stack():
    with refused("the parts 0 and 1 read their graphs differently"):
        core.pad_and_stack([core.prepare(GRAPHS[:9]), core.prepare(GRAPHS[9:])])


@pytest.mark.parametrize("rule", [Batch(epochs=3), Online(epochs=2)])
def test_a_graphs_weight_is_that_of_each_of_its_vertices(dags, rule):
    weights = 1 + np.arange(len(dags)) % 3
    by_graph, by_vertex = (
        somsd.fit(dags, seed=0, grid=LATTICE, rule=rule, sample_weight=w) for w in (weights, weights[dags.graph_index])
    )
    assert_same_model(by_graph, by_vertex)


def test_a_vertex_of_weight_0_moves_nothing_but_is_still_read(dags):
    weights = np.where(dags.out_degrees > 0, 1.0 + dags.heights, 0)
    model = somsd.fit(dags, seed=0, grid=(1, 1), rule=Batch(epochs=2, radius=1), sample_weight=weights, recipe="papers")
    inputs = core.build_inputs(core.pack(dags), np.zeros(dags.n_vertices, int), model.lattice)
    np.testing.assert_allclose(model.codebook[0], np.average(inputs, axis=0, weights=weights), 1e-5)
    with refused("vertex .*: a weight must be from 0"):
        core.prepare(dags, sample_weight=-weights)


def test_a_single_level_is_trained_on_batches_in_turn_and_a_stack_refuses_them():
    graphs = GRAPHS.with_labels({"tag": GRAPHS.categories[:, 0]})
    trainer = core.trainer(LATTICE, Batch(epochs=2))

    def batches(levels):
        whole = core.prepare(graphs, Context(levels=levels))
        stacked = core.pad_and_stack([core.prepare(graphs[k::2], like=whole) for k in range(2)])
        return stacked, *(jax.tree.map(lambda array, k=k: array[k], stacked) for k in range(2))

    stacked, first, second = batches(1)
    begun, _ = trainer.update(trainer.init(KEY, first), first)
    on_first, on_second = (trainer.update(begun, part)[0].maps[0].codebook for part in (first, second))
    assert abs(on_first - on_second).max() > 0.01
    with refused("holds a stack of parts"):
        core.train(trainer, KEY, stacked)
    with refused("give it a parameter weights"):
        core.train(core.trainer(LATTICE, measures={"mean": lambda som, x, winners: x.mean()}), KEY, first)

    stacked, first, second = batches(2)
    state = jax.tree.map(lambda array: array[0], jax.vmap(trainer.init, (None, 0))(KEY, stacked))
    with refused("each update needs the data that init got"):
        trainer.update(state, second)
    assert jnp.isnan(jax.jit(trainer.update)(state, second)[0].maps[0].codebook).all()
