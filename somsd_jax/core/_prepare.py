"""From `Graphs` to `Packed`, on the host and once."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from .._base.arrays import positions_in_runs
from .._base.conversion import as_numbers
from .._base.errors import InputError, check_type, check_whole
from .._base.team import processes
from .._base.tracing import AnyArray
from .._data import fingerprints
from .._data.checks import error_in
from .._data.classes import are_of_vertices, classes_by_vertex, sorted_classes, voters
from .._data.graphs import Graphs
from .._data.joining import check_graphs
from .._data.notes import is_reversed, names_given
from .._data.siblings import are_unbranched
from .._inputs.labels import Labels, label_spread
from .._inputs.lattice import Lattice, places_of
from .._inputs.packing import pack_inputs, vertices_of
from .._inputs.plan import make_plan
from .._inputs.slots import Slots
from .._inputs.table import Distance, Layout
from .._inputs.vertices import Vertices
from ._contexts.blocks import reads_sequences
from ._contexts.context import Context
from ._contexts.neighbours import list_links
from ._contexts.spec import Spec, as_read, learn_spec, unscaled_spec
from ._packed import Classes, Packed, check_packed
from ._plane import principal_plane
from ._recipe import Recipe, RecipeName, choose_recipe, emphasis_of, slots_of_recipe
from ._supervision import Supervised

_MOST_WEIGHT = 1e12
_FEW_VERTICES = 64
"""Searching so many takes less time than finding the equal ones among them."""


class Examples(NamedTuple):
    """The graphs that count, how much each vertex does, or None for once, and whether their classes are learned."""

    graphs: Graphs
    masses: Float[np.ndarray, " V"] | None = None
    supervised: Supervised | None = None

    @property
    def n_vertices(self) -> int:
        """Counted by their weights."""
        return self.graphs.n_vertices if self.masses is None else round(self.masses.sum())


def prepare(
    graphs: Graphs,
    context: Context | None = None,
    *,
    recipe: RecipeName = "auto",
    labels: Labels | None = None,
    slots: Slots = None,
    strict: bool = False,
    sample_weight: ArrayLike | None = None,
    supervised: Supervised | bool | None = None,
    depth: int | None = None,
    like: Packed | None = None,
) -> Packed:
    """Prepare graphs for `train` or the single steps. This runs on the host, and serves any lattice and any rule.

    Args:
        graphs, context, recipe, labels, slots, strict, sample_weight, supervised: as in `fit`.
        depth: as in `evaluate`, by default 2: the measures can then reach C(depth − 1) and C_π(depth).
        like: data whose context, recipe, scaling, vocabularies, slots and classes these graphs get, as a test set must.
    """
    if depth is not None:
        check_whole("depth", depth, 1, 100)
    examples = as_examples(graphs, sample_weight, supervised)
    if like is None:
        slots = slots_of_recipe(recipe, examples.graphs, slots, strict)
        spec = learn_spec(examples.graphs, context, labels, slots, strict, examples.masses)
        chosen = choose_recipe(recipe, spec, examples.graphs)
        return _with_origin(prepare_for(spec, chosen, examples, depth or 2), examples)
    check_packed("like", like)
    if (context, recipe, labels, slots, strict, supervised) != (None, "auto", None, None, False, None):
        raise InputError("like= brings its own context, recipe, labels, slots and supervision; leave those out")
    examples = examples._replace(supervised=like.supervised)
    depth = depth or (len(like.plan.paths) if like.plan else 2)
    data = prepare_for(like.spec, like.recipe, examples, depth, like.classes)
    return replace(_with_origin(data, examples), reading=like.reading)


def pack(
    graphs: Graphs,
    slots: int | None = None,
    *,
    vocabularies: Sequence[Sequence[str]] | None = None,
    lattice: Lattice | None = None,
    distance: Distance | None = None,
) -> Packed:
    """`prepare` for plain SOM-SD on labels as they are: nothing is scaled, and all vertices pull alike.

    Args:
        graphs: the data.
        slots: the child slots of the map, o; by default `graphs.n_slots`. Further children are folded.
        vocabularies: for each column of categories, those with a one-hot column, which "other" follows.
            By default all that the graphs have, sorted; for other data, give the training set's.
        lattice: for `n_columns` and `column_weights`, where a place is not two columns, as on a torus.
        distance: a function `(x, codebook, weights) -> (N,)` that chooses the winners.
    """
    examples = as_examples(graphs, None, None)
    spec = unscaled_spec(graphs, slots, vocabularies)
    return _with_origin(prepare_for(spec.on(lattice or spec.lattice, distance), Recipe("auto"), examples, 2), examples)


def prepare_for(
    spec: Spec,
    recipe: Recipe,
    examples: Examples,
    depth: int,
    classes: Classes | None = None,
    *,
    with_shapes: bool = True,
) -> Packed:
    """`prepare`, once the spec is known. With the depth 0, nothing is listed for the measures."""
    graphs, masses, supervised = examples
    coded, votes = spec.labelling.apply(graphs), None
    if supervised or depth:
        classes = classes or _classes_of(graphs)
        votes = _votes(graphs, classes)
    vertices = vertices_of(graphs, coded)._replace(masses=masses)
    if recipe.emphasises:
        vertices = vertices._replace(emphasis=emphasis_of(graphs))
    if supervised and classes and votes is not None:
        vertices = vertices._replace(classes=np.where(votes > len(classes.names), 0, votes))
    return replace(
        _link(spec, graphs, vertices),
        label_spread=np.float32(label_spread(coded, masses)),
        plan=make_plan(graphs, coded, depth, with_shapes=with_shapes) if depth else None,
        plane=principal_plane(coded, masses) if recipe.starts_on_plane else None,
        recipe=recipe,
        votes=votes,
        classes=classes or Classes(),
        supervised=supervised,
    )


def prepare_to_encode(spec: Spec, graphs: Graphs) -> Packed:
    """Without what only training needs."""
    check_graphs(graphs)
    vertices = vertices_of(graphs, spec.labelling.apply(graphs))
    return _link(spec, graphs, vertices, merge=graphs.n_vertices > _FEW_VERTICES)


def _link(spec: Spec, graphs: Graphs, vertices: Vertices, *, merge: bool = True) -> Packed:
    _check_readable(spec, graphs)
    heights = np.zeros(graphs.n_vertices, int) if spec.live is None else graphs.heights
    live, neighbours = list_links(spec, graphs)
    # The lattice may still be unknown, so the live columns are counted as places, and no frozen ones yet.
    sizes, slots, width = spec.labelling.sizes, spec.paths_of(spec.live), places_of(spec.lattice).shape[1]
    layout = Layout(spec.label_width - sum(sizes), sizes, (), slots, width, slots * width)
    inputs = pack_inputs(graphs, vertices, live, heights, layout, merge=merge and not spec.context.sweeps)
    inputs = inputs.with_table(search=replace(spec.search, live=None))
    most_links = int(np.bincount(live.parent).max(initial=0))
    return Packed(inputs, neighbours, spec, int(heights.max()) + 1, most_links)


def _check_readable(spec: Spec, graphs: Graphs) -> None:
    has_sums = any(block.gather == "sum" for block in spec.blocks)
    if has_sums and graphs.directed != spec.directed and len(graphs.edges.child):
        kind = "directed" if spec.directed else "undirected"
        raise error_in(graphs, f"the model was trained on {kind} graphs, and these are not {kind}")
    if spec.live is None and not spec.label_width:
        raise error_in(graphs, "a pooled model starts from the labels; give every vertex one, even a constant")
    if spec.live is not None and reads_sequences(spec.live) and graphs.edges.slot.any():
        edge = (graphs.edges.slot > 0).argmax()
        raise error_in(
            graphs,
            f"it has a child at position {graphs.edges.slot[edge] + 1}, but the context {spec.context.name} reads "
            "sequences only; for trees use SOM-SD, recsom or merge",
            vertex=graphs.edges.parent[edge],
        )


def as_examples(graphs: Graphs, sample_weight: ArrayLike | None, supervised: Supervised | bool | None) -> Examples:
    check_graphs(graphs)
    masses = None
    if sample_weight is not None:
        masses = _checked_weights(graphs, sample_weight)
        if len(masses) == len(graphs):
            graphs, kept = (graphs, masses) if masses.all() else (graphs[masses > 0], masses[masses > 0])
            masses = kept[graphs.graph_index]
        # Whole weights are repeats. Of others only the ratios mean something.
        if processes().most(np.any(masses % 1)):
            masses = masses / (processes().total(masses.sum()) / processes().total(len(masses)))
    check_type("supervised", supervised, Supervised | bool | None, "True or Supervised(...)")
    if not supervised:
        return Examples(graphs, masses)
    if not _classes_of(graphs).names:
        raise error_in(graphs, "supervised training needs classes, and no graph has one")
    return Examples(graphs, masses, Supervised() if supervised is True else supervised)


def describe_examples(examples: Examples, spec: Spec) -> dict[str, Any]:
    """As JSON values, with a digest of all that training reads."""
    graphs = as_read(examples.graphs, spec)
    if processes().shard:
        digest = _shared_digest(graphs, examples.masses)
    else:
        votes = _votes(graphs, _classes_of(graphs)) if examples.supervised else None
        digest = fingerprints.digest(graphs, *(array for array in (examples.masses, votes) if array is not None))
    settings: dict[str, Any] = {"data": digest}
    if is_reversed(graphs):
        settings["reverse"] = True
    if names := names_given(graphs):
        settings["names"] = dict(names)
    if examples.supervised:
        settings["supervised"] = asdict(examples.supervised)
    return settings


def _shared_digest(graphs: Graphs, masses: np.ndarray | None) -> str:
    """It does not depend on how the graphs are shared out, so a run can resume on fewer machines."""
    own = fingerprints.of_listings(graphs, fingerprints.of_labels(graphs))
    if masses is not None:
        bits, places = masses.astype("f4").view("u4").astype("u8"), positions_in_runs(np.diff(graphs.offsets))
        of_first = bits[graphs.offsets[:-1]]
        differences = (bits ^ of_first[graphs.graph_index]) * places.astype("u8")
        own = own * (of_first | 1) + np.add.reduceat(differences, graphs.offsets[:-1])
    return f"{sum(processes().gather(int(own.sum()))) % 2**64:016x}"


def _with_origin(data: Packed, examples: Examples) -> Packed:
    """On the device. The digest is a leaf, so that other graphs of the same sizes need no new compilation."""
    reading = describe_examples(examples, data.spec)
    digest = np.frombuffer(bytes.fromhex(reading.pop("data")), np.uint8)
    with jax.ensure_compile_time_eval():
        return jax.device_put(jax.tree.map(_narrowed, replace(data, digest=digest, reading=json.dumps(reading))))


def _classes_of(graphs: Graphs) -> Classes:
    by_vertex = are_of_vertices(graphs)
    names = sorted_classes(graphs.vertex_classes if by_vertex else graphs.classes.astype(object))
    return Classes(tuple(names), by_vertex, by_vertex and are_unbranched(graphs))


def _votes(graphs: Graphs, classes: Classes) -> Int[np.ndarray, " V"]:
    """Each vertex's own class, or each root's graph's. A class without a name has the number after the last."""
    rows = np.arange(graphs.n_vertices) if classes.are_of_vertices else voters(graphs)
    numbers = {None: 0} | {name: number for number, name in enumerate(classes.names, 1)}
    votes = np.zeros(graphs.n_vertices, np.int32)
    votes[rows] = [numbers.get(name, len(numbers)) for name in classes_by_vertex(graphs, classes.are_of_vertices)[rows]]
    return votes


def _checked_weights(graphs: Graphs, sample_weight: ArrayLike) -> np.ndarray:
    weights = as_numbers("sample_weight", sample_weight)
    if weights.shape not in ((len(graphs),), (graphs.n_vertices,)):
        needed = f"each of the {len(graphs)} graphs, or for each of the {graphs.n_vertices} vertices"
        raise error_in(graphs, f"sample_weight needs one number for {needed}; got {weights.shape}")
    is_wrong = ~((weights >= 0) & (weights <= _MOST_WEIGHT))
    if is_wrong.any():
        place, limits = int(is_wrong.argmax()), f"a weight must be from 0 to {_MOST_WEIGHT:g}"
        if len(weights) != len(graphs):
            raise error_in(graphs, f"{limits}; got {weights[place]:g}", vertex=place)
        raise error_in(graphs, f"{limits}; that of graph {graphs.graph_ids[place]} is {weights[place]:g}")
    if not weights.any():
        raise error_in(graphs, "the weights must not all be 0")
    return weights


def _narrowed(array: AnyArray) -> AnyArray:
    """32 bits, whether or not JAX is set to allow 64."""
    return array.astype(f"{array.dtype.kind}4") if array.dtype.itemsize == 8 else array
