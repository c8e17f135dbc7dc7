"""What is known of vertices, edges or graphs besides their labels, such as words and names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Int, Shaped

from .._base.arrays import offsets_of
from .._base.conversion import as_objects, narrowed


class Column(NamedTuple):
    """The values of the items at these sorted places; None for all the items."""

    values: Shaped[np.ndarray, " n"]
    places: Int[np.ndarray, " n"] | None = None


class Attributes(Mapping[str, np.ndarray]):
    """For each name, an array with a value for each item: NaN among numbers, and otherwise None, where it has none.

    Only the values that exist are stored, since an XML collection has hundreds of names, each on a few elements.
    """

    def __init__(self, count: int = 0, columns: Mapping[str, Column] | None = None) -> None:
        self.count, self.columns = count, dict(columns or {})
        for column in self.columns.values():
            column.values.flags.writeable = False

    def __getitem__(self, name: str) -> Shaped[np.ndarray, " count"]:
        values, places = self.columns[name]
        if places is None or len(places) == self.count:
            return values
        filled = np.full(self.count, np.nan if values.dtype.kind == "f" else None)
        filled[places] = values
        return filled

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __repr__(self) -> str:
        return f"Attributes({', '.join(self)})"

    def updated(self, given: Mapping[str, Any]) -> "Attributes":
        added = {
            str(name): Column(narrowed(as_objects(f"the attribute {name}", values, self.count)))
            for name, values in given.items()
        }
        return Attributes(self.count, self.columns | added)

    def take(self, items: Int[np.ndarray, " n"]) -> "Attributes":
        return Attributes(len(items), {name: _take(column, items) for name, column in self.columns.items()})

    @classmethod
    def joined(cls, parts: Sequence["Attributes"]) -> "Attributes":
        *starts, count = offsets_of(np.array([part.count for part in parts])).tolist()
        pieces: defaultdict[str, list[Column]] = defaultdict(list)
        for start, part in zip(starts, parts, strict=True):
            for name, (values, places) in part.columns.items():
                pieces[name].append(Column(values, start + (np.arange(part.count) if places is None else places)))
        return cls(count, {name: _joined(columns, count) for name, columns in pieces.items()})


def _take(column: Column, items: Int[np.ndarray, " n"]) -> Column:
    if column.places is None:
        return Column(column.values[items])
    found = np.searchsorted(column.places, items)
    held = np.flatnonzero(np.searchsorted(column.places, items, "right") > found)
    return Column(column.values[found[held]], held)


def _joined(columns: list[Column], count: int) -> Column:
    values, places = zip(*columns, strict=True)
    kinds = {own.dtype.kind for own in values}
    stacked = np.concatenate(values, dtype=None if len(kinds) == 1 or kinds == {"i", "f"} else object)
    return Column(stacked, None if len(stacked) == count else np.concatenate(places))
