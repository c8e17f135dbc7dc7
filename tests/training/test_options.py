"""The start, the graphs' weights, and the torus."""

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Graphs, Labels, Lattice, Online, core
from tests.reference import som as reference
from tests.support import assert_close_models, grid_of, random_dags, refused, tagged

STILL = Online(epochs=2, rate=lambda _: 0.0)
TORUS = Lattice(6, 4, periodic=True)


def first_codebook(graphs, **options):
    seen = []
    somsd.fit(graphs, seed=0, rule=STILL, **options, monitors=[lambda model: seen.append(model.codebook) or {}])
    return seen[0]


@pytest.mark.parametrize("grid", [(5, 3), (3, 5)])
def test_pca_spans_the_principal_plane_with_the_longer_side_along_the_first_axis(grid):
    points = [[13, 20, 5], [7, 20, 5], [10, 21, 5], [10, 19, 5]]
    plane = first_codebook(Graphs.from_arrays(points), grid=grid, start="pca")[:, :3].reshape(*grid[::-1], 3)
    u, v = np.meshgrid(np.linspace(-1, 1, 5), np.linspace(-1, 1, 3))
    expected = np.stack([10 + u * np.sqrt(4.5), 20 + v * np.sqrt(0.5), 5 + 0 * u], axis=-1)
    np.testing.assert_allclose(plane, expected if grid[0] == 5 else expected.transpose(1, 0, 2), atol=1e-5)


def test_a_run_starts_from_a_codebook(dags, model):
    np.testing.assert_allclose(first_codebook(dags, grid=(5, 4), start=model.codebook), model.codebook, atol=1e-6)


@pytest.mark.parametrize("rule", [None, Online(epochs=3)])
def test_a_model_brings_its_settings_and_is_kept(rule):
    graphs, more = (tagged(random_dags(seed, 150).graphs, seed) for seed in (0, 1))
    options = {"grid": Lattice(5, 4, "rectangular"), "context": Context(levels=2), "labels": Labels(scale="standard")}
    first = somsd.fit(graphs, seed=0, **options)
    again = somsd.fit(graphs, seed=1, start=first, rule=rule)
    assert np.mean(again.level(0).encode(graphs) == first.level(0).encode(graphs)) > 0.9

    adapted = somsd.fit(more, seed=1, start=first, rule=rule)
    assert (adapted.lattice, adapted.context, adapted.mu) == (first.lattice, first.context, first.mu)
    assert adapted.label_columns == first.label_columns
    before, after = (somsd.evaluate(model, more)["levels"][0]["E_somsd"] for model in (first, adapted))
    assert after < before


@pytest.mark.parametrize("context", [None, Context(levels=2), Context("pooled", anchors=3), Context("merge")])
def test_whole_weights_equal_repeating_the_graphs(context):
    graphs, weights = random_dags(0, 12).graphs, np.array([1, 3, 0, 2] * 3)
    options = {"seed": 0, "rule": Batch(epochs=4, radius=somsd.Decay(2, 0.7)), "context": context}
    repeated = somsd.fit(graphs[np.repeat(np.arange(12), weights)], **options)
    assert_close_models(somsd.fit(graphs, **options, sample_weight=weights), repeated)


@pytest.mark.parametrize("rule", [Batch(epochs=2), Online(epochs=300, rate=somsd.Decay(0.1, 0.001))])
def test_one_unit_ends_at_the_weighted_mean(rule):
    model = somsd.fit(Graphs.from_arrays([0, 10]), seed=0, grid=(1, 1), rule=rule, sample_weight=[0.1, 0.4])
    assert model.codebook[0, 0] == pytest.approx(8, abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "plane"}, "start must be 'pca', 'random', a Model or a codebook"),
        ({"recipe": "best"}, "the recipe must be"),
        ({"start": np.zeros((3, 3))}, r"a codebook to start from needs the shape \(20, 8\)"),
        ({"start": np.full((20, 8), np.nan)}, "must be finite"),
        ({"sample_weight": [1] * 7 + [-1]}, "a weight must be from 0 to .*; that of graph 7"),
        ({"sample_weight": [1] * 7 + [np.nan]}, "a weight must be from 0 to .*; that of graph 7"),
        ({"sample_weight": [1, 2]}, "sample_weight needs one number for each"),
        ({"sample_weight": [0] * 8}, "must not all be 0"),
    ],
)
def test_a_bad_start_or_weight_is_refused(dags, options, message):
    with refused(message):
        somsd.fit(dags, seed=0, grid=(5, 4), **options)


@pytest.mark.parametrize(("name", "value"), [("grid", (4, 5)), ("context", Context("pooled")), ("slots", 9)])
def test_a_setting_that_contradicts_the_start_is_refused(dags, model, name, value):
    with refused(f"a model to start from brings its own {name}"):
        somsd.fit(dags, seed=0, start=model, **{name: value})


def test_a_hexagonal_torus_of_odd_width_is_refused():
    with refused("a hexagonal torus needs an even width"):
        Lattice(5, 4, periodic=True)


@pytest.mark.parametrize("lattice", [TORUS, Lattice(5, 4, "rectangular", periodic=True)])
def test_the_u_matrix_and_spread_hits_reach_across_the_seam(dags, lattice):
    model, units = somsd.fit(dags, seed=0, grid=lattice, rule=Batch(epochs=3)), range(lattice.n_units)
    apart = np.array([[reference.apart(a, b, grid_of(lattice)) for b in units] for a in units])
    is_adjacent = np.isclose(apart, 1)
    assert set(is_adjacent.sum(axis=1)) == {6 if lattice is TORUS else 4}
    weighted = model.codebook * np.asarray(model.som.weights)
    gaps = np.linalg.norm(weighted[:, None] - weighted, axis=2)
    np.testing.assert_allclose(somsd.indices.u_matrix(model.som).per_unit, gaps.mean(1, where=is_adjacent), 1e-4)
    expected = somsd.embed(model, dags).toarray() @ np.where(apart <= 1.8, np.exp(-(apart**2) / 0.72), 0)
    np.testing.assert_allclose(somsd.embed(model, dags, spread=0.6).toarray(), expected, rtol=1e-5)


def test_a_cluster_reaches_across_the_seam():
    columns = np.tile([0, 0, 9, 9, 0, 0], 4)
    som = core.Som(np.float32(columns[:, None]), np.float32([1]), TORUS)
    found = somsd.cluster(somsd.Model.from_som(som, label_width=1), Graphs.from_arrays([0]), 2)
    np.testing.assert_array_equal(found.units, columns // 9)
