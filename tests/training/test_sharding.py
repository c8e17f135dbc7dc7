"""Several devices in one process; conftest.py asks for three."""

import jax
import numpy as np
import pandas as pd
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Decay, indices
from tests.support import assert_close_models, random_dags, refused, tagged

# A small radius leaves units that are equal but for rounding, and then either may win.
SMOOTH = {"seed": 0, "grid": (5, 4), "rule": Batch(epochs=3, radius=Decay(2, 1))}


@pytest.fixture(scope="module")
def graphs():
    return tagged(random_dags(1, n_graphs=60).graphs)


@pytest.mark.parametrize(
    "options",
    [
        {"context": Context(levels=2), "mu": somsd.AdaptiveMu()},
        {"context": Context("single-map", sweeps=2)},
        {"context": Context("pooled", levels=2, anchors=2)},
    ],
    ids=lambda options: options["context"].name,
)
def test_sharded_training_and_encoding_give_the_results_of_one_device(graphs, options):
    assert len(jax.local_devices(backend="cpu")) == 3
    alone, sharded = (somsd.fit(graphs, **SMOOTH, **options, shard=shard) for shard in (False, True))
    assert_close_models(sharded, alone)
    for ours, theirs in zip(alone.encode_levels(graphs, shard=True), alone.encode_levels(graphs), strict=True):
        np.testing.assert_array_equal(ours.winners, theirs.winners)


def test_the_accelerators_path_is_sharded_too(dags, without_kernel):
    options = SMOOTH | {"grid": (4, 3)}
    assert_close_models(without_kernel(somsd.fit, dags, **options, shard=True), somsd.fit(dags, **options))


def test_a_device_may_be_left_without_graphs(dags, model):
    np.testing.assert_array_equal(model.encode(dags[0], shard=True), model.encode(dags[0]))
    one_step = SMOOTH | {"rule": Batch(epochs=1)}
    assert_close_models(somsd.fit(dags[:2], **one_step, shard=True), somsd.fit(dags[:2], **one_step))


@pytest.mark.parametrize("j", [1, 2, 30])
def test_sharded_path_statistics_are_those_of_one_device(graphs, j):
    winners = np.random.default_rng(0).integers(4, size=graphs.n_vertices)
    ours, theirs = (indices.path_statistics(graphs, winners, j, shard=shard) for shard in (True, False))
    for name in ("units", "paths", "counts", "means", "variances"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-5, 1e-5)


def test_a_sweep_gives_the_same_table_on_several_devices(dags):
    options = {"seeds": range(3), "grids": [(5, 4)], "rules": [Batch(epochs=5)]}
    tables = (somsd.sweep(dags, **options, shard=shard).drop(columns="seconds") for shard in (True, False))
    pd.testing.assert_frame_equal(*tables)


def test_the_online_rule_is_refused(dags):
    with refused("cannot be sharded; use the batch rule"):
        somsd.fit(dags, seed=0, rule=somsd.Online(), shard=True)
