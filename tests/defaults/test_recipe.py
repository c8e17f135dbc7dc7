"""The settings that are left out suit the data."""

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Graphs, core, datasets
from somsd_jax._model.run import Run

CHOICES = "start", "emphasis", "last_label_share"
TAGS = Graphs.from_nested([("a", ["b", ("c", ["d"])]), ("a", ["b"])])


@pytest.mark.parametrize(
    ("graphs", "expected"),
    [
        (datasets.policemen(6, seed=0), ["pca", 0.7, None]),
        (TAGS, [None, 0.7, 1]),
        (datasets.mackey_glass(20, seed=0), ["pca", None, 4]),
        (Graphs.from_arrays(np.arange(12.0).reshape(6, 2)), [None] * 3),
        (Graphs.from_edges([0, 1, 2], [(0, 1), (1, 2)], directed=False), [None] * 3),
    ],
    ids=["trees of numbers", "trees of tags", "a sequence", "vectors", "pooled"],
)
def test_each_kind_of_data_gets_its_recipe_and_the_papers_get_none(graphs, expected):
    usual, papers = (Run(graphs, 0, recipe=name).settings for name in ("auto", "papers"))
    assert [usual.get(name) for name in CHOICES] == expected
    assert papers.keys().isdisjoint(CHOICES)
    assert (usual["rule"], papers["rule"]) == ("batch", "online")


def test_the_online_rule_gets_the_papers_schedules_only_by_their_name():
    usual, papers = (Run(TAGS, 0, grid=(12, 8), rule=somsd.Online(), recipe=n).settings for n in ("auto", "papers"))
    assert [tuple(usual[name].values()) for name in ("radius", "rate")] == [
        (4, 0.2, "exponential"),
        (0.25, 0.1, "gaussian"),
    ]
    assert [tuple(papers[name].values()) for name in ("radius", "rate")] == [
        (4, 1, "linear"),
        (1, np.exp(-4), "gaussian"),
    ]


def test_a_vertex_pulls_by_its_subtrees_size_up_to_32_but_its_error_counts_once():
    # A chain of 40 below a root that has its last vertex twice.
    children = [[-1, -1], *([v, -1] for v in range(39)), [1, 1]]
    graphs = Graphs.from_arrays(np.arange(41.0), children)
    model = somsd.fit(graphs, seed=0, grid=(1, 1), rule=Batch(epochs=2))
    mean = np.average(np.arange(41), weights=np.array([*range(1, 33), *[32] * 8, 5]) ** 0.7)
    assert model.codebook[0, 0] == pytest.approx(mean)
    assert model.history["label_error"][-1] == pytest.approx(np.mean((np.arange(41) - mean) ** 2))


def test_long_lists_are_folded_without_a_warning_and_records_are_not(tmp_path):
    lists = Graphs.from_nested([("list", ["item"] * length) for length in (2, 9, 14, 30)])
    records = Graphs.from_nested([("record", [f"field {k}" for k in range(n)]) for n in (19, 20, 20, 21)])
    somsd.save(somsd.fit(lists, seed=0, grid=(5, 4), rule=Batch(epochs=1)), tmp_path / "model")
    model = somsd.load(tmp_path / "model")
    assert (model.n_slots, len(model.encode(lists))) == (3, lists.n_vertices)
    others = core.prepare(records), core.prepare(lists, strict=True), core.prepare(lists, recipe="papers")
    assert [data.spec.slots for data in others] == [21, 30, 30]


def test_the_default_map_tells_the_benchmarks_classes_apart():
    train, test = (datasets.policemen(1000, seed=seed) for seed in (0, 1))
    assert somsd.classify(somsd.fit(train, seed=0), train, test).accuracy > 0.92


def test_a_noisy_season_is_forecast_nearly_as_well_as_its_noise_allows(tmp_path):
    values = 5 * np.sin(np.arange(601) * np.pi / 6) + np.random.default_rng(0).normal(0, 1.5, 601)
    known, whole = (Graphs.from_sequences([values[:end, None]]) for end in (400, 600))
    predictor = somsd.learn(known.with_targets(values[1:401], "vertex"), seed=0, grid=(12, 8))
    somsd.save(predictor, tmp_path / "predictor")
    errors = (somsd.load(tmp_path / "predictor").predict(whole) - values[1:])[400:]
    assert np.sqrt(np.mean(errors**2)) < 1.2 * 1.5 < 0.7 * np.diff(values).std()
    assert predictor.model.history["label_error"][-1] < 0.02 * values.var()
