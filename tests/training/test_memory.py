import tracemalloc
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax._base import machine
from tests.support import assert_same_model, refused


def test_a_map_that_cannot_fit_is_refused_at_once(dags):
    with refused(r"needs about [\d,.]+ GB, and .* 1000x1000 units and 200,002 columns; use a smaller --grid"):
        somsd.fit(dags, seed=0, grid=(1000, 1000), slots=100_000)


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (lambda graphs: somsd.fit(graphs, seed=0, grid=(1, 1)), "the inputs of 23 vertices; train on a sample"),
        (lambda graphs: somsd.sweep(graphs, seeds=range(9), workers=4), "each of 4 runs at a time; use fewer workers"),
    ],
)
def test_the_message_says_what_to_change(dags, monkeypatch, train, message):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    monkeypatch.setattr("psutil.swap_memory", lambda: SimpleNamespace(free=0))
    with refused(message):
        train(dags)


def test_recsom_names_its_messages(dags):
    with refused("the context recsom, whose messages have a number for each of 1,000,000 units; use a smaller --grid"):
        somsd.fit(dags, seed=0, grid=(1000, 1000), context=somsd.Context("recsom"))


@pytest.mark.parametrize(
    ("line", "limit"), [("0::/job/task", "job/memory.max"), ("4:memory:/job/task", "memory/job/memory.limit_in_bytes")]
)
def test_the_limit_of_an_enclosing_control_group_counts(dags, tmp_path, monkeypatch, line, limit):
    for name, text in {"own": line, limit: "1000", "job/task/memory.max": "max"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_ALL_GROUPS", tmp_path)
    with refused(" 0.0 GB are free"):
        somsd.fit(dags, seed=0)


def test_swap_that_cannot_be_measured_is_left_out(dags, model, monkeypatch):
    monkeypatch.setattr("psutil.swap_memory", Mock(side_effect=RuntimeError("PdhAddEnglishCounterW failed")))
    assert_same_model(somsd.fit(dags, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=5)), model)


def test_a_pooled_level_holds_its_wide_columns_once():
    graphs = somsd.datasets.policemen(3750, seed=0)
    graphs = graphs.with_labels(np.random.default_rng(0).normal(size=graphs.labels.shape))
    rule = somsd.Batch(epochs=1)
    model = somsd.fit(graphs[:20], seed=0, grid=(10, 10), context=somsd.Context("pooled", levels=2), rule=rule)
    tracemalloc.start()
    model.encode(graphs)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * graphs.n_vertices * model.codebook[0].nbytes
