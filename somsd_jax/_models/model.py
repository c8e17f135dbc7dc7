"""A trained model: one map, or a stack of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import core
from .._base.errors import InputError, check_type, check_whole
from .._base.team import Team
from .._data.graphs import Graphs
from .._inputs.labels import Code, Labelling
from .._inputs.lattice import Lattice
from ..core._contexts.context import Context
from ..core._steps.som import check_fits
from .wiring import Encoding, Inputs, Wiring

Row = Mapping[str, float | None]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A trained map, with the levels under it if it is the top of a stack. `fit`, `load` and `from_som` make one.

    Attributes:
        som: the map, for the functions of `somsd_jax.core`.
        mu: its weights (μ1, μ2), and μ3 if it reads parents.
        settings: how it was trained, as JSON values.
    """

    som: core.Som
    mu: tuple[float, ...]
    settings: Mapping[str, Any]
    _wiring: Wiring
    _rows: tuple[Row, ...] = ()
    _below: tuple["Model", ...] = ()

    @classmethod
    def from_som(cls, som: core.Som, *, label_width: int, vocabularies: Sequence[Sequence[str]] = ()) -> "Model":
        """A plain SOM-SD from a map trained with `somsd_jax.core`, to evaluate, draw, save or export it.

        `label_width` is the data's, and `vocabularies` those of `core.pack`.
        """
        check_fits(som, som.codebook.shape[-1])
        weights = np.asarray(som.weights)
        check_whole("label_width", label_width, 0, len(weights))
        labelling = Labelling(int(label_width), codes=tuple(Code(tuple(known)) for known in vocabularies))
        label_width = len(labelling.columns)
        slots, odd = divmod(len(weights) - label_width, 2)
        if odd or slots < 0:
            raise InputError(f"the map's {len(weights)} columns are not labels of width {label_width} and child slots")
        groups = np.split(weights, [label_width])
        if any(len(set(group)) > 1 for group in groups) or not np.isfinite(som.codebook).all():
            raise InputError("a model needs a finite codebook, one weight for the label and one for the children")
        wiring = Wiring(som.lattice, Context(levels=1, parent_slots=0), labelling, slots)
        return cls(som=som, mu=tuple(float(group[:1].sum()) for group in groups), settings={}, _wiring=wiring)

    def __repr__(self) -> str:
        lattice = self.lattice
        kind = f"context {self.context.name}, {len(self.levels)} level(s)" if self.context else "SOM-SD"
        mu = ", ".join(f"{weight:.3g}" for weight in self.mu)
        return f"Model({kind}, {lattice.width}x{lattice.height} {lattice.topology}, mu=({mu}))"

    def _repr_html_(self) -> str:
        from ..plots._notebook import model_html

        return model_html(self)

    @property
    def lattice(self) -> Lattice:
        return self.som.lattice

    @property
    def codebook(self) -> np.ndarray:
        """(N, K) the units' vectors: the label, any fixed context, then (x, y) for each child slot."""
        return np.asarray(self.som.codebook)

    @property
    def label_width(self) -> int:
        """The papers' p: the codebook's columns for numbers, then for any vectors, then the one-hot ones."""
        return self._wiring.label_width

    @property
    def label_columns(self) -> tuple[str, ...]:
        """(p,) a name for each of those columns."""
        return self._wiring.labelling.columns

    @property
    def vocabularies(self) -> tuple[tuple[str, ...], ...]:
        """For each one-hot column of categories, those with an entry of their own. "Other" follows them."""
        return self._wiring.labelling.vocabularies

    @property
    def n_slots(self) -> int:
        """The child slots, o."""
        return self._wiring.slots

    @property
    def context(self) -> Context | None:
        """The contextual model that was trained, with its sizes filled in; None for plain SOM-SD."""
        return None if self._wiring.is_plain else self._wiring.context

    @property
    def history(self) -> dict[str, np.ndarray]:
        """For each recorded quantity, its value in every epoch of this level; NaN where there is none."""
        names = dict.fromkeys(name for row in self._rows for name in row)
        return {name: np.array([row.get(name) for row in self._rows], float) for name in names}

    @property
    def levels(self) -> tuple["Model", ...]:
        """The stack up to each level, as a model of its own. The last is this one."""
        return (*self._below, self)

    def level(self, index: int) -> "Model":
        """`levels[index]`, or an error that says which levels there are."""
        if not -len(self.levels) <= index < len(self.levels):
            known = f"levels 0 to {len(self._below)}" if self._below else "only level 0"
            raise InputError(f"there is no level {index}: the model has {known}")
        return self.levels[index]

    def with_strict(self, strict: bool = True) -> "Model":
        """The same model, which refuses neighbours beyond its slots where `strict`, and otherwise folds them."""
        wiring, levels = replace(self._wiring, strict=bool(strict)), list[Model]()
        for level in self.levels:
            levels.append(replace(level, _wiring=wiring, _below=tuple(levels)))
        return levels[-1]

    def encode(self, graphs: Graphs, *, shard: bool = False) -> np.ndarray:
        """(V,) the index of each vertex's winning unit; `lattice.coordinates` turns it into (x, y).

        With `shard`, the graphs are spread over this process's devices.
        """
        return self._encode_levels_and_warn(graphs, shard)[-1].winners

    def encode_levels(self, graphs: Graphs, *, shard: bool = False) -> list[Encoding]:
        """Pass the graphs through all the levels, and return what each one read and chose."""
        inputs = Inputs(self._wiring, graphs, Team(shard))
        encodings: list[Encoding] = []
        for level in self.levels:
            encodings.append(inputs.encode(level.som, [encoding.winners for encoding in encodings]))
        return encodings

    def _encode_levels_and_warn(self, graphs: Graphs, shard: bool = False) -> list[Encoding]:
        """For results that do not show `Encoding.unsettled` themselves."""
        encodings = self.encode_levels(graphs, shard=shard)
        if unsettled := encodings[-1].unsettled:
            warnings.warn(
                f"{unsettled:.2%} of the vertices had not settled after {self._wiring.context.sweeps} sweeps",
                stacklevel=3,
            )
        return encodings


def check_model(model: Model) -> None:
    check_type("the model", model, Model, "a Model")
