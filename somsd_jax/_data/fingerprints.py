"""Hashes of labels, substructures and graphs. They depend on no other graph, nor on the process."""

import hashlib
from collections.abc import Iterable

import numpy as np
from jaxtyping import Float, Int, Integer, UInt64
from scipy.sparse import csr_array

from .._base.arrays import factorize, offsets_of, positions_in_runs
from .graphs import Graphs, coded_categories, heights_off_cycles


def digest(graphs: Graphs, *more: np.ndarray) -> str:
    """SHA-256 of the labels and the edges in their order, and of any more numbers."""
    found = hashlib.sha256(graphs.labels.astype("<f8").tobytes())
    for array in (graphs.offsets, *graphs.edges):
        found.update(np.asarray(array, "<i8").tobytes())
    for names, places in coded_categories(graphs):
        found.update(ascii(names).encode() + places.astype("<i4").tobytes())
    if graphs.edge_labels.size or graphs.edge_categories.size:
        found.update(_of_listed_edges(graphs).astype("<u8").tobytes())
    for array in more:
        found.update(array.astype("<f8").tobytes())
    return found.hexdigest()


def of_labels(graphs: Graphs, *, numbers: bool = True) -> UInt64[np.ndarray, " V"]:
    """Of each vertex's categories and, unless told otherwise, its numbers."""
    return _of_rows(coded_categories(graphs), graphs.labels[:, : None if numbers else 0])


def of_edges(graphs: Graphs, *, numbers: bool = True) -> UInt64[np.ndarray, " E"]:
    """Of each edge's label, as in `of_labels`, and of its slot where the children have an order."""
    return _of_edges(graphs, numbers, graphs.directed and graphs.ordered)


def of_texts(texts: Iterable[str]) -> UInt64[np.ndarray, " n"]:
    digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), np.uint64)


def of_substructures(
    graphs: Graphs, labels: UInt64[np.ndarray, " V"], steps: int, *, numbers: bool = True
) -> UInt64[np.ndarray, " V"]:
    """Of all that lies below each vertex, slot by slot. On or above a cycle, of `steps` steps only."""
    parent, _, child = graphs.edges
    slots, prints = of_edges(graphs, numbers=numbers), mix(labels)
    on_cycles, *layers = edge_layers(graphs)
    for edges in [*layers, *[on_cycles] * steps]:
        np.add.at(prints, parent[edges], mix(prints[child[edges]] ^ slots[edges]))
    return prints


def of_surroundings(graphs: Graphs, labels: UInt64[np.ndarray, " V"], steps: int) -> UInt64[np.ndarray, " V"]:
    """Of what so many steps from each vertex meet."""
    edges, prints = of_edges(graphs), labels
    for _step in range(steps):
        prints = one_step_further(graphs, prints, edges)
    return prints


def one_step_further(
    graphs: Graphs, prints: UInt64[np.ndarray, " V"], edges: UInt64[np.ndarray, " E"]
) -> UInt64[np.ndarray, " V"]:
    """These fingerprints, mixed with those of the children and of the edges to them."""
    (parent, _, child), mixed = graphs.edges, mix(prints)
    np.add.at(mixed, parent, mix(mixed[child] ^ edges))
    return mixed


def refined(graphs: Graphs, prints: UInt64[np.ndarray, " V"]) -> UInt64[np.ndarray, " V"]:
    """These fingerprints, mixed with those of children and parents until that tells no more vertices apart."""
    parent, _, child = graphs.edges
    slots, kinds = of_edges(graphs), 0
    while kinds < (kinds := len(np.unique(prints))):
        prints = with_neighbours(prints, parent, child, slots)
    return prints


def with_neighbours(
    prints: UInt64[np.ndarray, " V"],
    parent: Int[np.ndarray, " E"],
    child: Int[np.ndarray, " E"],
    edges: UInt64[np.ndarray, " E"],
) -> UInt64[np.ndarray, " V"]:
    """One round of `refined`, from the ends and fingerprints of the edges."""
    mixed = mix(prints)
    np.add.at(mixed, parent, mix(prints[child] ^ edges))
    np.add.at(mixed, child, mix(prints[parent] ^ mix(edges)))
    return mixed


def of_graphs(graphs: Graphs, substructures: UInt64[np.ndarray, " V"]) -> UInt64[np.ndarray, " G"]:
    """Whatever the order of the rows. Graphs with cycles may differ and still agree in this."""
    return np.add.reduceat(mix(substructures ^ mix(graphs.in_degrees)), graphs.offsets[:-1])


def of_listings(graphs: Graphs, labels: UInt64[np.ndarray, " V"]) -> UInt64[np.ndarray, " G"]:
    """Of the graphs as they are listed, row by row."""
    (parent, _, child), places = graphs.edges, mix(positions_in_runs(np.diff(graphs.offsets)))
    rows = mix(labels ^ places)
    np.add.at(rows, parent, mix(_of_listed_edges(graphs) + mix(places[child])))
    return np.add.reduceat(mix(rows), graphs.offsets[:-1])


def of_counts(counts: csr_array) -> UInt64[np.ndarray, " n"]:
    """Of the rows of a CSR array of whole numbers, none of which is empty."""
    return np.add.reduceat(mix(mix(counts.indices) ^ counts.data.astype(np.uint64)), counts.indptr[:-1])


def edge_layers(graphs: Graphs) -> list[Int[np.ndarray, " _"]]:
    """The edges of the vertices on or above a cycle, then those of the vertices of each height, bottom-up."""
    layers = heights_off_cycles(graphs)[graphs.edges.parent] + 1
    return np.split(np.argsort(layers, kind="stable"), offsets_of(np.bincount(layers))[1:-1])


def _of_listed_edges(graphs: Graphs) -> UInt64[np.ndarray, " E"]:
    return _of_edges(graphs, numbers=True, slots=graphs.directed)


def _of_edges(graphs: Graphs, numbers: bool, slots: bool) -> UInt64[np.ndarray, " E"]:
    labels = _of_rows(map(factorize, graphs.edge_categories.T), graphs.edge_labels[:, : None if numbers else 0])
    return mix(graphs.edges.slot if slots else np.zeros_like(graphs.edges.slot)) ^ labels


def _of_rows(
    categories: Iterable[tuple[list[str], Int[np.ndarray, " n"]]], numbers: Float[np.ndarray, "n p"]
) -> UInt64[np.ndarray, " n"]:
    prints = np.zeros(len(numbers), np.uint64)
    for names, places in categories:
        prints = mix(prints ^ of_texts(names)[places])
    for column in numbers.T:
        # NaN has many spellings in bits, and 0 has two.
        prints = mix(prints ^ np.where(np.isnan(column), np.nan, column + 0.0).view(np.uint64))
    return prints


def mix(values: Integer[np.ndarray, " n"]) -> UInt64[np.ndarray, " n"]:
    """SplitMix64: every bit of the result depends on every bit of the value."""
    mixed = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> 31)
