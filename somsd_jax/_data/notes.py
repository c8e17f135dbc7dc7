"""How a set of graphs was read. Models and messages need that, and it is no part of the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .graphs import Graphs


@dataclass(frozen=True)
class Notes:
    """The functions below say what each field means."""

    is_reversed: bool = False
    has_default_label: bool = False
    has_fields: bool = False
    names: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    class_names: tuple[str, ...] = ()
    target_names: tuple[str, ...] = ()
    reading: Mapping[str, str | bool] = field(default_factory=dict)


def with_notes(graphs: "Graphs", **changes: object) -> "Graphs":
    return replace(graphs, _notes=replace(graphs._notes, **changes))  # type: ignore[arg-type]


def joined_notes(parts: Sequence["Graphs"]) -> Notes:
    """For the set that joins these."""
    notes = [part._notes for part in parts]
    class_names = dict.fromkeys(name for own in notes for name in own.class_names)
    target_names = dict.fromkeys(name for own in notes for name in own.target_names)
    return replace(notes[0], class_names=tuple(class_names), target_names=tuple(target_names))


def is_reversed(graphs: "Graphs") -> bool:
    """Whether the reader turned the edges around."""
    return graphs._notes.is_reversed


def has_default_label(graphs: "Graphs") -> bool:
    """Whether a reader chose the label, and not the user."""
    return graphs._notes.has_default_label


def has_fields(graphs: "Graphs") -> bool:
    """Whether the label has a column for each field of records, of which a vertex fills one at most."""
    return graphs._notes.has_fields


def names_given(graphs: "Graphs") -> Mapping[str, Mapping[str, str]]:
    """For each column that `with_names` has named, the name of each code."""
    return graphs._notes.names


def left_out(graphs: "Graphs") -> Mapping[str, str]:
    """For each attribute that the reader passed over for the default labels, why."""
    return graphs._notes.left_out


def reading_of(graphs: "Graphs") -> dict[str, str | bool]:
    """The options of `read` that later data of this kind needs too, and that a model's label does not imply."""
    return dict(graphs._notes.reading)


def names_of_answers(graphs: "Graphs", of: str) -> tuple[str, ...]:
    """The attributes that were read as "classes", or as "targets", as the user spelled them."""
    return graphs._notes.class_names if of == "classes" else graphs._notes.target_names


def outcome_names(graphs: "Graphs") -> tuple[str, ...]:
    """The attributes that were read as the class and as the target. A label that has one of them gives it away."""
    asked = graphs._notes.class_names + graphs._notes.target_names
    return tuple(dict.fromkeys(own for name in asked for own in spellings_of(graphs, name) or [name]))


def spellings_of(graphs: "Graphs", name: str) -> list[str]:
    """The attributes of graphs or vertices that have this name, in any case. An exact match comes first."""
    found = (own for own in (*graphs.graph_attributes, *graphs.attributes) if own.casefold() == name.casefold())
    return sorted(found, key=lambda own: own != name)


def target_name(graphs: "Graphs") -> str | None:
    """The attribute that was read as the target, if there is just one."""
    names = graphs._notes.target_names
    return names[0] if len(names) == 1 else None
