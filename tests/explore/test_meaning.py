import math
import re
from collections import Counter

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import somsd_jax as somsd
from somsd_jax import Graphs, indices
from somsd_jax._units.regions.linkage import link
from tests.support import refused


def test_units_count_what_lands_on_them(dags, stack):
    found, (parent, _, child) = stack.encode_levels(dags)[-1], dags.edges
    places = [tuple(place) for place in stack.lattice.coordinates(found.winners).tolist()]
    best = indices.best_matches(found.packed, found.winners, stack.som)
    for number, unit in enumerate(somsd.describe_units(stack, dags, top=100)):
        own = found.winners == number
        assert (unit.y * 5 + unit.x, unit.hits, sum(unit.labels.values())) == (number, own.sum(), own.sum())
        assert sorted(unit.members) == list(zip(dags.graph_index[own], dags.vertex_ids[own], strict=True))
        assert unit.classes == Counter(dags.classes[dags.graph_index[own]])
        assert unit.children == Counter(places[v] for v in child[own[parent]])
        assert unit.parents == Counter(places[v] for v in parent[own[child]])
        assert list(unit.children.values()) == sorted(unit.children.values(), reverse=True)
        assert unit.rows[:1].tolist() == ([best[number]] if unit.hits else [])


def test_a_unit_shows_its_commonest_labels_and_substructures(sentences, grammar):
    units, winners = somsd.describe_units(grammar, sentences, top=1), grammar.encode(sentences)
    phrases = units[winners[1]]
    assert list(phrases.labels) == ["NP"]
    assert phrases.substructures == [("NP(DT NN)", 32, 1)]
    assert phrases.members[:2] == [("s0", 1), ("s0", 6)]


def test_odd_structure_is_an_outlier_at_the_vertex_that_has_it(sentences, grammar):
    found = somsd.find_outliers(grammar, sentences)
    assert found.scores[20] > found.scores[:20].max() + 1
    assert sentences.categories[found.causes[20]] == "VP"
    assert found.reason(found.causes[20]) == "no other graph has VP(NP VB)"
    np.testing.assert_array_equal(found.scores, np.maximum.reduceat(found.vertex_scores, sentences.offsets[:-1]))
    alone = somsd.find_outliers(grammar, sentences[20], reference=sentences)
    assert alone.scores == pytest.approx(found.scores[20:])


@pytest.mark.filterwarnings("ignore:.*unseen")
def test_an_unseen_category_is_an_outlier_even_where_it_is_common(sentences, grammar):
    strange = Graphs.from_nested([("S", [("NP", ["DT", "???"]), ("VP", ["VB", ("NP", ["DT", "NN"])])])] * 30)
    graphs = somsd.concatenate([sentences, strange])
    found = somsd.find_outliers(grammar, graphs)
    assert found.scores[21:].min() > found.scores[:21].max()
    assert set(graphs.categories[found.causes[21:], 0]) == {"???"}


def test_the_outlier_score_of_numbers_is_as_documented(dags, stack):
    expected, owners = [], dags.graph_index
    low, high = np.sort(dags.labels, axis=0)[[1, -2]]
    outside = 4 * np.maximum(dags.labels - high, low - dags.labels).max(axis=1) / (high - low).max()
    nearest = dags.n_vertices // 5
    most_a_graph = math.ceil(5 * nearest / len(dags))
    for level, found in zip(stack.levels, stack.encode_levels(dags), strict=True):
        winners, weights = found.winners, np.asarray(level.som.weights, float)
        inputs, units = (
            np.asarray(somsd.core.build_inputs(found.packed, winners, level.lattice)),
            level.codebook * weights,
        )
        between = np.sum((units[:, None] - units) ** 2, axis=2)
        squares, rarities = np.sum((inputs * weights - units[winners]) ** 2, axis=1), []
        for vertex, unit in enumerate(winners):
            others = [(g, own) for g, own in zip(owners, winners, strict=True) if g != owners[vertex]]
            rarities.append(np.log((len(others) + 1) / (sum(own == unit for _, own in others) + 1)))
            votes = [own for (_, own), count in Counter(others).items() for _ in range(min(count, most_a_graph))]
            squares[vertex] += np.sort(between[unit, votes])[:nearest].mean()
        step = np.median(np.sort(between[np.ix_(winners, np.unique(winners))])[:, 1])
        ratios = np.sqrt(squares / max(np.quantile(squares, 0.9, method="lower"), step))
        expected.append(rarities + np.maximum(ratios, outside))
    np.testing.assert_allclose(somsd.find_outliers(stack, dags).vertex_scores, np.mean(expected, axis=0), rtol=1e-4)


def test_a_map_without_error_has_finite_scores(rings, pooled):
    assert somsd.find_outliers(pooled, rings).scores == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize("count", [1, 4, 96])
def test_clusters_are_connected_regions_and_a_graph_has_its_roots(sentences, grammar, count):
    found, units = somsd.cluster(grammar, sentences, count), np.arange(96)
    assert list(dict.fromkeys(found.units.tolist())) == list(range(count))
    joined = (grammar.lattice.squared_distance(units[:, None], units) == 1) & (found.units[:, None] == found.units)
    assert connected_components(joined)[0] == count
    np.testing.assert_array_equal(found.graphs, found.units[grammar.encode(sentences)[sentences.roots]])


def test_regions_part_where_the_vectors_jump(rings, pooled):
    codebook = np.array([[0], [0.1], [0.2], [9], [1], [9.1]], np.float32)
    model = somsd.Model.from_som(pooled.som._replace(codebook=codebook), label_width=1)
    found = somsd.cluster(model, Graphs.from_arrays([9, 0, 1]), 2)
    assert (found.units.tolist(), found.graphs.tolist()) == ([0, 0, 0, 1, 0, 1], [1, 0, 0])
    # The far units are idle here, so the two regions go to where the data is.
    assert somsd.cluster(model, Graphs.from_arrays([0, 1] * 5), 2).graphs[:2].tolist() == [0, 1]
    with refused("the number of clusters must be a whole number from 1 to 6"):
        somsd.cluster(pooled, rings, 7)


@pytest.mark.parametrize("lattice", [somsd.Lattice(9, 7), somsd.Lattice(6, 8, "rectangular", periodic=True)])
def test_the_linkage_joins_the_cheapest_neighbours(lattice):
    units, vectors = np.arange(lattice.n_units), np.random.default_rng(0).normal(size=(lattice.n_units, 3))
    masses = np.random.default_rng(1).exponential(size=lattice.n_units)
    floor = 0.3 * np.cov(vectors.T, aweights=masses, ddof=0).trace()
    neighbours, expected = np.argwhere(lattice.squared_distance(units[:, None], units) == 1), units.copy()

    def cost(pair):
        one, other = (masses * (expected == cluster) for cluster in pair)
        return one.sum() * other.sum() * (floor + np.sum(((one / one.sum() - other / other.sum()) @ vectors) ** 2))

    for count in range(lattice.n_units - 1, 1, -1):
        kept, gone = min({(a, b) for a, b in expected[neighbours] if a < b}, key=cost)
        expected[expected == gone] = kept
        if count in (2, 10, 30):
            found = link(vectors, masses, lattice, count)
            np.testing.assert_array_equal(found, np.unique(expected, return_inverse=True)[1])


def test_a_region_is_named_and_summarised_from_its_contents(sentences, grammar):
    found, winners = somsd.cluster(grammar, sentences[:20], 96), grammar.encode(sentences)
    nouns, idle = found.regions[found.units[winners[3]]], min(found.regions, key=lambda region: region.hits)
    assert (nouns.name, nouns.units, nouns.hits, nouns.graphs, nouns.row) == ("NN", 1, 40, 20, 3)
    assert nouns.summary.startswith("Labels: NN 100%. ")
    assert "Class b: 100% of its vertices, and 50% of all" in found.regions[found.units[winners[11]]].summary
    assert idle == ("unused", "No vertex lands here.", 1, 0, 0, None)
    (whole,) = somsd.cluster(grammar, sentences[:20], 1).regions
    assert whole.name == "NP, NN, DT"
    assert whole.summary.startswith("Labels: NP 22%, NN 22%, DT 17% and 4 more. ")


@pytest.fixture(scope="module")
def one_unit(pooled):
    def model(graphs):
        codebook = np.ones((6, 1 + 2 * graphs.n_slots), np.float32)
        som = pooled.som._replace(codebook=codebook, weights=np.ones(codebook.shape[1], np.float32))
        return somsd.Model.from_som(som, label_width=1)

    return model


def test_a_substructure_has_numbers_only_if_all_its_hits_share_them(one_unit):
    graphs = Graphs.from_nested([(1, [5]), (2, [5]), (1, [5])]).with_targets([1, 2, 6])
    unit = somsd.describe_units(one_unit(graphs), graphs)[0]
    assert sorted(found[:2] for found in unit.substructures) == [("5", 3), ("•(•)", 3)]
    (region,) = somsd.cluster(one_unit(graphs), graphs, 1).regions
    assert region.name in ("leaves near 3.17", "1 child near 3.17")
    assert region.summary.endswith("Mean target: 3 for its vertices, 3 for all.")


def test_the_typical_members_show_the_commonest_parts_first_and_lists_count_what_they_omit(one_unit):
    graphs = Graphs.from_nested([(1, [3, 2]), 4, 9], classes="abc")
    unit, short = (somsd.describe_units(one_unit(graphs), graphs, top=top)[0] for top in (9, 1))
    assert graphs.labels[unit.typical, 0].tolist() == [2, 1, 4, 9, 3]
    assert short.typical.tolist() == [2]
    assert short.omitted == {"labels": 4, "substructures": 1, "classes": 2, "children": 0, "parents": 0}


@pytest.mark.filterwarnings("ignore:.*unseen")
def test_a_score_has_its_terms_and_a_reason(sentences, grammar, dags, stack):
    strange = Graphs.from_nested([("NP", ["DT", "???"]), ("S", ["DT", "NN"])])
    found = somsd.find_outliers(grammar, somsd.concatenate([sentences, strange]))
    np.testing.assert_allclose(found.terms.sum(axis=1), found.vertex_scores)
    assert [found.reason(row) for row in (3, found.causes[21])] == [
        "nothing about it is unusual",
        "no other graph has ???",
    ]
    labels = dags.labels.copy()
    labels[0] = 1000
    far = somsd.find_outliers(stack, dags.with_labels(labels), reference=dags)
    assert re.fullmatch(r"label \d is 1000, usually [-\d.]+ to [\d.]+", far.reason(0))
    usual = somsd.concatenate([sentences[:20:2]] * 9 + [sentences[1]])
    assert somsd.find_outliers(grammar, sentences[1], reference=usual).reason(2) == "no other graph has PRP$"
    with refused("the vertex's row"):
        far.reason(-1)
