import chex
import numpy as np
import pytest

from somsd_jax import Graphs, datasets, indices
from tests.support import refused


def histories(sequences, winners, lags):
    """By unit, the last `lags` values at each item that has so many, the latest first."""
    found, units = {}, iter(winners)
    for sequence in sequences:
        for t, unit in zip(range(len(sequence)), units, strict=False):
            if t >= lags - 1:
                found.setdefault(unit, []).append(sequence[t - lags + 1 : t + 1][::-1])
    return [np.array(rows) for rows in found.values()]


class TestDefinitions(chex.TestCase):
    @chex.variants(with_jit=True, without_jit=True)
    def test_both_measures_follow_their_definitions(self):
        rng = np.random.default_rng(0)
        sequences = [rng.integers(2, size=n).astype(float) for n in (40, 3, 25)]
        bits = np.concatenate(sequences).astype(int)
        graphs, winners = Graphs.from_sequences(sequences), bits + 2 * np.roll(bits, 1) + 4 * rng.integers(6, size=68)
        groups = histories(sequences, winners, 5)
        hits = [len(rows) for rows in groups]
        errors = np.average([rows.var(axis=0) for rows in groups], axis=0, weights=hits) ** 0.5
        depth = np.average([np.cumprod((rows == rows[0]).all(axis=0)).sum() for rows in groups], weights=hits)
        np.testing.assert_allclose(
            self.variant(lambda w: indices.temporal_error(graphs, w, 30, 5))(winners), errors, atol=1e-5
        )
        assert self.variant(lambda w: indices.memory_depth(graphs, w, 30, 5).value)(winners) == pytest.approx(depth)


def test_a_map_without_memory_has_the_known_figures():
    bits, series = datasets.binary_automaton(seed=0), datasets.mackey_glass(seed=0)
    assert indices.memory_depth(bits, bits.labels[:, 0].astype(int), 2).value == 1
    by_value = np.argsort(np.argsort(series.labels[:, 0])) // 100
    assert indices.temporal_error(series, by_value, 100).mean() == pytest.approx(0.173, abs=0.005)


def test_trees_and_short_sequences_are_refused():
    with refused("it has 2 children, and this measure is for sequences"):
        indices.memory_depth(Graphs.from_nested([(0, [1, 2])]), [0, 0, 0], 1, 1)
    with refused("the longest sequence has 2 items"):
        indices.temporal_error(Graphs.from_sequences([[1, 2]]), [0, 0], 1)
