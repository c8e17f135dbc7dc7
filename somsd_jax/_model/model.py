"""A trained model: one map, or a stack of them."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, get_args

import jax
import numpy as np
from jaxtyping import ArrayLike

from .._base.display import shown_by
from .._base.errors import InputError, check_choice, check_type, check_whole
from .._base.machine import check_not_forked, note_use_of_jax
from .._base.tracing import is_traced
from .._data.graphs import Graphs
from .._inputs.lattice import Lattice, MatrixLattice, places_of
from .._inputs.table import Backend, Distance
from ..core import Packed, Som
from ..core._internal import (
    Context,
    SomWithDistance,
    Spec,
    State,
    check_fits,
    check_read_alike,
    describe_key,
    describe_parts,
    encode_stack,
    in_precision,
    mu_as_written,
    n_groups,
    near_copies,
    plain_spec,
    prepare_to_encode,
    uses_kernel,
    winners_of,
)
from .sharding import sharded_winners

Row = Mapping[str, float | None]

_COLUMNS = "radius", "rate", "mu", "unsettled_at_start", "label_error", "balance"
"""Of a history, in their order. Measures follow them."""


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
    _spec: Spec
    """That of the whole stack."""
    _below: tuple["Model", ...] = ()
    _rows: tuple[Row, ...] = ()
    """The history."""
    _memory: tuple[np.ndarray, ...] = ()
    """The arrays that the rule kept, for a run to go on from."""
    _is_parted: bool = True
    """False if it was trained before format version 3, which keeps idle units apart."""
    _unfinished: str | None = None
    """For a model that was loaded from an unfinished run, the warning."""

    def __post_init__(self) -> None:
        note_use_of_jax()

    @classmethod
    def from_state(cls, state: State, data: Packed, history: Mapping[str, ArrayLike] | None = None) -> "Model":
        """The model of one run of `core.train`, with its labels and its levels; and with its history, if that is given.

        Under `vmap` both hold many runs. Pick one with `jax.tree.map(lambda stacked: stacked[0], (state, history))`.
        """
        _check_one_run(state, data)
        # A compiled run holds the means of the first data that it saw.
        spec, epochs = replace(state.spec, labelling=data.spec.labelling), state.n_steps // len(state.maps)
        settings = {"data": np.asarray(data.digest).tobytes().hex(), "seed": describe_key(state.key)}
        settings |= json.loads(data.reading) | {"epochs": epochs}
        by_step = {name: np.ravel(values) for name, values in (history or {}).items()}
        for name, values in (history or {}).items():
            if np.ndim(values) != 2 or np.size(values) < state.step:
                raise InputError(
                    f"the history of {name} must be this one run's, (levels, epochs); got {np.shape(values)}"
                )
        levels: tuple[Model, ...] = ()
        for number, som in enumerate(state.maps[: -(-int(state.step) // epochs)]):
            if not np.isfinite(som.codebook).all():
                raise InputError(
                    f"the codebook of level {number} is not finite; check mu, the schedules and your own parts, "
                    "and that a stack's data never changed"
                )
            mu = mu_as_written(state.mu[number])
            rows = _rows_at(by_step, range(number * epochs, min((number + 1) * epochs, int(state.step))), len(mu))
            levels += (cls(som=Som(*som), mu=mu, settings=settings, _spec=spec, _below=levels, _rows=rows),)
        return levels[-1]

    @classmethod
    def from_som(
        cls,
        som: Som,
        *,
        like: "Model | Packed | None" = None,
        label_width: int | None = None,
        vocabularies: Sequence[Sequence[str]] = (),
        distance: Distance | None = None,
    ) -> "Model":
        """A model from a map that the functions of `somsd_jax.core` trained, to evaluate, draw, save or export it.

        A map does not say how it reads graphs, so give as `like` the data that it was trained on, or the model that it
        went on from. Or, for plain SOM-SD on unscaled numbers, give the data's `label_width`, with any `vocabularies`
        and `distance` of `core.pack`.
        """
        check_fits(som, som.codebook.shape[-1])
        check_type("like", like, Model | Packed | None, "a Model, or the result of core.prepare or core.pack")
        below: tuple[Model, ...] = ()
        if isinstance(like, Model):
            spec, below, reading = like._spec, like._below, like.settings
        elif like is not None:
            spec, reading = like.spec.up_to(1).on(som.lattice), json.loads(like.reading)
        else:
            spec, reading = _plain_spec(som, label_width, vocabularies), {}
        spec = spec.on(spec.lattice, distance, spec.backend)
        if isinstance(som, SomWithDistance) and spec.distance is None:
            raise InputError("the map was trained with a distance of your own; give from_som the same distance=")
        layout, weights = spec.layouts[len(below)], np.asarray(som.weights)
        if (som.lattice, len(weights)) != (spec.lattice, layout.n_columns):
            raise InputError(f"the map must have the model's lattice and its {layout.n_columns} columns")
        groups = [weights[layout.groups == group] for group in range(n_groups(layout))]
        if any(len(set(group)) > 1 for group in groups) or not np.isfinite([*weights, som.codebook.sum()]).all():
            raise InputError("a model needs a finite codebook, one weight for the label and one for the children")
        mu = tuple(float(group[:1].sum()) for group in groups)
        settings = {key: reading[key] for key in ("reverse", "names") if key in reading}
        return cls(som=in_precision(som, np.float32), mu=mu, settings=settings, _spec=spec, _below=below)

    def __repr__(self) -> str:
        lattice = self.lattice
        kind = f"context {self.context.name}, {len(self.levels)} level(s)" if self.context else "SOM-SD"
        mu = ", ".join(f"{weight:.3g}" for weight in self.mu)
        grid = f"{lattice.width}x{lattice.height} {lattice.topology}{' torus' if lattice.periodic else ''}"
        if isinstance(lattice, MatrixLattice):
            grid = f"{lattice.n_units} units"
        return f"Model({kind}, {grid}, mu=({mu}))"

    def _repr_html_(self) -> str:
        return shown_by("model_html", self)

    @property
    def lattice(self) -> Lattice:
        """The grid of units, which all the levels share."""
        return self.som.lattice

    @property
    def codebook(self) -> np.ndarray:
        """(N, K) the units' vectors: the label, any fixed context, then (x, y) for each child slot."""
        return np.asarray(self.som.codebook)

    @property
    def label_width(self) -> int:
        """The papers' p: the codebook's columns for numbers, then for any vectors, then the one-hot ones."""
        return self._spec.label_width

    @property
    def label_columns(self) -> tuple[str, ...]:
        """(p,) a name for each of those columns."""
        return self._spec.labelling.columns

    @property
    def vocabularies(self) -> tuple[tuple[str, ...], ...]:
        """For each one-hot column of categories, those with an entry of their own. "Other" follows them."""
        return self._spec.labelling.vocabularies

    @property
    def n_slots(self) -> int:
        """The child slots, o."""
        return self._spec.slots

    @property
    def context(self) -> Context | None:
        """The contextual model that was trained, with its sizes filled in; None for plain SOM-SD."""
        return None if self._spec.is_plain else self._spec.context

    @property
    def history(self) -> dict[str, np.ndarray]:
        """For each recorded quantity, its value in every epoch of this level; NaN where there is none.

        "label_error" is the mean over the vertices of the squared distance from a label to its winner's.
        """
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
        return on_every_level(self, _spec=replace(self._spec, strict=bool(strict)))

    def with_backend(self, backend: Backend) -> "Model":
        """The same model, which maps with this back end: "auto", "numba" or "jax". A file does not keep the choice."""
        check_choice("the back end", backend, get_args(Backend))
        return on_every_level(self, _spec=replace(self._spec, backend=backend))

    def encode(self, graphs: Graphs, *, shard: bool = False) -> np.ndarray:
        """(V,) the index of each vertex's winning unit; `lattice.coordinates` turns it into (x, y).

        With `shard`, the graphs are spread over this process's devices.
        """
        return encode_and_warn(self, graphs, shard)[-1].winners

    def encode_levels(self, graphs: Graphs, *, shard: bool = False) -> list[Encoding]:
        """Pass the graphs through all the levels, and return what each one read and chose."""
        encodings = self._encodings(graphs, shard)
        return [found._replace(packed=jax.device_put(found.packed)) for found in encodings]

    def _encodings(self, graphs: Graphs, shard: bool) -> list[Encoding]:
        """On a CPU, their tables stay NumPy's."""
        if shard or not uses_kernel(self._spec.search):
            check_not_forked()
        data = prepare_to_encode(self._own_spec, graphs)
        self._warn_of_its_past()
        maps, encode = [level.som for level in self.levels], sharded_winners if shard else winners_of
        return [
            Encoding(winners, replace(data, inputs=inputs, neighbours=()), float(unsettled))
            for winners, inputs, unsettled in encode_stack(maps, data.spec, data, encode)
        ]

    @cached_property
    def _own_spec(self) -> Spec:
        return self._spec.up_to(len(self.levels))

    def _warn_of_its_past(self) -> None:
        if self._unfinished:
            warnings.warn(self._unfinished, stacklevel=3)
        older = [level for level in self.levels if not level._is_parted]
        if older and not uses_kernel(self._spec.search) and any(near_copies(old.som).any() for old in older):
            warnings.warn(
                "this model is from an earlier release, and some of its units are equal but for rounding, so off the "
                "CPU kernel it may choose other winners than it was trained on; map it with the back end numba, or "
                "train it again",
                stacklevel=3,
            )


def spec_of(model: Model) -> Spec:
    check_model(model)
    return model._spec


def rows_of(model: Model) -> tuple[Row, ...]:
    """Its history, as a file and a table have it."""
    return model._rows


def on_every_level(model: Model, **changes: Any) -> Model:
    levels: tuple[Model, ...] = ()
    for level in model.levels:
        levels += (replace(level, _below=levels, **changes),)
    return levels[-1]


def check_model(model: Model) -> None:
    check_type("the model", model, Model, "a Model")


def encode_and_warn(model: Model, graphs: Graphs, shard: bool = False) -> list[Encoding]:
    """For results that do not show `Encoding.unsettled` themselves."""
    encodings = model._encodings(graphs, shard)
    if unsettled := encodings[-1].unsettled:
        sweeps = model._spec.context.sweeps
        warnings.warn(f"{unsettled:.2%} of the vertices had not settled after {sweeps} sweeps", stacklevel=3)
    return encodings


def history_row(number: int, info: Mapping[str, Any], described_mu: Any = None) -> Row:
    """An epoch's numbers as a model keeps them."""
    row: dict[str, float | None] = {"epoch": number + 1}
    for name in [*(name for name in _COLUMNS if name in info), *(name for name in info if name not in _COLUMNS)]:
        if name == "mu":
            row |= {f"mu{k}": weight for k, weight in enumerate(mu_as_written(info[name], described_mu), 1)}
        else:
            row[name] = None if name == "balance" and np.isnan(info[name]) else float(info[name])
    return row


def _rows_at(by_step: Mapping[str, np.ndarray], steps: range, n_weights: int) -> tuple[Row, ...]:
    rows = []
    for epoch, step in enumerate(steps if by_step else ()):
        info = {name: values[step] for name, values in by_step.items()}
        weights = [info.pop(name) for name in ("mu1", "mu2", "mu3") if name in info]
        rows.append(history_row(epoch, info | {"mu": weights[:n_weights]}))
    return tuple(rows)


def _check_one_run(state: State, data: Packed) -> None:
    check_type("the state", state, State, "one from core.train or from a Trainer")
    check_read_alike(state.spec, data)
    if is_traced(state, data) or state.step.ndim:
        raise InputError("a model is made outside jit, from one run; pick it with jax.tree.map(lambda a: a[0], state)")
    if not state.step:
        raise InputError("the state has not been trained yet")
    try:
        describe_parts(state.spec)
    except (jax.errors.UnexpectedTracerError, jax.errors.JAXTypeError):
        raise InputError(
            "a distance or a message of this run holds a traced number; train again with its value"
        ) from None


def _plain_spec(som: Som, label_width: int | None, vocabularies: Sequence[Sequence[str]]) -> Spec:
    n_columns = som.codebook.shape[1]
    check_whole("label_width, unless like is given,", label_width, 0, n_columns)
    spec = plain_spec(int(label_width or 0), vocabularies, 0)
    slots, rest = divmod(n_columns - spec.label_width, places_of(som.lattice).shape[1])
    if rest or slots < 0:
        raise InputError(f"the map's {n_columns} columns are not labels of width {spec.label_width} and child slots")
    return replace(spec, slots=slots).on(som.lattice)
