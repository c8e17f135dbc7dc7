"""What a model keeps of each level besides its map, and the levels of a finished scan."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import jax
import numpy as np

from .._base.errors import InputError, check_type
from .._base.tracing import is_traced
from ..core import Som
from ..core._internal import Data, State, Wiring, describe_key, history_row, mu_as_written

Row = Mapping[str, float | None]


class Record(NamedTuple):
    """The internal side of a `Model`.

    Attributes:
        wiring: of the whole stack.
        rows: the history, a row for each epoch.
        below: the models of the lower levels.
        held: (N, C) the units' classes under supervised training, for a run to go on from.
        is_parted: False if it was trained before format version 3, which keeps idle units apart.
        unfinished: for a model that was loaded from an unfinished run, the warning.
    """

    wiring: Wiring
    rows: tuple[Row, ...] = ()
    below: tuple[Any, ...] = ()
    held: np.ndarray | None = None
    is_parted: bool = True
    unfinished: str | None = None


def levels_in_state(state: State, data: Data) -> Iterator[tuple[Som, tuple[float, ...], dict[str, Any], Record]]:
    """The map, μ, the settings and the record of each level that has begun."""
    check_type("the state", state, State, "one from core.train or from a Trainer")
    check_type("the data", data, Data, "the result of core.prepare")
    if is_traced(state, data) or state.step.ndim:
        raise InputError("a model is made outside jit, from one run; pick it with jax.tree.map(lambda a: a[0], state)")
    wiring, step, epochs = state.method.wiring, int(state.step), len(state.epochs.number)
    if data.schema.on(wiring.lattice, wiring.distance, wiring.backend) != wiring or not step:
        raise InputError("the state was not trained on this data" if step else "the state has not been trained yet")
    wiring = replace(
        wiring, labelling=data.schema.labelling
    )  # A compiled run holds the means of the first data it saw.
    settings = {"data": np.asarray(data.digest).tobytes().hex(), "seed": describe_key(state.key)}
    settings |= json.loads(data.settings) | json.loads(state.settings)
    history = jax.device_get(state.history)
    for number, own in enumerate(state.levels[: -(-step // epochs)]):
        if not np.isfinite(own.som.codebook).all():
            raise InputError(
                f"the codebook of level {number} is not finite; check mu, the schedules and your own parts"
            )
        steps = range(number * epochs, min((number + 1) * epochs, step))
        infos = (_info(history, state.measures, len(own.mu), at) for at in steps)
        rows = tuple(history_row(epoch, info, settings["mu"]) for epoch, info in enumerate(infos))
        held = None if own.teacher is None else np.asarray(own.teacher.held)
        yield own.som, mu_as_written(own.mu, settings["mu"]), settings, Record(wiring, rows, held=held)


def _info(history: Mapping[str, np.ndarray], measures: Sequence[str], n_weights: int, step: int) -> dict[str, Any]:
    """One epoch's numbers, in the order of `fit`'s history."""
    found = {name: values[step] for name, values in history.items()}
    found["mu"] = [found[f"mu{k + 1}"] for k in range(n_weights)]
    names = "radius", "rate", "mu", "unsettled_at_start", "label_error", "balance", *measures
    return {name: found[name] for name in names if name in found}
