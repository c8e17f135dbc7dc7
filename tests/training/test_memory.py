from types import SimpleNamespace

import pytest

import somsd_jax as somsd
from tests.support import refused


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
