"""What a vertex reads besides its label: the choice of model, and its sizes."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

from ..._base.errors import InputError, check_choice, check_whole
from ..._base.team import Team
from ..._data.graphs import Graphs
from ..._inputs.slots import DEFAULT_SLOTS

Name = Literal["parents", "all-levels", "ancestors", "single-map", "pooled", "pooled-single-map"]

MAX_LEVELS = 1000


@dataclass(frozen=True)
class Context:
    """A contextual model. docs/contextual.md says what each one reads.

    Attributes:
        name: "parents" (the paper's stack), "all-levels", "ancestors", "single-map", "pooled" or
            "pooled-single-map".
        levels: the maps of a stack, 3 by default; "auto" is d + 1 for the longest path d.
        depth: for "ancestors", how many steps up and down a vertex reads; 2 by default.
        sweeps: for a single map, the cap on the sweeps of one encoding; 10 by default.
        anchors: for pooling, the bumps are sampled on anchors × anchors points; 10 by default.
        parent_slots: the paper's q; by default the largest in-degree in the training data, up to 1,024.
    """

    name: Name = "parents"
    levels: int | Literal["auto"] | None = None
    depth: int | None = None
    sweeps: int | None = None
    anchors: int | None = None
    parent_slots: int | None = None

    def __post_init__(self) -> None:
        check_choice("the context", self.name, get_args(Name))
        # For each option: whether this context has it, its default and its range.
        options = {
            "levels": (True, 1 if self._is_single_map else 3, 1, MAX_LEVELS),
            "depth": (self.name == "ancestors", 2, 1, 100),
            "sweeps": (self._is_single_map, 10, 2, 1000),
            "anchors": (self._is_pooled, 10, 2, 32),
            "parent_slots": (not self._is_pooled, None, 0, 10_000),
        }
        if self._is_single_map and self.levels not in (None, 1):
            raise InputError(f"the context {self.name} has one level; got levels={self.levels}")
        for option, (applies, default, least, most) in options.items():
            value = getattr(self, option)
            if value is None:
                object.__setattr__(self, option, default if applies else None)
            elif not applies:
                raise InputError(f"the context {self.name} has no option {option}")
            elif (option, value) != ("levels", "auto"):
                check_whole(option, value, least, most)
                object.__setattr__(self, option, int(value))

    @property
    def _is_pooled(self) -> bool:
        return self.name.startswith("pooled")

    @property
    def _is_single_map(self) -> bool:
        return self.name.endswith("single-map")

    def _sized_for(self, graphs: Graphs, team: Team) -> "Context":
        """The context with the sizes that depend on the training data filled in."""
        sized = self
        if self.parent_slots is None and not self._is_pooled:
            sized = replace(sized, parent_slots=min(int(team.most(graphs.in_degrees.max())), DEFAULT_SLOTS))
        if self.levels == "auto":
            if graphs.depth is None and self._is_pooled:
                raise graphs._error("levels 'auto' needs a longest path, and a cycle has none; give a number")
            sized = replace(sized, levels=int(team.most(graphs.heights.max())) + 1)
        return sized
