"""Contextual SOM-SD, as the contextual paper states it: a stack of maps, of which each reads the one below.

    level 0   x_v = [l_v, y_ch1[v], …, y_cho[v]]                         plain SOM-SD
    level i   x_v = [l_v, y′_pa1[v], …, y′_paq[v], y_ch1[v], …, y_cho[v]]   y′ is a place on level i − 1

A level is trained as any SOM-SD, and then held still. So to the level above, the parents' places are just more of
the label: they are *frozen*, while the children's are *live*. So they stand before the children here,
where the paper has them last. Every other context freezes other messages, and a single map freezes its own last sweep.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Float, Int

from .._base.tracing import AnyArray, in_namespace, is_traced, namespace, repeat_while
from .._inputs.merging import merged
from .._inputs.packing import Inputs, mean_over_vertices, repacked, with_frozen
from ._contexts.neighbours import Neighbours, Sent, frozen_columns, frozen_runs
from ._contexts.spec import Spec
from ._map import Som
from ._packed import Packed, blank_inputs, first_inputs
from ._steps import Encoder, uses_kernel, winners_of


class Encoded(NamedTuple):
    """Graphs on one level: the winners, the inputs that they were chosen for, and the share that still moved."""

    winners: Int[AnyArray, " V"]
    inputs: Inputs
    unsettled: Float[AnyArray, ""]


def inputs_above(below: Sequence[Sent], spec: Spec, data: Packed, blank: Inputs | None = None) -> Inputs:
    """x_v for the level above these finished ones. A scan has that level's `blank_inputs` at hand."""
    level = len(below)
    if level == 0:
        return first_inputs(spec, data)
    if is_traced(below, data):
        # A table keeps its size under `jit`. The host makes a new one, which is smaller.
        frozen = frozen_columns(spec, data.neighbours, level, below)
        return merged(with_frozen(blank or blank_inputs(spec, data, level), frozen))
    return repacked(data.inputs, frozen_runs(spec, data.neighbours, level, below), spec.layouts[level], spec.search)


def encode_stack(maps: Sequence[Som], spec: Spec, data: Packed, encode: Encoder = winners_of) -> list[Encoded]:
    """Pass the graphs up through the levels."""
    below: list[Sent] = []
    levels = []
    for som in maps:
        levels.append(encode_level(som, inputs_above(below, spec, data), spec, data, encode))
        below.append(Sent(som, levels[-1].winners))
    return levels


def encode_level(som: Som, inputs: Inputs, spec: Spec, data: Packed, encode: Encoder = winners_of) -> Encoded:
    """One search for a level of a stack. A single map sweeps until no winner moves, or `sweeps` times."""
    if not spec.context.sweeps:
        return Encoded(encode(som, inputs), inputs, 0.0)
    # The table stays where it is searched: on the host for the kernel, which compiles nothing, or on its device.
    next_features = _next_features if uses_kernel(spec.search) else _next_features_on_device

    def sweep(state: tuple[int, Encoded]) -> tuple[int, Encoded]:
        done, before = state
        features = next_features(spec, before.inputs, data.neighbours, Sent(som, before.winners), done > 1)
        read = before.inputs.with_table(features=jax.device_put(features))
        winners = encode(som, read)
        return done + 1, Encoded(winners, read, mean_over_vertices(winners != before.winners, inputs))

    def goes_on(state: tuple[int, Encoded]) -> bool:
        done, last = state
        # A damped sweep may still move after a quiet one, and a graph must map the same in any company.
        return (done < spec.context.sweeps) & ((last.unsettled > 0) | spec.is_damped)  # type: ignore[operator]

    # The first sweep has no earlier one to read, so it gives those columns no weight.
    is_seen = np.ones(inputs.layout.n_columns, np.float32)
    is_seen[inputs.layout.label_width : inputs.layout.first_slot] = 0
    blind = som._replace(weights=in_namespace(som.weights) * is_seen)
    return repeat_while(goes_on, sweep, (1, Encoded(encode(blind, inputs), inputs, np.float32(1))))[1]


def _next_features(
    spec: Spec, inputs: Inputs, neighbours: Sequence[Neighbours], sent: Sent, has_past: bool
) -> Float[AnyArray, "D F"]:
    """The table's features for the sweep after the one that found these winners."""
    read = with_frozen(inputs, frozen_columns(spec, neighbours, 0, [sent]))
    if not spec.is_damped:
        return read.table.features
    old, new = in_namespace((inputs.table.features, read.table.features))
    return namespace(new).where(has_past, (old + new) / 2, new)


_next_features_on_device = jax.jit(_next_features, static_argnames="spec")
