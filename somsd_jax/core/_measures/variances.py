"""C and C_π: the spread of the labels below the vertices of each unit."""

from dataclasses import dataclass, field, replace
from typing import Any

import jax
import numpy as np

from ..._base.tracing import as_real, column_blocks, count_by, in_namespace, max_by, namespace, number_pairs, sum_by
from ..._data.graphs import Graphs, coded_categories, filled_labels
from .index import Index, mean_over_all_units, means_of
from .moments import moments_of
from .paths import Paths


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Labelled:
    """The labels of V vertices: numbers, (V, p), and for each column of categories a place, (V,), among its size."""

    numbers: Any
    categories: tuple[Any, ...]
    sizes: tuple[int, ...] = field(metadata={"static": True})

    @classmethod
    def of(cls, graphs: Graphs) -> "Labelled":
        coded = coded_categories(graphs)
        return cls(filled_labels(graphs), tuple(places for _, places in coded), tuple(len(names) for names, _ in coded))

    def centred(self) -> "Labelled":
        """Ready for float32, which would round away the spread of labels with a large offset."""
        return replace(self, numbers=self.numbers - self.numbers.mean(axis=0))


def path_variance(labels: Labelled, paths: Paths, winners: Any, n_units: int) -> Index:
    """E_π²(i, j) and C_π(j). A cell is a unit and a path."""
    labels, paths, winners = in_namespace((labels, paths, winners))
    units = winners[paths.starts]
    cells, n_cells = number_pairs(units, n_units, paths.kinds, max(len(paths.slots), 1))
    squares = _squares(labels, cells, paths.ends, n_cells)
    return mean_over_all_units(sum_by(max_by(cells, units, n_cells), squares, n_units), count_by(units, n_units))


def field_variance(labels: Labelled, units: Any, members: Any, n_units: int) -> Index:
    """σ²(i, j) and C(j), from each unit's receptive field as pairs of a unit and a vertex. The unit N is none."""
    labels, units, members = in_namespace((labels, units, members))
    squares = _squares(labels, units, members, n_units + 1)
    return mean_over_all_units(squares[:-1], count_by(units, n_units + 1)[:-1])


def field_variance_by_paths(labels: Labelled, paths: Paths, winners: Any, n_units: int) -> Index:
    """`field_variance` with static shapes, from the paths of length j + 1. A field is a set."""
    paths, winners = in_namespace((paths, winners))
    units, places = winners[paths.starts], np.arange(len(paths.ends))
    pairs, n_pairs = number_pairs(units, n_units, paths.ends, len(winners))
    is_last = max_by(pairs, places, n_pairs)[pairs] == places
    return field_variance(labels, namespace(units).where(is_last, units, n_units), paths.ends, n_units)


def _squares(labels: Labelled, cells: Any, vertices: Any, n_cells: int) -> Any:
    """(n_cells,) the sum of the squared distances from the labels of each cell's vertices to their mean."""
    sizes = count_by(cells, n_cells)
    squares = as_real(0 * sizes)
    for block in column_blocks(labels.numbers.shape[1], cells):
        squares += moments_of(cells, labels.numbers[vertices, block], n_cells).squares
    for places, n_categories in zip(labels.categories, labels.sizes, strict=True):
        # For one-hot codes that sum is, over the vertices, the share of the cell that has another category.
        pairs, n_pairs = number_pairs(cells, n_cells, places[vertices], n_categories)
        squares += means_of(sum_by(cells, as_real(sizes[cells] - count_by(pairs, n_pairs)[pairs]), n_cells), sizes)
    return squares
