"""From an input to a tile: the distances, and two cheaper numbers that never exceed them, even by rounding."""

from typing import Any

from ..compiling import inlined
from ..lanes import greater, lesser, load, multiply_add
from .batches import Batch
from .tiles import Boxes, Tiles

_ROUNDING = 2.0**-24
_UNDERFLOW = 1e-28


@inlined
def distances(tiles: Tiles, tile: int, batch: Batch, i: int) -> Any:
    """To the tile's 32 units, by direct differences. These alone choose winners, and stored models need their bits."""
    total = _sum_of_added(tiles.values, tile, batch, i)
    for k in range(batch.n_columns[i]):
        total = _add_term(total, tiles.weights[k], batch.columns[i, k], load(tiles.values, (tile, k, 0)))
    return total


@inlined
def box_bounds(boxes: Boxes, block: int, weights: Any, batch: Batch, i: int) -> Any:
    """For a block of 32 boxes, the distance to each one's nearest point. A trained map is smooth, so boxes are small.

    These are the operations of `distances` on terms that are no larger, and rounding never reverses an order.
    """
    total = _sum_of_added(boxes.lows, block, batch, i)
    for k in range(batch.n_columns[i]):
        value = batch.columns[i, k]
        in_box = lesser(greater(value, load(boxes.lows, (block, k, 0))), load(boxes.highs, (block, k, 0)))
        total = _add_term(total, weights[k], value, in_box)
    return total


@inlined
def product_bounds(tiles: Tiles, tile: int, batch: Batch, a: int, b: int, c: int, d: int) -> Any:
    """For four inputs and the tile's 32 units, ‖x‖² + ‖m‖² − 2x·m over the features, less the most that it can err.

    A column costs one instruction in place of three, and is loaded once for all four. That pays on a map that is
    not smooth yet, and with many columns, where a box is mostly empty.
    """
    of_a, of_b = _norms(tiles, tile, batch, a), _norms(tiles, tile, batch, b)
    of_c, of_d = _norms(tiles, tile, batch, c), _norms(tiles, tile, batch, d)
    for k in range(batch.factors.shape[1]):
        units = load(tiles.values, (tile, k, 0))
        of_a = multiply_add(batch.factors[a, k], units, of_a)
        of_b = multiply_add(batch.factors[b, k], units, of_b)
        of_c = multiply_add(batch.factors[c, k], units, of_c)
        of_d = multiply_add(batch.factors[d, k], units, of_d)
    return of_a, of_b, of_c, of_d


@inlined
def _norms(tiles: Tiles, tile: int, batch: Batch, i: int) -> Any:
    """All of the expansion but its product, made smaller by the margin for rounding.

    With S for this sum, no partial sum of the expansion or of the distance's features is over 2S. So n terms put
    each of them off by 2nS roundings at most, and the norms by nS. Where the expansion cancels, the margin is wider
    than the distances, and the bound lets every tile pass.
    """
    n_terms = batch.factors.shape[1] + batch.added.shape[1] + 8
    total = _sum_of_added(tiles.values, tile, batch, i) + load(tiles.norms, (tile, 0)) + batch.norms[i]
    return multiply_add(total, 1 - 5 * n_terms * _ROUNDING, -_UNDERFLOW)


@inlined
def _sum_of_added(rows: Any, tile: int, batch: Batch, i: int) -> Any:
    total = load(rows, (tile, batch.added[i, 0], 0))
    for j in range(1, batch.added.shape[1]):
        total = total + load(rows, (tile, batch.added[i, j], 0))
    return total


@inlined
def _add_term(total: Any, weight: float, value: float, units: Any) -> Any:
    gap = weight * (value - units)
    return multiply_add(gap, gap, total)
