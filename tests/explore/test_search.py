import jax
import networkx as nx
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, Lattice, SearchIndex
from somsd_jax._search.pairing import pair_up
from tests.support import refused


def cosines(model, counts, queries, spread):
    """The documented score, with dense arrays."""
    gaps = np.linalg.norm(model.lattice.positions[:, None] - model.lattice.positions, axis=-1)
    mask = np.exp(-0.5 * (gaps / spread) ** 2) * (gaps < 3 * spread + 1e-6) if spread else np.eye(len(gaps))
    mask = np.kron(np.eye(counts.shape[1] // len(gaps)), mask)
    weights = 1 + np.log((1 + len(counts)) / (1 + np.count_nonzero(counts, axis=0)))
    vectors = np.sqrt(queries) * weights @ mask
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


@pytest.mark.parametrize("spread", [0, 0.5, 2])
def test_the_score_is_a_cosine_over_all_vertices_and_levels(dags, stack, spread):
    counts = somsd.embed(stack, dags).toarray()
    expected = cosines(stack, counts, counts, spread)
    for g, matches in enumerate(SearchIndex(stack, dags, spread=spread).similar(dags, 100)):
        scores = [match.score for match in matches]
        np.testing.assert_allclose(scores, expected[g, [match.position for match in matches]], atol=1e-6)
        assert scores == sorted(scores, reverse=True)
        assert (len(matches), matches[0]) == (8, (g, 1, True, g, None, True))


def test_graphs_on_the_same_units_are_ranked_by_the_graphs_themselves(dags, model):
    graph = dags[int(np.diff(dags.offsets).argmax())]
    far, near = (graph.with_labels(graph.labels + shift) for shift in (2e-5, 1e-5))
    last = graph.n_vertices - 1
    children = graph.children()[::-1]
    reordered = Graphs.from_arrays(graph.labels[::-1], np.where(children < 0, -1, last - children), graph_ids=["copy"])
    index = SearchIndex(model, somsd.concatenate([far, near, near, reordered, graph]))
    (matches,) = index.similar(graph)
    assert [match[1:4] for match in matches] == [
        (1, True, 4),
        (1, True, 3),
        (1, False, 1),
        (1, False, 2),
        (1, False, 0),
    ]
    assert index.similar(graph, 3) == [matches[:3]]
    assert index.matched_vertices(graph, matches[:2]) == [
        {v: v for v in range(last + 1)},
        {v: last - v for v in range(last + 1)},
    ]


def test_a_ring_is_told_from_two_triangles_that_no_map_can_part(rings, pooled):
    found = SearchIndex(pooled, rings).similar(rings)
    assert [[match[:3] for match in matches] for matches in found] == [
        [("ring", 1, True), ("triangles", 1, False)],
        [("triangles", 1, True), ("ring", 1, False)],
    ]
    assert SearchIndex(pooled, rings).occurrences(rings, 2, 1)[0].identical


def as_graphs(molecules):
    for molecule in molecules:
        nx.set_node_attributes(molecule, 1, "label")
    return somsd.from_networkx(molecules)


def test_a_renumbered_graph_with_cycles_finds_itself_and_keeps_its_edges(pooled):
    """Graphs of one degree look alike to a map. networkx says which are the same."""
    molecules = [nx.random_regular_graph(3, 10, seed) for seed in range(8)] + [nx.petersen_graph()]
    index, rng = SearchIndex(pooled, as_graphs(molecules)), np.random.default_rng(0)
    for molecule in molecules:
        shuffled = nx.empty_graph(rng.permutation(10).tolist())
        shuffled.add_edges_from(molecule.edges)
        query = as_graphs([shuffled])
        (matches,) = index.similar(query)
        same = [g for g, other in enumerate(molecules) if nx.is_isomorphic(molecule, other)]
        assert [match.identical for match in matches] == [True] * len(same) + [False] * (9 - len(same))
        assert sorted(match.position for match in matches[: len(same)]) == same
        (pairs,) = index.matched_vertices(query, matches[:1])
        assert all(molecules[matches[0].position].has_edge(pairs[a], pairs[b]) for a, b in shuffled.edges)


def test_a_query_finds_the_same_alone_and_compiles_nothing_new(sentences, grammar):
    index = SearchIndex(grammar, sentences)
    together = index.similar(sentences, 3)
    assert [match.graph for match in together[5]] == ["s5", "s1", "s3"]
    assert index.similar(sentences[5], 3) == [together[5]]
    with jax.no_tracing(True):
        index.similar(Graphs.from_nested([("VP", ["VB"])]))


def test_a_subtree_is_found_wherever_it_occurs_and_then_those_like_it(sentences, grammar):
    query = Graphs.from_nested([("VP", [("NP", ["PRP$", "NN"])])])
    matches = SearchIndex(grammar, sentences).occurrences(query, 1, 1000)
    assert [(match.graph, match.vertex) for match in matches if match.identical] == [
        (f"s{g}", 1) for g in range(1, 20, 2)
    ]
    assert [match.score for match in matches[:10]] == [1] * 10
    assert len(matches) == sentences.n_vertices


def test_a_subtree_has_the_score_of_a_graph_on_level_0(dags, stack):
    winners = stack.encode_levels(dags)[0].winners
    reached = (dags.offsets[dags.graph_index[v]] + dags.substructure(v).vertex_ids for v in range(dags.n_vertices))
    below = np.array([np.bincount(winners[rows.astype(int)], minlength=20) for rows in reached])
    expected = cosines(stack, somsd.embed(stack, dags).toarray()[:, :20], below, 1)
    top = int(dags.heights.argmax())
    matches = SearchIndex(stack, dags, spread=1).occurrences(dags, top, 100)
    rows = [dags.offsets[match.position] + match.vertex for match in matches]
    assert (rows[0], len(rows)) == (top, dags.n_vertices)
    np.testing.assert_allclose([match.score for match in matches], expected[top, rows], atol=1e-6)


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
def test_vertices_pair_up_once_each_and_the_surest_first(topology):
    own, other = np.array([[1, 0, 0, 40, 10]]), np.array([[2, 0, 0, 76, 11]])
    prints = [np.array([1, 2, 3, 4, 5]), np.array([6, 3, 7, 8, 9])]
    # Unit 11 follows unit 10, but stands at the other end of the next row.
    assert pair_up(Lattice(11, 7, topology), [own, other], prints) == {0: 0, 1: 2, 2: 1}


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda index, graphs: index.similar(graphs, 0), "k must be a whole number"),
        (lambda index, graphs: index.similar("query.txt"), "must be Graphs"),
        (lambda index, graphs: index.occurrences(graphs, 99), "the vertex's row must be"),
        (lambda index, graphs: index.matched_vertices(graphs, []), "expected one graph"),
        (lambda index, graphs: index.matched_vertices(graphs[0], [0]), "must be a Match"),
        (lambda index, graphs: SearchIndex(graphs, graphs), "must be a Model"),
    ],
)
def test_a_mistake_is_refused(dags, model, ask, message):
    with refused(message):
        ask(SearchIndex(model, dags), dags)
