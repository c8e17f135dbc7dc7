"""The kernel, plain JAX and the float64 reference choose the same winners, at the defaults, on categories."""

import json

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Decay, Graphs, Online, core
from tests.reference import som as reference
from tests.support import DATA, real


def assert_agreement(model, graphs):
    """Where each winner is float64's choice for an input built of such winners, the whole encoding is float64's."""
    on_kernel, in_jax = (model.with_backend(backend).encode_levels(graphs) for backend in ("numba", "jax"))
    for level, found, other in zip(model.levels, on_kernel, in_jax, strict=True):
        assert np.mean(found.winners == other.winners) >= 0.999
        inputs = np.asarray(core.build_inputs(found.packed, found.winners, model.lattice), float)
        distinct, rows = np.unique(inputs, axis=0, return_inverse=True)
        exact = np.array([reference.winner(x, level.codebook, np.asarray(level.som.weights, float)) for x in distinct])
        assert np.mean(exact[rows.ravel()] == found.winners) >= 0.999


@pytest.fixture(scope="module")
def sentences():
    graphs = somsd.read(DATA / "version-2" / "sentences.mrg")
    return graphs[:80], graphs[80:]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rule": Online()},
        {"rule": Batch(neighbourhood="bubble")},
        {"rule": Batch(radius=Decay(end=0.35))},
        {"context": Context(levels=2)},
        {"context": Context("pooled", levels=2, anchors=4)},
        {"context": Context("pooled", levels=2, anchors=4), "rule": Online()},
    ],
)
def test_on_unseen_sentences(sentences, options):
    train, test = sentences
    assert_agreement(somsd.fit(train, seed=0, **options), test)


@pytest.mark.filterwarnings("ignore:.*rare or unseen")
@pytest.mark.parametrize("rule", [Batch(), Online()])
def test_on_few_distinct_inputs_and_unseen_categories(rule):
    rng = np.random.default_rng(0)
    train = Graphs.from_nested([("a", ["b", "c"]), ("b", ["a"])] * 100)
    test = Graphs.from_nested(
        [(top, below[: rng.integers(3)]) for top, *below in rng.choice(list("abcxy"), (300, 3)).tolist()]
    )
    for seed in range(3):
        assert_agreement(somsd.fit(train, seed=seed, rule=rule, context=Context(levels=2)), test)


@pytest.mark.filterwarnings("ignore:.*(not read as data|rare or unseen)")
def test_on_molecules():
    graphs = somsd.read(real("MUTAG"))
    assert_agreement(somsd.fit(graphs[::2], seed=0, context=Context("pooled")), graphs[1::2])


@pytest.mark.parametrize("name", ["default", "default-pooled"])
def test_a_model_of_format_version_2_maps_as_it_did_and_warns_off_the_kernel(name):
    folder = DATA / "version-2"
    model, graphs = somsd.load(folder / f"{name}.npz"), somsd.read(folder / "sentences.mrg")
    expected = json.loads((folder / "default-winners.json").read_text())[name]
    assert [found.winners.tolist() for found in model.with_backend("numba").encode_levels(graphs)] == expected
    with pytest.warns(UserWarning, match="from an earlier release"):
        model.with_backend("jax").encode(graphs)


def test_an_older_model_still_warns_once_it_is_saved_again(sentences, tmp_path):
    somsd.save(somsd.load(DATA / "version-2" / "default.npz"), tmp_path / "again")
    with pytest.warns(UserWarning, match="from an earlier release"):
        somsd.load(tmp_path / "again").with_backend("jax").encode(sentences[1])
