"""Idle units: kept apart from the used ones, and given the categories that share a unit.

A small radius leaves the units around a used one as copies of it but for rounding. Rounding then picks the winner,
each device in its own way, and parents and later levels read the wrong place. So idle units are moved a little
towards the middle of the data, where they serve unseen inputs and take none from a used unit.

The batch rule alone never parts two categories that have met on one unit: both pull its neighbours alike, so none
comes nearer to either. So the nearest idle unit becomes a copy that leans towards the rarer one, and wins it.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from .._base.hosting import hostable
from .._base.team import processes
from .._base.tracing import AnyArray, fenced, in_namespace, namespace, repeat_while, sum_by, top_k, when, with_rows
from .._inputs.lattice import adjacent_pairs, spacing_of
from .._inputs.packing import Inputs
from ._map import Som
from ._neighbourhood import gaussian_means
from ._steps import Encoder, smooths_on_host

SMALL_RADIUS = 0.25
"""Under this many steps of the lattice, a Gaussian leaves every idle unit a near-copy."""

_WIDE_RADIUS = 2.0
_SHARE, _OWN_SHARE = 0.05, 0.03
_TIE_BREAK = 2e-4
_NEAR = 5e-3
"""Of a unit's distance from the middle of the map. float32 tells apart the squares of wider gaps."""
SPLIT_RADIUS = 0.5
"""Under this radius, a unit keeps most of what its own inputs give it, so a split lasts."""
_LEAN = 0.5
_NEARLY_EMPTY, _SHAKE = 0.75, 0.02


def keep_apart(
    som: Som,
    inputs: Inputs,
    seen: Int[AnyArray, " V"],
    encode: Encoder,
    is_narrow: Bool[AnyArray, ""],
    is_last: Bool[AnyArray, ""],
) -> Som:
    """After a narrow batch update, which has `seen` these winners, and after any last epoch."""

    def part(som: Som) -> Som:
        # A narrow update leaves each winner on its inputs. After another, a fresh encoding shows which are needed.
        winners = when(~is_narrow, lambda _: encode(som, inputs), seen)
        may_move = when(~is_narrow, lambda _: near_copies(som), np.ones(som.lattice.n_units, bool))
        on_host = smooths_on_host(som, inputs.table.search)
        return _part_idle_units(som, _hits(inputs, winners, som), may_move, is_last, on_host=on_host)

    return when(is_narrow | is_last, part, som)


def split_categories(inputs: Inputs, winners: Int[AnyArray, " V"], flags: tuple[int, ...], som: Som) -> Som:
    """`flags` are the columns of numbers that hold only 0 and 1."""
    hits, ones = _hits(inputs, winners, som), _count_ones(inputs, winners, flags, som.lattice.n_units)
    columns = np.array([*flags, *range(inputs.layout.n_numbers, inputs.layout.label_width)], np.int32)
    can_split = _minorities(ones, hits).any() & (hits == 0).any()
    on_host = smooths_on_host(som, inputs.table.search)
    return when(can_split, lambda som: _split_units(som, ones, hits, columns, on_host=on_host), som)


def break_symmetry(inputs: Inputs, winners: Int[AnyArray, " V"], som: Som) -> Som:
    """Shake the places that idle units hold, on a map that is nearly empty.

    Two inputs that mirror each other, such as (a, b) and (b, a), are equally far from every mean of the data. On a
    fuller map the other inputs break that tie.
    """
    is_idle, first = _hits(inputs, winners, som) == 0, inputs.layout.first_slot

    def shake(som: Som) -> Som:
        shakes = np.zeros(som.codebook.shape, np.float32)
        shakes[:, first:] = _SHAKE * (_scattered(shakes[:, first:].size).reshape(len(shakes), -1) - 0.5)
        codebook, moves = in_namespace((som.codebook, is_idle))
        return som._replace(codebook=jax.device_put(codebook + moves[:, None] * shakes))

    return when(is_idle.mean() > _NEARLY_EMPTY, shake, som)


def _hits(inputs: Inputs, winners: Int[AnyArray, " V"], som: Som) -> Float[AnyArray, " N"]:
    return processes().total(sum_by(winners, inputs.weights, som.lattice.n_units)).astype(np.float32)


@hostable
def _part_idle_units(
    som: Som, hits: Float[AnyArray, " N"], may_move: Bool[AnyArray, " N"], is_last: Bool[AnyArray, ""]
) -> Som:
    """Move the units without hits, of those that `may_move` marks."""
    xp, (som, hits), scattered = namespace(som), fenced((som, hits)), _scattered(len(hits))[:, None]
    # Counted from a used unit, a column in which all used units agree stays exactly equal.
    origin = som.codebook[xp.argmax(hits)][None]
    vectors = som.codebook - origin
    mean = xp.sum(hits[:, None] * vectors, axis=0, keepdims=True) / hits.sum()
    wide = gaussian_means(som.lattice, vectors, hits, _WIDE_RADIUS * spacing_of(som.lattice), mean)
    # Each also moves its own way towards some other unit, so that those around one input do not copy each other.
    others, shares = wide[np.argsort(scattered[:, 0])], _OWN_SHARE * scattered
    parted = origin + (wide + _SHARE * (wide.mean(axis=0, keepdims=True) - wide) + shares * (others - wide))
    moves = (hits == 0) & may_move
    # With units to spare, the used ones equal their inputs, and an unseen input can lie exactly midway between two.
    nudges = (is_last & moves.any()) * (_TIE_BREAK * scattered)
    kept = som.codebook + nudges * (origin + mean - som.codebook)
    return fenced(som._replace(codebook=xp.where(moves[:, None], parted, kept)))


@jax.jit
def near_copies(som: Som) -> Bool[Array, " N"]:
    """The units that equal another, or nearly. Those are neighbours, or mirror images that lie apart on the lattice."""
    (own, beside), vectors = adjacent_pairs(som.lattice), som.codebook * som.weights[None]
    centred = vectors - vectors.mean(axis=0, keepdims=True)
    in_line = jnp.argsort(jnp.sum(centred * _scattered(vectors.shape[1])[None], axis=1))
    first, second = jnp.r_[own, in_line[1:], in_line[:-1]], jnp.r_[beside, in_line[:-1], in_line[1:]]
    gaps = jax.ops.segment_min(jnp.sum((vectors[first] - vectors[second]) ** 2, axis=1), first, len(vectors))
    rounding = jnp.sum((4 * jnp.finfo(jnp.float32).eps * vectors) ** 2, axis=1)
    return gaps <= _NEAR**2 * jnp.sum(centred**2, axis=1) + rounding


def _scattered(count: int) -> np.ndarray:
    """Steps of the golden ratio, which fill [0, 1) evenly."""
    return (np.arange(1, count + 1) * 0.618034 % 1).astype(np.float32)


def _count_ones(
    inputs: Inputs, winners: Int[AnyArray, " V"], flags: Sequence[int], n_units: int
) -> Float[AnyArray, "N c"]:
    """How many of each unit's vertices have a 1 in each of the `flags`, and then in each one-hot column."""
    table, n_entries = inputs.table, sum(inputs.layout.vocabularies)
    arrays = table.features, table.categories, inputs.rows, winners, inputs.weights
    features, categories, rows, winners, masses = in_namespace(arrays)
    xp = namespace(winners)
    of_categories = xp.zeros(n_units * n_entries)
    for entries in categories.T:
        of_categories += sum_by(winners * n_entries + entries[rows], masses, n_units * n_entries)
    of_flags = [sum_by(winners, masses * features[rows, k], n_units)[:, None] for k in flags]
    ones = xp.hstack([*of_flags, of_categories.reshape(n_units, n_entries)], dtype=np.float32)
    return processes().total(ones).astype(np.float32)


def _minorities(ones: Float[AnyArray, "N c"], hits: Float[AnyArray, " N"]) -> Float[AnyArray, "N c"]:
    """How many of a unit's vertices differ from the most of them in a column."""
    return namespace(ones, hits).minimum(ones, hits[:, None] - ones)


@hostable
def _split_units(
    som: Som, ones: Float[AnyArray, "N c"], hits: Float[AnyArray, " N"], columns: Int[AnyArray, " c"]
) -> Som:
    """Give each minority an idle unit, the largest first, while there are any. `ones` counts these `columns`."""
    xp, (som, ones, hits, columns) = namespace(som), fenced((som, ones, hits, columns))
    sizes, units = _minorities(ones, hits), xp.arange(len(hits))
    # The commonest of a unit's categories stays, so that most vertices keep their place.
    commonest, has_several = xp.argmax(ones * (sizes > 0), axis=1), xp.sum(sizes > 0, axis=1) > 1
    sizes = with_rows(sizes, (units, commonest), sizes[units, commonest] * ~has_several)
    largest, cells = top_k(sizes.ravel(), len(units))
    sources, places = xp.divmod(cells, sizes.shape[1])

    def take_nearest_idle(state: tuple[int, AnyArray]) -> tuple[int, AnyArray]:
        turn, turns = state
        squares = som.lattice.squared_distance(units, xp.full_like(units, sources[turn]))
        is_free = (hits == 0) & (turns < 0)
        return turn + 1, with_rows(turns, xp.argmin(xp.where(is_free, squares, np.inf)), turn)

    n_splits = xp.minimum(xp.sum(largest > 0), xp.sum(hits == 0))
    _, turns = repeat_while(lambda state: state[0] < n_splits, take_nearest_idle, (0, xp.full_like(units, -1)))
    source, place = sources[turns], places[turns]
    lean, leaning = xp.where(2 * ones[source, place] <= hits[source], _LEAN, -_LEAN), (units, columns[place])
    copies = with_rows(som.codebook[source], leaning, som.codebook[source, columns[place]] + lean)
    return fenced(som._replace(codebook=xp.where(turns[:, None] < 0, som.codebook, copies)))
