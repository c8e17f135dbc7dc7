"""RecSOM, Merge SOM and the Temporal Kohonen Map."""

from functools import partial

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Graphs, Online, datasets, indices
from tests.reference import recursive
from tests.reference import som as reference
from tests.support import Sample, assert_same_model, every_epoch, online_order, random_dags, refused

GRID = (5, 4, True)


def sequences():
    labels = np.random.default_rng(0).normal(0, 1, (30, 2)).astype(np.float32).astype(float)
    children = [[v - 1 if v % 10 else None] for v in range(30)]
    graphs = Graphs.from_sequences(list(labels.reshape(3, 10, 2)), classes="aba")
    return Sample(graphs, labels, children, [range(start, start + 10) for start in (0, 10, 20)])


CASES = {
    "recsom on sequences": (sequences, Context("recsom"), (0.6, 0.9), partial(recursive.recsom, a=0.36, b=0.81)),
    "recsom on trees": (
        partial(random_dags, 0),
        Context("recsom"),
        (0.3, 0.9),
        partial(recursive.recsom, a=0.09, b=0.81),
    ),
    "merge on sequences": (
        sequences,
        Context("merge", memory=0.7),
        (0.6, 0.9),
        partial(recursive.merge, a=0.36, b=0.81, memory=0.7),
    ),
    "merge on trees": (
        partial(random_dags, 0),
        Context("merge"),
        (0.6, 0.9),
        partial(recursive.merge, a=0.36, b=0.81, memory=0.5),
    ),
    "tkm": (sequences, Context("tkm", memory=0.6), None, partial(recursive.tkm, memory=0.6)),
}


@pytest.mark.parametrize("case", CASES)
def test_encoding_and_the_batch_rule_agree_with_the_reference(case):
    make, context, mu, see = CASES[case]
    graphs, labels, children, members = make()
    rule = Batch(epochs=4, radius=lambda _: 0.8)
    _, before, after, _ = every_epoch(graphs, seed=0, grid=(5, 4), rule=rule, context=context, mu=mu)
    _, seen = recursive.present(see, labels, children, members, before.codebook, GRID)
    inputs, winners = [vertex.x for vertex in seen], [vertex.winner for vertex in seen]
    assert before.encode(graphs).tolist() == winners
    expected = reference.batch_update(inputs, winners, before.codebook, GRID, 0.8, "gaussian")
    np.testing.assert_allclose(after.codebook, expected, atol=2e-5)
    errors = np.sum((inputs - before.codebook[winners]) ** 2)
    assert somsd.evaluate(before, graphs)["levels"][0]["E_som"] == pytest.approx(errors, rel=1e-4)


@pytest.mark.parametrize("case", CASES)
def test_the_online_rule_agrees_with_the_reference(case):
    make, context, mu, see = CASES[case]
    graphs, labels, children, members = make()
    rule = Online(epochs=3, radius=lambda _: 1.2, rate=lambda _: 0.3)
    before, after, _ = every_epoch(graphs, seed=0, grid=(5, 4), rule=rule, context=context, mu=mu)
    expected, _ = recursive.present(see, labels, children, online_order(members, 1), before.codebook, GRID, 0.3, 1.2)
    np.testing.assert_allclose(after.codebook, expected, atol=2e-5)


def test_a_merged_context_nears_the_discounted_past():
    bits, memory = datasets.binary_automaton(3000, seed=0), 0.5
    model = somsd.fit(bits, seed=0, grid=(10, 10), context=Context("merge", memory=memory))
    past = np.convolve(bits.labels[:, 0], np.r_[0, (1 - memory) * memory ** np.arange(30)])[:3000]
    assert np.abs(model.codebook[model.encode(bits), 1] - past).mean() < 0.02


@pytest.mark.usefixtures("long_run")
@pytest.mark.parametrize(("name", "least"), [("recsom", 5.5), ("merge", 4), ("tkm", 4)])
@pytest.mark.slow
def test_the_defaults_remember_the_automaton(name, least):
    train, test = (datasets.binary_automaton(4000, seed=seed) for seed in (0, 1))
    model = somsd.fit(train, seed=0, grid=(10, 10), context=Context(name))
    assert somsd.evaluate(model, test)["levels"][0]["memory_depth"] > least


@pytest.mark.usefixtures("long_run")
@pytest.mark.slow
def test_recsom_remembers_the_mackey_glass_series():
    train, test = (datasets.mackey_glass(4000, seed=seed) for seed in (0, 1))
    model = somsd.fit(train, seed=0, grid=(10, 10), context=Context("recsom"))
    assert indices.temporal_error(test, model.encode(test), 100).mean() < 0.06


@pytest.mark.parametrize("name", ["recsom", "merge", "tkm"])
def test_each_is_saved_swept_and_classifies(name, tmp_path):
    graphs, options = sequences().graphs, {"rule": Online(epochs=3), "context": Context(name)}
    model = somsd.fit(graphs, seed=0, grid=(5, 4), **options)
    somsd.save(model, tmp_path / "model")
    loaded = somsd.load(tmp_path / "model")
    assert_same_model(loaded, model)
    report = somsd.evaluate(loaded, graphs, graphs)
    table = somsd.sweep(
        graphs, seeds=[0], grids=[(5, 4)], rules=[options["rule"]], contexts=[Context(name)], test=graphs
    )
    assert table[["context", "backend", "accuracy"]].to_numpy().tolist() == [[name, "jax", report["accuracy"]]]
    assert table["E_som"][0] == pytest.approx(report["levels"][0]["E_som"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"context": Context("tkm")}, "reads sequences only"),
        ({"context": Context("recsom"), "backend": "numba"}, "the back end numba cannot run a live message"),
        ({"context": Context("recsom"), "grid": (1000, 1000)}, "a number for each of 1,000,000 units; use a smaller"),
    ],
)
def test_what_a_model_cannot_honour_is_refused(dags, options, message):
    with refused(message):
        somsd.fit(dags, seed=0, **options)


def test_the_temporal_map_maps_no_tree_and_takes_no_mu():
    graphs = sequences().graphs
    with refused("takes no mu"):
        somsd.fit(graphs, seed=0, context=Context("tkm"), mu=0.5)
    model = somsd.fit(graphs, seed=0, grid=(5, 4), rule=Online(epochs=3), context=Context("tkm"))
    with refused("reads sequences only"):
        model.encode(random_dags(0).graphs)
