"""What graphs keep besides their labels: attributes, targets, the classes of vertices, and names for codes."""

import pickle

import networkx as nx
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, plots
from tests.formats.samples import CONLLU, CSV, XML
from tests.support import random_dags, refused

POOLED = {"seed": 0, "grid": (5, 4), "context": somsd.Context("pooled", 2), "rule": somsd.Batch(epochs=5)}


@pytest.fixture
def load(tmp_path):
    def load(name, text, **options):
        (tmp_path / name).write_text(text, "utf-8")
        return somsd.read(tmp_path / name, **options)

    return load


def test_words_stay_with_their_vertices(load):
    graphs = load("a.conllu", CONLLU)
    assert graphs.attributes["form"].tolist() == ["Café", "'s", "open", "_"]
    again = pickle.loads(pickle.dumps(somsd.concatenate([graphs[[1, 0, 1]], graphs.substructure(0)])))
    assert again.attributes["form"].tolist() == ["_", "Café", "'s", "open", "_", "Café"]
    assert again.attributes["Number"].tolist() == [None, "Sing", None, None, None, "Sing"]
    assert again.graph_attributes["genre"].tolist() == [None, "news", None, "news"]
    assert "form" not in somsd.to_networkx(graphs)[0].nodes[1]
    assert somsd.to_networkx(graphs, attributes=True)[0].nodes[1]["form"] == "Café"


def test_a_code_stays_text_and_a_quantity_becomes_a_number(load):
    assert load("a.xml", XML).attributes["size"].tolist() == ["3", "1.5", "2", "007"]
    np.testing.assert_equal(load("a.xml", XML.replace(' size="007"', "")).attributes["size"], [3, 1.5, 2, np.nan])


def test_what_the_data_lacks_takes_no_memory(dags):
    for graphs in dags, dags[::2], somsd.concatenate([dags, dags]):
        assert np.isnan(graphs.vertex_targets).sum() == graphs.n_vertices
        assert (graphs.vertex_targets.strides, graphs.edge_labels.nbytes, dict(graphs.attributes)) == ((0,), 0, {})


def test_attributes_and_targets_from_arrays():
    graphs = Graphs.from_sequences([[1, 2], [3]]).with_attributes({"word": ["a", "b", "c"]})
    graphs = graphs.with_attributes({"year": [1999, 2001]}, "graph").with_targets([0.5, np.nan, 2], "vertex")
    last = graphs.with_targets([7, 8])[1]
    assert (*last.attributes["word"], *last.graph_attributes["year"]) == ("c", 2001)
    assert (*last.targets, *last.vertex_targets) == (8, 2)
    with refused("targets must be 2 numbers"):
        graphs.with_targets([1, 2, 3])


def test_a_target_of_the_vertices_or_of_the_graphs_leaves_the_label(load):
    graphs = load("a.csv", CSV.replace("2.25", "NA"), target="mass")
    np.testing.assert_equal((graphs.vertex_targets, graphs.targets), ([1200.5, np.nan, -0.5, 3], [np.nan] * 2))
    assert graphs.label_width == 0
    on_roots = load("a.csv", CSV.replace("2.25", "").replace("-0.5", ""), target="mass")
    assert on_roots.targets.tolist() == [1200.5, 3]
    authors = "format=nodelabel,target,links\ndim_label=1\ndim_target=1\noutdegree=1\ngraph\n1 0.25 1\n2 0.5 -\n"
    assert load("a.txt", authors, target="target").vertex_targets.tolist() == [0.25, 0.5]


def test_fractions_as_classes_get_a_warning(load):
    with pytest.warns(UserWarning, match="mass make 4 classes.*--target"):
        load("a.csv", CSV, class_="mass")


def test_the_vertices_of_the_karate_club_are_classified_one_by_one():
    club = somsd.from_networkx(nx.karate_club_graph(), class_="club")
    model = somsd.fit(club, **POOLED)
    result, winners = somsd.classify(model, club, club), model.encode(club)
    best = sum(max(np.sum(club.vertex_classes[winners == u] == name) for name in result.classes) for u in set(winners))
    assert (club.classes.tolist(), result.per, result.predicted.shape) == ([None], "vertex", (34,))
    assert result.accuracy == somsd.evaluate(model, club, club)["accuracy"] == best / 34 < 1
    assert somsd.sweep(club, seeds=[0], grids=[(5, 4)], contexts=[POOLED["context"]], test=club)["accuracy"].max() < 1
    with refused("no graph has any classes, as they are the vertices'"):
        somsd.classify(model, club, club, per="graph")
    with refused("these classes are the vertices'"):
        somsd.estimators.SomClassifier().fit(club)


def test_units_take_the_classes_of_their_vertices(load):
    graphs = load("a.conllu", CONLLU, class_="deprel")
    model = somsd.fit(graphs, seed=0, grid=(5, 4))
    units, winners = somsd.describe_units(model, graphs), model.encode(graphs)
    assert [units[unit].classes for unit in winners] == [{"nsubj": 1}, {"cop": 1}, {"root": 1}, {"root": 1}]
    assert somsd.classify(model, graphs, graphs).predicted.tolist() == ["nsubj", "cop", "root", "root"]
    legend = plots.class_map(plots.subplots()[1], model.lattice, graphs, winners).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["cop", "nsubj", "root"]


def test_where_the_roots_classes_tell_graphs_apart_the_user_chooses(load):
    graphs = load("a.ptb", "(3 (2 It) (4 shines))\n(1 (2 It) (0 drags))\n", label="word", class_="tag")
    model = somsd.fit(graphs, seed=0, grid=(5, 4))
    assert somsd.classify(model, graphs, graphs, per="graph").predicted.tolist() == ["3", "1"]
    assert somsd.classify(model, graphs, graphs).predicted.tolist() == list("324120")


def test_supervision_reads_every_vertex_s_class():
    graphs = random_dags(0).graphs
    classes = np.where(graphs.in_degrees == 0, "root", np.where(graphs.labels[:, 0] > 0, "a", "b"))
    fitted = (
        somsd.fit(graphs.with_classes(own, "vertex"), seed=0, grid=(5, 4), supervised=True).codebook
        for own in (classes, np.where(classes == "root", "root", np.roll(np.where(classes == "a", "a", "b"), 1)))
    )
    assert not np.array_equal(*fitted)


def test_names_for_codes(load):
    coded = load("a.csv", "id,parent,atom,class\n1,,0,-1\n2,1,1,\n3,1,2,\n", categorical="atom")
    names = {"atom": ["O", "C"], "class": {-1: "safe"}}
    named = coded.with_names(names)
    assert (named.categories.ravel().tolist(), named.classes.tolist()) == (["O", "C", "2"], ["safe"])
    on_codes, on_names = (somsd.fit(graphs, seed=0, grid=(5, 4)) for graphs in (coded, named))
    np.testing.assert_array_equal(on_codes.encode(named), on_codes.encode(coded))
    assert somsd.read(coded.source, like=on_names).categories.ravel().tolist() == ["O", "C", "2"]
    for wrong, message in ({"atom": ["C", "C"]}, "make them one"), ({"atom": ["2"]}, "already"), ({"x": []}, "atom"):
        with refused(message):
            coded.with_names(wrong)
