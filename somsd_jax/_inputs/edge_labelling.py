"""From an edge's label to the shares in which it joins a vertex's sums."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from .._base.arrays import factorize
from .._base.team import processes
from .._data.checks import error_in
from .._data.columns import Columns
from .._data.graphs import Graphs, edge_columns
from .._data.notes import names_given
from .labelling import missing_names, places_in, spelled_as
from .labels import Labels, moments_around_gaps, vocabulary_of
from .notices import notify

MOST_KINDS = 64
"""Of one column of categories. Each costs a sum of its own."""


@dataclass(frozen=True)
class EdgeLabelling:
    """What was learned from the training edges: numbers are standardised, and categories one-hot.

    A gap and an unknown category have a share in no sum, so they are read as an edge without a label is.
    """

    label_names: tuple[str, ...]
    category_names: tuple[str, ...]
    centres: tuple[float, ...]
    scales: tuple[float, ...]
    vocabularies: tuple[tuple[str, ...], ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.label_names + self.category_names))

    @property
    def width(self) -> int:
        return len(self.centres) + sum(map(len, self.vocabularies))

    def apply(self, graphs: Graphs) -> np.ndarray:
        """(E, width) float32."""
        own = self._matched(graphs)
        shares = [np.nan_to_num((own.labels - self.centres) / self.scales)]
        for column, known, values in zip(self.category_names, self.vocabularies, own.categories.T, strict=True):
            names, places = factorize(values)
            found = places_in({name: k for k, name in enumerate(known)}, names, names_given(graphs).get(column))
            shares.append(found[places, None] == np.arange(len(known)))
            if others := [name for name, place in zip(names, found, strict=True) if name and place == len(known)]:
                cause = f"{len(others)} of the edges' values of {column}, such as {others[0]!r}, are rare or unseen"
                readers = np.unique(graphs.edges.parent[(found[places] == len(known)) & (values != "")])
                notify(graphs, f"{cause}, and are read as no label", len(readers))
        return np.hstack(shares, dtype=np.float32)

    def _matched(self, graphs: Graphs) -> Columns:
        own, wanted = spelled_as(edge_columns(graphs), tuple(self.names)), (self.label_names, self.category_names)
        missing = missing_names(own, *wanted) if own.names else self.names
        if missing and len(graphs.edges.child):
            ours, theirs, listed = ", ".join(self.names), ", ".join(own.names) or "none", ", ".join(missing)
            cause = f"the model reads the edge label {ours}, and these edges have {theirs}"
            if set(own.names) - (set(self.names) - set(missing)):
                raise error_in(graphs, f"{cause}; they lack {listed}, as columns are matched by name and kind")
            # No other column could be meant, so these are gaps, as where only some edges have a value.
            warnings.warn(str(error_in(graphs, f"{cause}; {listed} is taken as unknown")), stacklevel=3)
        return own.by_name(*wanted)


def learn_edge_labels(labels: Labels, graphs: Graphs, masses: np.ndarray | None) -> EdgeLabelling | None:
    """None where the edges have no label. `masses`, (V,), says how many times each vertex's edges count."""
    own = edge_columns(graphs)
    # The files of one process may lack what those of another have.
    own = own.by_name(*map(tuple, max(processes().gather(own[2:]), key=lambda names: sum(map(len, names)))))
    if not own.names or not processes().total(len(graphs.edges.child)):
        return None
    masses = np.ones(len(own.labels)) if masses is None else masses[graphs.edges.parent]
    moments = [moments_around_gaps(column, masses) for column in own.labels.T]
    centres, scales = tuple(mean for mean, _ in moments), tuple(spread or 1.0 for _, spread in moments)
    limits = replace(labels, max_categories=min(labels.max_categories, MOST_KINDS))
    known = (vocabulary_of(limits, *factorize(column), masses) for column in own.categories.T)
    vocabularies = tuple(tuple(filter(None, names)) for names in known)
    learned = EdgeLabelling(own.label_names, own.category_names, centres, scales, vocabularies)
    return learned if learned.width else None
