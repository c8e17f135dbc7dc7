"""The splits that a user names: at random, by scaffold, by group, in time, or as a column says."""

from typing import Literal, NamedTuple

import numpy as np
from jaxtyping import Bool, Int, Shaped

from .._base.arrays import factorize
from .._base.errors import InputError, check_type
from .._data.checks import error_in
from .._data.chemistry import smiles_attribute
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.legends import as_texts
from .._labels.labels import find_attribute
from .._readers.molecules import import_rdkit
from .._readers.tables.times import moments_of
from .holdout import Holdout, at_random, owners_of, shared_by_copies
from .repeats import Repeats

_TRAINING, _VALIDATION, _TEST = {"train", "training"}, {"val", "valid", "validation", "dev"}, {"test", "testing"}


class Split(NamedTuple):
    kind: Literal["random", "scaffold", "group", "time", "column"]
    column: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Split":
        """`group` and `time` alone mean the columns of those names."""
        check_type("the split", text, str, "random, scaffold, group:COLUMN, time:COLUMN or the name of a column")
        kind, _, column = text.partition(":")
        if text in ("random", "scaffold"):
            return cls(text)  # type: ignore[arg-type]
        if kind in ("group", "time", "column"):
            return cls(kind, column or kind)  # type: ignore[arg-type]
        return cls("column", text)

    def test_set(self, graphs: Graphs, per: Per) -> Bool[np.ndarray, " items"] | None:
        """The graphs or vertices that a column marks as the test set; None if the split is not of that kind."""
        if self.kind != "column":
            return None
        names, places = factorize(as_texts(_column(graphs, per, self.column or "")))
        marks = [name.lower() for name in names]
        if _TRAINING.isdisjoint(marks):
            return None
        if strays := [name for name in names if name and name.lower() not in _TRAINING | _VALIDATION | _TEST]:
            raise error_in(graphs, f"the split {self.column} has {strays[0]!r}, which is not train, valid or test")
        held = _TEST.intersection(marks) or _VALIDATION.intersection(marks)
        if not held:
            raise error_in(graphs, f"the split {self.column} marks nothing as test")
        return np.isin(marks, list(held))[places]

    def holdout(self, graphs: Graphs, per: Per, items: Int[np.ndarray, " n"], vary_within_graphs: bool) -> Holdout:
        """For the graphs or vertices to learn from. Beside a test set, they are left out at random."""
        if self.column:
            self._texts(graphs, per, items)  # None may be empty.
        if self.kind == "random" or self.test_set(graphs, per) is not None:
            return at_random(graphs, per, items, vary_within_graphs)
        if self.kind == "time":
            holdout = self._in_time(graphs, per, items)
        elif self.kind == "scaffold":
            owners, speaks_for = owners_of(graphs, per, items), "molecules with a scaffold that none of these has"
            weights = shared_by_copies(Repeats.of(graphs).kinds, owners)
            holdout = Holdout.of_groups(_scaffolds(graphs)[owners], weights, "scaffold", speaks_for)
        else:
            groups, noun = factorize(self._texts(graphs, per, items))[1], f"value of {self.column}"
            holdout = Holdout.of_groups(groups, np.ones(len(items)), noun, f"data with a new {noun}")
        if np.ptp(holdout.folds) == 0:
            cause = "over half are of the last time" if self.kind == "time" else "all are in one group"
            raise error_in(graphs, f"the split by {self.column or self.kind} leaves nothing out, as {cause}")
        return holdout

    def _in_time(self, graphs: Graphs, per: Per, items: np.ndarray) -> Holdout:
        try:
            moments = moments_of(self._texts(graphs, per, items).tolist())
        except InputError as error:
            raise error_in(graphs, f"in the split's column {self.column}, {error}") from None
        shares = np.searchsorted(np.sort(moments), moments) / len(moments)
        how = f"the last {np.sum(shares >= 0.5):,} by {self.column} predicted from what came before"
        return Holdout.of_periods(shares, np.ones(len(items)), how, "data that comes after these")

    def _texts(self, graphs: Graphs, per: Per, items: np.ndarray) -> Shaped[np.ndarray, " n"]:
        texts = as_texts(_column(graphs, per, self.column or ""))
        if (gaps := items[texts[items] == ""]).size:
            owner = graphs.graph_ids[owners_of(graphs, per, gaps)[0]]
            raise error_in(graphs, f"the split's column {self.column} is empty for graph {owner}")
        return texts[items]


def _column(graphs: Graphs, per: Per, wanted: str) -> Shaped[np.ndarray, " items"]:
    label = dict(
        zip(graphs.label_names + graphs.category_names, [*graphs.labels.T, *graphs.categories.T], strict=False)
    )
    try:
        name = find_attribute(wanted, {*graphs.graph_attributes, *graphs.attributes, *label}, "the split")
    except InputError as error:
        kinds = "a split is random, scaffold, group:COLUMN, time:COLUMN, or a column of train and test"
        raise error_in(graphs, f"{error}; {kinds}") from None
    if name in graphs.graph_attributes:
        return graphs.graph_attributes[name][graphs.graph_index if per == "vertex" else ...]
    values = graphs.attributes[name] if name in graphs.attributes else label[name]
    if per == "vertex":
        return values
    texts, of_graphs = as_texts(values), np.full(len(graphs), "", object)
    given = np.flatnonzero(texts != "")
    of_graphs[graphs.graph_index[given]] = texts[given]
    if (others := given[of_graphs[graphs.graph_index[given]] != texts[given]]).size:
        raise error_in(graphs, f"the split's column {name} differs within a graph", vertex=others[0])
    return of_graphs


def _scaffolds(graphs: Graphs) -> Int[np.ndarray, " G"]:
    """Numbers that agree among the molecules of one Bemis-Murcko scaffold. Those without a ring have the same."""
    name = smiles_attribute(graphs.graph_attributes)
    if name is None:
        raise error_in(graphs, "a split by scaffold needs molecules, from SMILES or SDF")
    chem = import_rdkit()
    from rdkit import rdBase
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    scaffolds = np.empty(len(graphs), object)
    with rdBase.BlockLogs():
        for g, text in enumerate(as_texts(graphs.graph_attributes[name])):
            molecule = chem.MolFromSmiles(text) if text else None
            if molecule is None:
                raise error_in(graphs, f"graph {graphs.graph_ids[g]} has no SMILES to take a scaffold from")
            scaffolds[g] = MurckoScaffoldSmiles(mol=molecule)
    return factorize(scaffolds)[1]
