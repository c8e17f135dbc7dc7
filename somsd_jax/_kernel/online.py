"""The online epoch of `core._steps.online`.

XLA's loop touches every column of every unit at each step. Here a step touches only the columns that its input
fills, and updates only the rows of the map that it can move. To that end, one-hot columns and slots are counted
from their empty value and stored as m = scale·u, with a scale for each unit: pulling all of them towards 0 is then
one product.
"""

from typing import Any, NamedTuple

import numpy as np

from .._inputs.lattice import Lattice, squared_column_step
from .._inputs.table import Links, Table
from .compiling import entry, inner, use_wide_vectors
from .slots import places_from_empty, read_slots

_VECTOR = 32
"""Loops run over whole multiples of this, from aligned addresses, so that no part of one is scalar."""
_LEAST_NEIGHBOUR = 1e-10
"""Where the Gaussian ends: a move by this share of a difference is far below float32's rounding of it."""
_LEAST_KEPT = np.float32(1e-8)
"""A unit keeps this share of its vector even at a rate of 1, so that its scale stays above 0."""
_ONE = np.float32(1)


class _Block(NamedTuple):
    """Some columns of the map, each a row over the units. The features use only the first two fields."""

    columns: np.ndarray
    weights: np.ndarray
    scale: np.ndarray
    push: np.ndarray
    norms: np.ndarray
    """For slots, row j is ‖uΛ‖² from the jth pair of columns on. For one-hot columns, they are ‖uΛ‖² and ‖u‖²."""


def run(
    lattice: Lattice, is_bubble: bool, codebook: Any, weights: Any, table: Table, rows: Any, links: Links, steps: Any
) -> tuple[np.ndarray, ...]:
    layout, codebook = table.layout, codebook.copy()
    n, size = lattice.n_units, (max(lattice.n_units, 2 * lattice.height + 2) // _VECTOR + 2) * _VECTOR

    def aligned(count: int, dtype: type = np.float32) -> np.ndarray:
        memory: np.ndarray = np.zeros(count * size + _VECTOR, dtype)
        return memory[-memory.ctypes.data % 64 // memory.itemsize :][: count * size].reshape(count, size)

    # The distance to a category is ‖m‖² − 2m + 1, which cancels, so those columns are float64.
    parts: list[Any] = [(layout.feature_columns, 0, 0, np.float32), (layout.one_hot, 0, 2, np.float64)]
    parts.append((slice(layout.first_slot, None), -1, layout.live_width // 2 + 1, np.float32))
    blocks = []
    for part, empty, n_norms, dtype in parts:
        columns, (scale, push) = aligned(len(weights[part]), dtype), aligned(2, dtype)
        columns[:, :n], scale[:] = codebook.T[part] - empty, 1
        blocks.append(_Block(columns, weights[part].astype(dtype), scale, push, aligned(n_norms, dtype)))
    grid = lattice.width, lattice.height, squared_column_step(lattice), int(lattice.periodic), int(is_bubble)
    inputs = table.features, table.categories, rows, links, places_from_empty(lattice), layout.n_numbers
    winners = np.zeros(len(rows), np.int32)
    error = _present_all(*blocks, grid, inputs, steps, aligned(5), winners)
    for (part, empty, *_), block in zip(parts, blocks, strict=True):
        codebook.T[part] = (block.columns * block.scale)[:, :n] + empty
    return codebook, winners, np.array(error / len(rows), np.float32)


@entry
def _present_all(
    dense: _Block, one_hot: _Block, slots: _Block, grid: Any, inputs: Any, steps: Any, work: Any, winners: Any
) -> float:
    use_wide_vectors()
    (features, categories, rows, links, places, n_numbers), (order, rates, radii) = inputs, steps
    distances, pull, n_units = work[0], work[1], grid[0] * grid[1]
    slot_values = np.zeros(len(slots.columns), np.float32)
    error, least_slot_scale, least_one_hot_scale = 0.0, 0.0, 0.0
    for t in range(len(order)):
        # The scales are multiplied in before this step could make a norm overflow.
        kept: Any = max(abs(1.0 - rates[t]), _LEAST_KEPT)
        least_slot_scale, least_one_hot_scale = kept * least_slot_scale, kept * least_one_hot_scale
        if least_slot_scale < 1e-11:
            _rescale_slots(slots)
            least_slot_scale = kept
        if least_one_hot_scale < 1e-120:
            _rescale_one_hot(one_hot)
            least_one_hot_scale = kept

        x, entries = features[rows[order[t]]], categories[rows[order[t]]]
        context = slot_values[: places.shape[1] * read_slots(links, order[t], winners, places, slot_values)]
        _measure(dense, one_hot, slots, x, entries, context, distances)
        winner = winners[order[t]] = _first_minimum(distances[:n_units])

        scale = one_hot.scale[winner]
        missed = scale * scale * one_hot.norms[1, winner]
        for place in entries:
            missed += 1 - 2 * scale * one_hot.columns[place, winner]
        for k in range(n_numbers):
            missed += (x[k] - dense.columns[k, winner]) * (x[k] - dense.columns[k, winner])
        error += abs(missed)

        start, stop = _neighbourhood(grid, winner, rates[t], radii[t], work[2:], pull)
        _update(dense, one_hot, slots, x, entries, context, pull[start:stop], start)
    return error


@inner
def _measure(dense: _Block, one_hot: _Block, slots: _Block, x: Any, entries: Any, context: Any, distances: Any) -> None:
    use_wide_vectors()
    units, scale, tail = range(len(distances)), slots.scale, slots.norms[len(context) // 2]
    for i in units:
        distances[i] = scale[i] * scale[i] * tail[i]
    for k in range(0, len(context), 2):
        u, v, at_u, at_v = slots.columns[k], slots.columns[k + 1], context[k], context[k + 1]
        by_u, by_v = slots.weights[k], slots.weights[k + 1]
        for i in units:
            gap_u, gap_v = by_u * (at_u - scale[i] * u[i]), by_v * (at_v - scale[i] * v[i])
            distances[i] += gap_u * gap_u + gap_v * gap_v
    for k in range(0, len(x), 2):
        # Two columns a pass halve the traffic; an odd last one is paired with itself, at no weight.
        j = min(k + 1, len(x) - 1)
        u, v, at_u, at_v = dense.columns[k], dense.columns[j], x[k], x[j]
        by_u, by_v = dense.weights[k], dense.weights[j] * np.float32(j - k)
        for i in units:
            gap_u, gap_v = by_u * (at_u - u[i]), by_v * (at_v - v[i])
            distances[i] += gap_u * gap_u + gap_v * gap_v
    wide_scale, norm, total = one_hot.scale, one_hot.norms[0], one_hot.push
    for k in range(len(entries)):
        hot, factor = one_hot.columns[entries[k]], one_hot.weights[entries[k]] * one_hot.weights[entries[k]]
        for i in units:
            so_far = total[i] if k else wide_scale[i] * wide_scale[i] * norm[i]
            total[i] = so_far + factor * (1 - 2 * wide_scale[i] * hot[i])
    for i in range(len(distances) if len(entries) else 0):
        distances[i] += np.float32(abs(total[i]))


@inner
def _first_minimum(distances: np.ndarray) -> Any:
    use_wide_vectors()
    # Floats of one sign sort as their bits do, and integer minima vectorise.
    bits, least = distances.view(np.int32), np.int32(2**31 - 1)
    first = none = np.int32(len(bits))
    for i in range(len(bits)):
        least = min(least, bits[i])
    for i in range(len(bits)):
        first = min(first, np.int32(i) if bits[i] == least else none)
    return first


@inner
def _neighbourhood(grid: Any, winner: int, rate: float, radius: float, work: Any, pull: Any) -> tuple[int, int]:
    """Write α·h(i, winner) for the rows of the map where it is not 0, and return the range of their units."""
    use_wide_vectors()
    width, height, squared_step, is_periodic, is_bubble = grid
    x0, y0, squared_radius = winner % width, winner // width, max(1.0 * radius * radius, 1e-12)
    extent = abs(radius) * (1.001 if is_bubble else np.sqrt(-2 * np.log(_LEAST_NEIGHBOUR))) + 0.5
    reach = int(extent) if extent < height and not is_periodic else height
    top, bottom = max(y0 - reach, 0), min(y0 + reach + 1, height)
    # On a hexagonal map, every other column lies half a step above or below the winner's.
    level, offset, shift = work[0], work[1], (squared_step < 1) * (x0 % 2 - 0.5)
    across = down = work[2]
    _gaussian(across[:width], squared_step / squared_radius)
    for x in range(width):
        strength = rate * across[_gap(x - x0, width, is_periodic)]
        level[x], offset[x] = strength * (1 - (x - x0) % 2), strength * ((x - x0) % 2)
    _gaussian(down[: 2 * reach + 2], 0.25 / squared_radius)
    start, stop = top * width // _VECTOR * _VECTOR, -(-bottom * width // _VECTOR) * _VECTOR
    for i in range(start, top * width):
        pull[i] = 0
    for y in range(top, bottom):
        row = pull[y * width :]
        to_level, to_offset = _gap(y - y0, height, is_periodic), _gap(y - y0 + shift, height, is_periodic)
        if is_bubble:
            for x in range(width):
                dx, dy = _gap(x - x0, width, is_periodic), to_offset if (x - x0) % 2 else to_level
                row[x] = rate if squared_step * dx * dx + dy * dy <= squared_radius * (1 + 1e-6) else 0
        else:
            at_level, at_offset = down[2 * to_level], down[int(2 * to_offset)]
            for x in range(-(-width // _VECTOR) * _VECTOR):
                row[x] = at_level * level[x] + at_offset * offset[x]
    for i in range(bottom * width, stop):
        pull[i] = 0
    return start, stop


@inner
def _gap(difference: Any, side: int, is_periodic: int) -> Any:
    return min(abs(difference), side - abs(difference)) if is_periodic else abs(difference)


@inner
def _gaussian(table: np.ndarray, precision: float) -> None:
    """exp(−precision·k²/2) for k from 0, by products, which cost far less than `exp`."""
    value, ratio = 1.0, np.exp(-precision / 2)
    fall = ratio * ratio
    for k in range(len(table)):
        table[k] = value = value if value >= _LEAST_NEIGHBOUR else 0.0
        value, ratio = value * ratio, ratio * fall if value else 0.0


@inner
def _update(
    dense: _Block, one_hot: _Block, slots: _Block, x: Any, entries: Any, context: Any, pull: Any, start: int
) -> None:
    """m += pull·(x − m), for the units from `start` on."""
    use_wide_vectors()
    units, scale, push = range(len(pull)), slots.scale[start:], slots.push
    for k in range(len(x)):
        column, value = dense.columns[k][start:], x[k]
        for i in units:
            column[i] += pull[i] * (value - column[i])

    for i in range(len(pull) if len(context) else 0):
        kept = max(_ONE - pull[i], _LEAST_KEPT)
        push[i] = (_ONE - kept) / (scale[i] * kept)
    for i in units:
        scale[i] *= max(_ONE - pull[i], _LEAST_KEPT)
    for k in range(len(context) - 2, -1, -2):
        u, v, at_u, at_v = slots.columns[k][start:], slots.columns[k + 1][start:], context[k], context[k + 1]
        tail, rest = slots.norms[k // 2][start:], slots.norms[k // 2 + 1][start:]
        by_u, by_v = slots.weights[k], slots.weights[k + 1]
        for i in units:
            u[i], v[i] = new_u, new_v = u[i] + push[i] * at_u, v[i] + push[i] * at_v
            tail[i] = rest[i] + (by_u * new_u) * (by_u * new_u) + (by_v * new_v) * (by_v * new_v)

    wide_scale, wide_push = one_hot.scale[start:], one_hot.push
    for i in range(len(pull) if len(entries) else 0):
        wide_scale[i] *= max(1.0 - pull[i], _LEAST_KEPT)
        wide_push[i] = pull[i] / wide_scale[i]
    for place in entries:
        hot, factor = one_hot.columns[place][start:], one_hot.weights[place] * one_hot.weights[place]
        weighted, plain = one_hot.norms[0][start:], one_hot.norms[1][start:]
        for i in units:
            growth = wide_push[i] * (2 * hot[i] + wide_push[i])
            hot[i], weighted[i], plain[i] = hot[i] + wide_push[i], weighted[i] + factor * growth, plain[i] + growth


@inner
def _rescale_slots(slots: _Block) -> None:
    scale = slots.scale
    for k in range(len(slots.columns)):
        column = slots.columns[k]
        for i in range(len(scale)):
            value = column[i] * scale[i]
            column[i] = value if abs(value) > np.float32(1e-10) else np.float32(0)  # Subnormal numbers are slow.
    for k in range(len(slots.columns) - 2, -1, -2):
        u, v, by_u, by_v = slots.columns[k], slots.columns[k + 1], slots.weights[k], slots.weights[k + 1]
        tail, rest = slots.norms[k // 2], slots.norms[k // 2 + 1]
        for i in range(len(scale)):
            tail[i] = rest[i] + (by_u * u[i]) * (by_u * u[i]) + (by_v * v[i]) * (by_v * v[i])
    for i in range(len(scale)):
        scale[i] = 1


@inner
def _rescale_one_hot(one_hot: _Block) -> None:
    scale, weighted, plain = one_hot.scale, one_hot.norms[0], one_hot.norms[1]
    for k in range(len(one_hot.columns)):
        column, factor = one_hot.columns[k], one_hot.weights[k] * one_hot.weights[k]
        for i in range(len(scale)):
            value = column[i] * scale[i]
            column[i] = value = value if abs(value) > 1e-30 else 0.0
            weighted[i] = (weighted[i] if k else 0.0) + factor * value * value
            plain[i] = (plain[i] if k else 0.0) + value * value
    for i in range(len(scale)):
        scale[i] = 1
