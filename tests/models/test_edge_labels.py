"""How models read the labels of edges."""

import jax
import numpy as np
import pytest
from rdkit import Chem

import somsd_jax as somsd
from somsd_jax import Context, Graphs, core
from somsd_jax.core._contexts.builtin import EDGE_ANCHORS
from tests.reference.contextual import bumps
from tests.support import DATA, assert_close_models, assert_same_model, grid_of, interrupt_after, refused

SMALL = {"seed": 0, "grid": (5, 4), "rule": somsd.Batch(epochs=5)}
POOLED = Context("pooled", 2, anchors=5)


def network(directed, order=slice(None)):
    rng = np.random.default_rng(0)
    pairs, rows = np.sort(rng.integers(0, 12, (30, 2))), np.arange(12)[order]
    own = {"way": rng.choice(["rail", "road"], 30)[order], "km": rng.normal(5, 2, 30)[order]}
    labels = rng.choice(list("abc"), 12)[order]
    return Graphs.from_edges(labels, rows[pairs][order], directed=directed, edge_labels=own)


@pytest.mark.parametrize("directed", [True, False])
def test_there_is_a_sum_for_each_column_of_the_label(directed):
    graphs = network(directed)
    model = somsd.fit(graphs, **SMALL, context=POOLED)
    below, top = model.encode_levels(graphs)
    km, ways, (parent, _, child) = graphs.edge_labels[:, 0], graphs.edge_categories[:, 0], graphs.edges
    sent = np.array([bumps([unit], grid_of(model.lattice), EDGE_ANCHORS) for unit in below.winners])
    sums = [
        [shares[readers == v] @ sent[senders[readers == v]] for v in range(12)]
        for readers, senders in [(parent, child), (child, parent)][: 1 + directed]
        for shares in ((km - km.mean()) / km.std(), 1.0 * (ways == "rail"), 1.0 * (ways == "road"))
    ]
    expected = np.hstack(sums)
    np.testing.assert_allclose(
        core.build_inputs(top.packed, top.winners, model.lattice)[:, -expected.shape[1] :], expected, atol=1e-5
    )


def test_renumbering_changes_no_bit_of_the_inputs():
    model = somsd.fit(network(False), **SMALL, context=POOLED)
    one, other = (model.encode_levels(network(False, order))[1] for order in (slice(None), slice(None, None, -1)))
    np.testing.assert_array_equal(
        *(core.build_inputs(e.packed, e.winners, model.lattice)[::step] for e, step in ((one, 1), (other, -1)))
    )


@pytest.mark.parametrize("context", [POOLED, Context("pooled-single-map", anchors=3, sweeps=3)])
def test_a_scan_a_resumed_run_and_a_file_give_the_same_model(tmp_path, context):
    backend = "auto" if context.sweeps else "jax"
    graphs, options = network(False), {**SMALL, "context": context, "backend": backend}
    model, data = somsd.fit(graphs, **options), core.prepare(graphs, context)
    state, history = core.train(core.trainer(SMALL["grid"], SMALL["rule"], backend=backend), jax.random.key(0), data)
    assert_close_models(somsd.Model.from_state(state, data, history), model)
    with pytest.raises(KeyboardInterrupt):
        somsd.fit(graphs, **options, checkpoint=tmp_path / "run", monitors=[interrupt_after(3)])
    other = graphs.with_edge_labels({"way": graphs.edge_categories, "km": -graphs.edge_labels})
    with refused("differs in: data"):
        somsd.fit(other, **options, checkpoint=tmp_path / "run", resume=True)
    assert_same_model(somsd.fit(graphs, **options, checkpoint=tmp_path / "run", resume=True), model)
    loaded = somsd.load(tmp_path / "run").with_backend(backend)
    np.testing.assert_array_equal(*(own.encode_levels(graphs)[-1].winners for own in (loaded, model)))


def test_benzene_is_not_cyclohexane():
    smiles = "c1ccccc1", "C1CCCCC1", "C1=CC=CC=C1", "C1=CCCC=C1", "C1=CCC=CC1"
    graphs = somsd.from_rdkit(map(Chem.MolFromSmiles, smiles), label="element")
    for trained_on in graphs, graphs.with_edge_labels(None):
        model = somsd.fit(trained_on, **SMALL, context=POOLED)
        found = somsd.SearchIndex(model, graphs).similar(graphs)
        assert [sorted(m.graph for m in own if m.identical) for own in found] == [[0, 2], [1], [0, 2], [3], [4]]
        assert (max(m.score for m in found[0] if m.graph == 1) < 1) == (trained_on is graphs)


def test_edges_that_the_model_does_not_know_get_a_warning():
    graphs = network(False)
    model = somsd.fit(graphs, **SMALL, context=POOLED)
    with pytest.warns(UserWarning, match="these edges have none; km, way is taken as unknown"):
        bare = model.encode(graphs.with_edge_labels(None))
    unseen = {"way": ["air"] * len(graphs.edges.child), "km": [np.nan] * len(graphs.edges.child)}
    with pytest.warns(UserWarning, match="'air', are rare or unseen"):
        np.testing.assert_array_equal(model.encode(graphs.with_edge_labels(unseen)), bare)
    assert model.encode(Graphs.from_edges(["a"], [])).shape == (1,)


def test_an_ordered_model_warns_that_it_does_not_read_them(dags, model):
    graphs = dags.with_edge_labels(np.arange(len(dags.edges.child)))
    with pytest.warns(UserWarning, match="does not read the edges' labels"):
        assert_same_model(somsd.fit(graphs, **SMALL, context=Context(levels=1)), model)


@pytest.mark.parametrize("directed", [True, False])
def test_data_with_cycles_gets_the_pooled_context(directed):
    graphs = network(directed)
    assert_same_model(somsd.fit(graphs, **SMALL), somsd.fit(graphs, **SMALL, context=Context("pooled")))
    for ordered in {"context": Context("parents")}, {"slots": 2}:
        with refused("it lies on the cycle"):
            somsd.fit(graphs, **SMALL, **ordered)


def test_a_checkpoint_from_before_edge_labels_goes_on_without_them(tmp_path):
    (path := tmp_path / "run").write_bytes((DATA / "version-2" / "bonds.checkpoint").read_bytes())
    graphs = somsd.read(DATA / "version-2" / "bonds.json")
    assert graphs.edge_category_names == ("bond",)
    model = somsd.fit(graphs, **SMALL, context=POOLED, checkpoint=path, resume=True)
    assert [len(level.history["radius"]) for level in model.levels] == [5, 5]
    np.testing.assert_array_equal(model.encode(graphs), model.encode(graphs.with_edge_labels(None)))
