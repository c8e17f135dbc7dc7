"""A single map that reads its own winners: encoding is an iteration, which need not settle."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from ..._base.tracing import as_real, in_namespace, namespace, repeat_while
from ..._inputs.packing import Inputs, with_frozen
from .._steps.backend import uses_kernel
from .._steps.som import Som
from .frozen import Neighbours, Sent, frozen_columns
from .wiring import Wiring

Encoder = Callable[[Som, Inputs], Any]
"""Gives the winners of the vertices."""


class Encoded(NamedTuple):
    """Graphs on one level: the winners, the inputs that they were chosen for, and the share that still moved."""

    winners: Any
    inputs: Inputs
    unsettled: Any


def encode_level(
    wiring: Wiring, som: Som, inputs: Inputs, neighbours: Sequence[Neighbours], encode: Encoder
) -> Encoded:
    """One search for a level of a stack, and up to `sweeps` for a single map."""
    if not wiring.context.sweeps:
        return Encoded(encode(som, inputs), inputs, 0.0)
    layout, is_damped = inputs.layout, _is_damped(wiring)
    # The table stays where it is searched: on the host for the kernel, which compiles nothing, or on its device.
    next_features = _next_features if uses_kernel(wiring.search) else _next_features_on_device

    def sweep(state: tuple[Any, Encoded]) -> tuple[Any, Encoded]:
        done, before = state
        features = next_features(wiring, before.inputs, neighbours, Sent(som, before.winners), done > 1)
        read = before.inputs.with_table(features=jax.device_put(features))
        winners = encode(som, read)
        return done + 1, Encoded(winners, read, as_real(winners != before.winners).mean())

    def goes_on(state: tuple[Any, Encoded]) -> Any:
        # A damped sweep may still move after a quiet one, and a graph must map the same in any company.
        return (state[0] < wiring.context.sweeps) & ((state[1].unsettled > 0) | is_damped)

    # The first sweep has no earlier one to read, so it gives those columns no weight.
    is_seen = np.ones(layout.n_columns, np.float32)
    is_seen[layout.label_width : layout.first_slot] = 0
    blind = som._replace(weights=in_namespace(som.weights) * is_seen)
    return repeat_while(goes_on, sweep, (1, Encoded(encode(blind, inputs), inputs, np.float32(1))))[1]


def _next_features(wiring: Wiring, inputs: Inputs, neighbours: Sequence[Neighbours], sent: Sent, has_past: Any) -> Any:
    """The table's features for the sweep after the one that found these winners."""
    read = with_frozen(inputs, frozen_columns(wiring, neighbours, 0, [sent]))
    if not _is_damped(wiring):
        return read.table.features
    old, new = in_namespace((inputs.table.features, read.table.features))
    return namespace(new).where(has_past, (old + new) / 2, new)


_next_features_on_device = jax.jit(_next_features, static_argnames="wiring")


def _is_damped(wiring: Wiring) -> bool:
    return any(block.damped for block in wiring.frozen)
