"""The defaults that depend on the data. Every way to train a map gets them from `choose_recipe`.

docs/training.md lists them, and docs/experiments.md has the measurements.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np
from jaxtyping import Float

from .._base.errors import check_choice
from .._base.team import processes
from .._data.graphs import Graphs
from .._data.siblings import are_unbranched
from .._inputs.slots import Slots, has_long_lists
from ._contexts.blocks import sends_places
from ._contexts.spec import Spec

RecipeName = Literal["auto", "papers"]

_SHARE_OF_NUMBERS = 0.03
"""Numbers order the map early. Their noise must then give way, or it would drown what the children pass up."""
_SHARE_IN_SEQUENCES = 4.0
"""Along a chain, a context that outweighs the label elects the same units again whatever the label."""
_EMPHASIS = 0.7
"""The power of a subtree's size. At 1, the leaves lose so many units that their parents learn too little of them."""
_LARGEST_SUBTREE = 32
"""Larger ones count as this, so that the top of a deep tree does not take the whole map."""
_WIDEST_PLANE = 1000
"""The principal plane costs the cube of the label's width."""


class Recipe(NamedTuple):
    """What a run does where its settings are silent. The defaults are those of the recipe "papers".

    Attributes:
        name: it also chooses the rule, and the online schedules.
        starts_on_plane: whether the labels start on their principal plane, or at random.
        emphasises: whether larger subtrees pull harder on the map.
        last_label_share: of a distance, against the children's share, in the last epoch of the automatic μ.
    """

    name: RecipeName = "papers"
    starts_on_plane: bool = False
    emphasises: bool = False
    last_label_share: float = _SHARE_OF_NUMBERS


def choose_recipe(name: RecipeName, spec: Spec, graphs: Graphs) -> Recipe:
    check_choice("the recipe", name, get_args(RecipeName))
    if not all(map(sends_places, spec.blocks)):
        # A pooled model loses accuracy and settles less if the label's share falls.
        return Recipe(name, last_label_share=1.0)
    if name == "papers" or spec.live is None or not spec.slots:
        return Recipe(name)

    labelling = spec.labelling
    has_numbers = spec.layouts[0].n_numbers > len(labelling.flags)
    starts_on_plane = has_numbers and spec.label_width <= _WIDEST_PLANE
    if processes().least(are_unbranched(graphs)):
        return Recipe(name, starts_on_plane, emphasises=False, last_label_share=_SHARE_IN_SEQUENCES)
    return Recipe(name, starts_on_plane, emphasises=True, last_label_share=_SHARE_OF_NUMBERS if has_numbers else 1.0)


def slots_of_recipe(name: RecipeName, graphs: Graphs, slots: Slots, strict: bool) -> Slots:
    """The setting `slots`, which comes before the rest because the spec needs it."""
    is_open = name == "auto" and slots is None and not strict
    return "auto" if is_open and has_long_lists(graphs) else slots


def emphasis_of(graphs: Graphs) -> Float[np.ndarray, " V"]:
    """How hard each vertex pulls. Leaves are half of the vertices and the simplest, and would take half of the map."""
    parent, _, child = graphs.edges
    sizes = np.where(graphs.heights < _LARGEST_SUBTREE, 1.0, _LARGEST_SUBTREE)
    heights = graphs.heights[parent]
    for height in range(1, min(int(graphs.heights.max()) + 1, _LARGEST_SUBTREE)):
        edges = heights == height
        sizes += np.bincount(parent[edges], sizes[child[edges]], len(sizes))
    return (np.minimum(sizes, _LARGEST_SUBTREE) ** _EMPHASIS).astype(np.float32)


def describe_recipe(recipe: Recipe, spec: Spec, graphs: Graphs) -> dict[str, str | float]:
    """As JSON values: its name, and then only where it departs from the papers', so that stored runs keep their ids."""
    settings: dict[str, str | float] = {"recipe": recipe.name}
    if recipe.emphasises:
        settings["emphasis"] = _EMPHASIS
    if recipe.last_label_share != choose_recipe("papers", spec, graphs).last_label_share:
        settings["last_label_share"] = recipe.last_label_share
    return settings
