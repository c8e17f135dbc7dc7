"""What the indices need of the graphs, listed once on the host. Winners then only sort it into cells."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import jax
import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from .._base.arrays import gather_runs, identify_runs
from .._base.errors import InputError, check_whole
from .._base.tracing import AnyArray
from .._data.checks import error_in
from .._data.graphs import Graphs, coded_categories, filled_labels
from .._data.siblings import in_some_order
from .._data.topology import identify_substructures
from .labelling import Coded

MAX_PATHS = 20_000_000
"""The most (start vertex, path) pairs of one length. Data with more edges than this may have one for each edge."""
MAX_LENGTH = 1000


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Paths:
    """Every (start vertex, path of slots) of the length j; n in all, with P distinct paths.

    Attributes:
        starts, ends: (n,) the rows at their ends.
        kinds: (n,) each one's row in `slots`.
        slots: (P, j) in rising order.
    """

    starts: Int[AnyArray, " n"]
    ends: Int[AnyArray, " n"]
    kinds: Int[AnyArray, " n"]
    slots: Int[AnyArray, "P j"]


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Labelled:
    """The labels of V vertices: numbers, and for each column of categories a place among its size."""

    numbers: Float[AnyArray, "V p"]
    categories: tuple[Int[AnyArray, " V"], ...]
    sizes: tuple[int, ...] = field(metadata={"static": True})

    @classmethod
    def of(cls, graphs: Graphs) -> "Labelled":
        coded = coded_categories(graphs)
        return cls(filled_labels(graphs), tuple(places for _, places in coded), tuple(len(names) for names, _ in coded))

    def centred(self) -> "Labelled":
        """Ready for float32, which would round away the spread of labels with a large offset."""
        return replace(self, numbers=self.numbers - self.numbers.mean(axis=0))


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Plan:
    """With this, the indices can be measured inside a scan.

    Attributes:
        labels: as the map reads them.
        paths: those of each length from 1.
        shapes: for e and for E, unless the data has a cycle.
    """

    labels: Labelled
    paths: tuple[Paths, ...]
    shapes: dict[str, Int[AnyArray, " V"]]
    why_no_more_paths: str = field(metadata={"static": True})

    def paths_of(self, j: int) -> Paths:
        check_whole("the path length j", j, 1, MAX_LENGTH)
        if j > len(self.paths):
            raise InputError(f"a measure reads paths of length {j}; {self.why_no_more_paths}")
        return self.paths[j - 1]

    def shapes_for(self, index: str) -> Int[AnyArray, " V"]:
        if not self.shapes:
            raise InputError(f"{index} compares the shapes of acyclic graphs, and the data has a cycle")
        return self.shapes[index]

    def complete_paths(self, j: int) -> int:
        raise InputError("sigma_gamma_j is not measured in a scan; where it is defined, it is slots^j × C_pi_j")


@dataclass(frozen=True, eq=False)
class Listing:
    """The same facts as a `Plan`, listed when they are asked for. `categories` must agree in equal shapes too."""

    graphs: Graphs
    categories: ArrayLike | None = None

    @cached_property
    def labels(self) -> Labelled:
        return Labelled.of(self.graphs)

    def paths_of(self, j: int) -> Paths:
        return list_paths(self.graphs, j)

    def shapes_for(self, index: str) -> Int[np.ndarray, " V"]:
        below = shapes_below(self.graphs, self.categories)
        return below if index == "e" else shapes_of_graphs(self.graphs, below)

    def complete_paths(self, j: int) -> int:
        """o^j, which every vertex with any path of length j must have; 1 where none has."""
        check_whole("the path length j", j, 1, MAX_LENGTH)
        found, needed = check_path_count(self.graphs, j), self.graphs.n_slots**j
        is_partial = (found > 0) & (found != min(needed, 2**53))
        if is_partial.any():
            v = int(is_partial.argmax())
            raise error_in(
                self.graphs,
                f"σ_γ² needs complete trees, but this vertex has {found[v]:.0f} of the {self.graphs.n_slots}^{j} paths "
                f"of length {j}; use the path variance, C_pi_{j}",
                vertex=v,
            )
        return needed if found.any() else 1


def make_plan(graphs: Graphs, coded: Coded, depth: int, *, with_shapes: bool) -> Plan:
    """What cannot be measured on this data is an error only once it is asked for."""
    paths, shapes, why = [], {}, "prepare the data with a greater depth"
    try:
        for j in range(1, depth + 1):
            paths.append(list_paths(graphs, j))
    except InputError as error:
        why = str(error)
    if with_shapes and graphs.depth is not None:
        below = shapes_below(graphs)
        shapes = {"e": below, "E": shapes_of_graphs(graphs, below)}
    return Plan(Labelled(coded.numbers, tuple(coded.entries.T), coded.sizes).centred(), tuple(paths), shapes, why)


def list_paths(graphs: Graphs, j: int) -> Paths:
    check_whole("the path length j", j, 1, MAX_LENGTH)
    check_path_count(graphs, j)
    graphs = in_some_order(graphs)
    (starts, first_slots, ends), n_slots = graphs.edges, max(graphs.n_slots, 1)
    offsets = graphs.edges.offsets(graphs.n_vertices)
    paths = Paths(starts, ends, first_slots, np.arange(n_slots)[:, None])
    for _ in range(j - 1):
        # Numbering the paths afresh after every step keeps the keys small, whatever o^j is.
        edges, owners = gather_runs(offsets, paths.ends)
        keys, kinds = np.unique(paths.kinds[owners] * n_slots + graphs.edges.slot[edges], return_inverse=True)
        shorter, slot = np.divmod(keys, n_slots)
        slots = np.column_stack([paths.slots[shorter], slot])
        paths = Paths(paths.starts[owners], graphs.edges.child[edges], kinds, slots)
    return paths


def check_path_count(graphs: Graphs, j: int) -> np.ndarray:
    """(V,) the paths of length j from each vertex. Counting takes one pass over the edges a step."""
    limit = max(MAX_PATHS, len(graphs.edges.child))
    counts: np.ndarray = np.ones(graphs.n_vertices)
    for length in range(1, j + 1):
        counts = np.bincount(graphs.edges.parent, counts[graphs.edges.child], graphs.n_vertices)
        if counts.sum() > limit:
            raise error_in(
                graphs,
                f"the graphs have {counts.sum():,.0f} paths of length {length}, more than the limit of {limit:,}; "
                f"use a length (--depth) under {length}, or fewer graphs at a time",
            )
    return counts


def shapes_below(graphs: Graphs, categories: ArrayLike | None = None) -> np.ndarray:
    """(V,) a number under V for each distinct ordered shape. A shared vertex is read once for each link to it."""
    n = graphs.n_vertices
    if categories is not None and np.shape(categories) != (n,):
        raise InputError(f"categories must have one entry for each of the {n} vertices; got {np.shape(categories)}")
    own = np.zeros(n, int) if categories is None else np.unique(np.asarray(categories), return_inverse=True)[1]
    return identify_substructures(own, in_some_order(graphs).edges, graphs.heights)


def shapes_of_graphs(graphs: Graphs, below: np.ndarray) -> np.ndarray:
    """(V,) the same for each vertex's whole graph, whose roots have no order."""
    owners, root_shapes = graphs.graph_index[graphs.roots], below[graphs.roots]
    in_order = root_shapes[np.lexsort((root_shapes, owners))]
    return identify_runs(np.zeros(len(graphs), int), in_order, np.bincount(owners))[graphs.graph_index]
