"""A trained model: one map, or a stack of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, get_args

import numpy as np

from .._base.display import shown_by
from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.machine import check_not_forked, note_use_of_jax
from .._data.graphs import Graphs
from .._inputs.labelling import Code, Labelling
from .._inputs.lattice import Lattice, places_of
from .._inputs.layout import Backend, Distance
from ..core import Packed, Som
from ..core._internal import (
    Context,
    Feed,
    Schema,
    Sent,
    SomWithDistance,
    Wiring,
    check_fits,
    encode_level,
    marked,
    n_groups,
    near_copies,
    plain,
    uses_kernel,
    winners_of,
    wiring_of,
)
from .record import Record, levels_in_state
from .shards import sharded_winners

_GIVE_LIKE = "give the model that it came from, as like=model"


class Encoding(NamedTuple):
    """Graphs on one level of a model.

    Attributes:
        winners: (V,) unit indices.
        packed: the graphs with the context that this level read, for the functions of `somsd_jax.core`.
        unsettled: the share of vertices whose winner changed in the last sweep of a single map; 0 for a stack.
    """

    winners: np.ndarray
    packed: Packed
    unsettled: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A trained map, with the levels under it if it is the top of a stack. `fit` and `load` make one.

    Attributes:
        som: the map, for the functions of `somsd_jax.core`.
        mu: its weights (μ1, μ2), and μ3 if it reads parents.
        settings: how it was trained, as JSON values.
    """

    som: Som
    mu: tuple[float, ...]
    settings: Mapping[str, Any]
    _record: Record

    def __post_init__(self) -> None:
        note_use_of_jax()
        object.__setattr__(self, "som", marked(self.som, self._wiring, len(self._record.below)))

    @classmethod
    def from_state(cls, state: Any, data: Any) -> "Model":
        """The model of one run of `core.train`, with its labels, its levels and their history.

        Under `vmap` the state holds many runs. Pick one with `jax.tree.map(lambda stacked: stacked[0], state)`.
        """
        levels: list[Model] = []
        for som, mu, settings, record in levels_in_state(state, data):
            levels.append(cls(som=som, mu=mu, settings=settings, _record=record._replace(below=tuple(levels))))
        return levels[-1]

    @classmethod
    def from_som(
        cls,
        som: Som,
        *,
        label_width: int | None = None,
        vocabularies: Sequence[Sequence[str]] = (),
        distance: Distance | None = None,
        like: "Model | None" = None,
    ) -> "Model":
        """A model from a map that the functions of `somsd_jax.core` trained, to evaluate, draw, save or export it.

        For a plain SOM-SD, `label_width` is the data's, and `vocabularies` and `distance` those of `core.pack`. For
        a map that went on from a `Model.som`, give that model as `like`: its labels, context and lower levels are kept.
        """
        check_fits(som, som.codebook.shape[-1])
        if like is not None:
            check_model(like)
            record = Record(like._wiring, below=like._record.below)
        elif isinstance(som, SomWithDistance):
            if distance is None:
                raise InputError("the map was trained with a distance of your own; give from_som the same distance=")
            record = Record(_plain_wiring(som, label_width, vocabularies))
        elif (wiring := wiring_of(som, _GIVE_LIKE)) is not None:
            if wiring.layouts[0].n_columns != som.codebook.shape[1]:
                raise InputError(f"the map reads the levels below it; {_GIVE_LIKE}")
            record = Record(replace(wiring, context=replace(wiring.context, levels=1)))
        else:
            record = Record(_plain_wiring(som, label_width, vocabularies))
        if distance is not None:
            record = record._replace(wiring=record.wiring.on(record.wiring.lattice, distance, record.wiring.backend))
        layout, weights = record.wiring.layouts[len(record.below)], np.asarray(som.weights)
        if (som.lattice, len(weights)) != (record.wiring.lattice, layout.n_columns):
            raise InputError(f"the map must have the model's lattice and its {layout.n_columns} columns")
        groups = [weights[layout.groups == group] for group in range(n_groups(layout))]
        if any(len(set(group)) > 1 for group in groups) or not np.isfinite([*weights, som.codebook.sum()]).all():
            raise InputError("a model needs a finite codebook, one weight for the label and one for the children")
        settings = {key: like.settings[key] for key in ("reverse", "names") if like and key in like.settings}
        return cls(som=som, mu=tuple(float(group[:1].sum()) for group in groups), settings=settings, _record=record)

    def __repr__(self) -> str:
        lattice = self.lattice
        kind = f"context {self.context.name}, {len(self.levels)} level(s)" if self.context else "SOM-SD"
        mu = ", ".join(f"{weight:.3g}" for weight in self.mu)
        grid = f"{lattice.width}x{lattice.height} {lattice.topology}" + " torus" * lattice.periodic
        return f"Model({kind}, {grid}, mu=({mu}))"

    def _repr_html_(self) -> str:
        return shown_by("model_html", self)

    @property
    def _wiring(self) -> Wiring:
        return self._record.wiring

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
        names = dict.fromkeys(name for row in self._record.rows for name in row)
        return {name: np.array([row.get(name) for row in self._record.rows], float) for name in names}

    @property
    def levels(self) -> tuple["Model", ...]:
        """The stack up to each level, as a model of its own. The last is this one."""
        return (*self._record.below, self)

    def level(self, index: int) -> "Model":
        """`levels[index]`, or an error that says which levels there are."""
        if not -len(self.levels) <= index < len(self.levels):
            known = f"levels 0 to {len(self._record.below)}" if self._record.below else "only level 0"
            raise InputError(f"there is no level {index}: the model has {known}")
        return self.levels[index]

    def with_strict(self, strict: bool = True) -> "Model":
        """The same model, which refuses neighbours beyond its slots where `strict`, and otherwise folds them."""
        return self._rewired(strict=bool(strict))

    def with_backend(self, backend: Backend) -> "Model":
        """The same model, which maps with this back end: "auto", "numba" or "jax". A file does not keep the choice."""
        check_choice("the back end", backend, get_args(Backend))
        return self._rewired(backend=backend)

    def encode(self, graphs: Graphs, *, shard: bool = False) -> np.ndarray:
        """(V,) the index of each vertex's winning unit; `lattice.coordinates` turns it into (x, y).

        With `shard`, the graphs are spread over this process's devices.
        """
        return encode_and_warn(self, graphs, shard)[-1].winners

    def encode_levels(self, graphs: Graphs, *, shard: bool = False) -> list[Encoding]:
        """Pass the graphs through all the levels, and return what each one read and chose."""
        if shard or not uses_kernel(self._wiring.search):
            check_not_forked()
        wiring, feed, encode = self._wiring, Feed(self._wiring, graphs), sharded_winners if shard else winners_of
        self._warn_of_its_past()
        below: list[Sent] = []
        encodings = []
        for level in self.levels:
            som, neighbours = plain(level.som), feed.neighbours if wiring.context.sweeps else ()
            winners, inputs, unsettled = encode_level(wiring, som, feed.level(wiring, below), neighbours, encode)
            below.append(Sent(som, winners))
            encodings.append(Encoding(winners, Packed(inputs), float(unsettled)))
        return encodings

    def _rewired(self, **changes: Any) -> "Model":
        wiring, levels = replace(self._wiring, **changes), list[Model]()
        for level in self.levels:
            levels.append(replace(level, _record=level._record._replace(wiring=wiring, below=tuple(levels))))
        return levels[-1]

    def _warn_of_its_past(self) -> None:
        if self._record.unfinished:
            warnings.warn(self._record.unfinished, stacklevel=3)
        older = [level for level in self.levels if not level._record.is_parted]
        if older and not uses_kernel(self._wiring.search) and any(near_copies(plain(old.som)).any() for old in older):
            warnings.warn(
                "this model is from an earlier release, and some of its units are equal but for rounding, so off the "
                "CPU kernel it may choose other winners than it was trained on; map it with the back end numba, or "
                "train it again",
                stacklevel=3,
            )


def record_of(model: Model) -> Record:
    check_model(model)
    return model._record


def spec_of(model: Model) -> Wiring:
    return record_of(model).wiring


def check_model(model: Model) -> None:
    check_type("the model", model, Model, "a Model")


def encode_and_warn(model: Model, graphs: Graphs, shard: bool = False) -> list[Encoding]:
    """For results that do not show `Encoding.unsettled` themselves."""
    encodings = model.encode_levels(graphs, shard=shard)
    if unsettled := encodings[-1].unsettled:
        sweeps = record_of(model).wiring.context.sweeps
        warnings.warn(f"{unsettled:.2%} of the vertices had not settled after {sweeps} sweeps", stacklevel=3)
    return encodings


def _plain_wiring(som: Som, label_width: int | None, vocabularies: Sequence[Sequence[str]]) -> Wiring:
    n_columns = som.codebook.shape[1]
    check_whole("label_width", label_width, 0, n_columns)
    labelling = Labelling(int(label_width or 0), codes=tuple(Code(tuple(known)) for known in vocabularies))
    width = len(labelling.columns)
    slots, rest = divmod(n_columns - width, places_of(som.lattice).shape[1])
    if rest or slots < 0:
        raise InputError(f"the map's {n_columns} columns are not labels of width {width} and child slots")
    return Schema(Context(levels=1, parent_slots=0), labelling, slots).on(som.lattice)
