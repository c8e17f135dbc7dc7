"""Encoding and the two epochs: their public forms, and the choice of their path."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, ArrayLike, Bool, Float, Int, PRNGKeyArray, Shaped

from .. import _kernel
from .._base.errors import InputError, check_choice
from .._base.hosting import hosted
from .._base.tracing import AnyArray, in_namespace, is_traced, namespace
from .._inputs.lattice import Lattice, has_own_distance, places_of
from .._inputs.packing import Inputs, distinct
from .._inputs.table import Backend, Search, Table
from ._checks import check_fits, check_shape, hashable
from ._fast.batch import mean_label_error, update_from_table
from ._fast.dense import Walk, inputs_from_messages, walk
from ._fast.online import present_by_columns
from ._fast.sparse import sparse_search
from ._loops import Turns, take_turns
from ._map import Som, SomWithDistance, in_precision, label_range, precision_of, random_start, weights_by_column
from ._neighbourhood import Neighbourhood, check_neighbourhood, is_separable
from ._packed import Packed, check_packed, inputs_on
from ._som import batch_update, build_inputs, encode_bottom_up, present_in_turn

T = TypeVar("T")
Encoder = Callable[[Som, Inputs], Int[AnyArray, " V"]]


class EpochInfo(NamedTuple):
    """What an epoch saw. Units move after they are chosen, so `encode` again to map the data.

    Attributes:
        winners: (V,) the unit chosen for each vertex.
        label_error: the mean squared distance from a label to its winner's, at the time of the choice.
    """

    winners: Array
    label_error: Array


def init_som(key: PRNGKeyArray, packed: Packed, lattice: Lattice, mu: ArrayLike | Sequence[ArrayLike]) -> Som:
    """The indices paper's start: numbers uniform over the data's range, and context columns in [−1, 0].

    One-hot columns start in [0, 1/C], for a vocabulary of C entries.
    """
    table = inputs_on(lattice, packed).table
    low, high = label_range(table)
    som = random_start(key, low, high, table.layout, lattice, mu)
    return som if table.search.distance is None else SomWithDistance(*som)


def column_weights(packed: Packed, mu: ArrayLike | Sequence[ArrayLike]) -> Float[Array, " K"]:
    """The diagonal of Λ from μ: μ1 for the label's columns, μ2 for the children's and μ3 for any parents'."""
    check_packed("packed", packed)
    return weights_by_column(packed.layout, mu)


def encode(som: Som, packed: Packed, *, backend: Backend | None = None) -> Int[Array, " V"]:
    """The winner of every vertex, found bottom-up with the codebook held still. Its gradient is 0."""
    inputs = inputs_on(som.lattice, packed, backend)
    return _by_vertex(search(som, inputs.table), inputs.rows)


def batch_epoch(
    som: Som,
    packed: Packed,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
    backend: Backend | None = None,
) -> tuple[Som, EpochInfo]:
    """Encode all graphs, then update once. The rule draws no random numbers, so it takes no key."""
    check_shape("the radius", radius, ())
    inputs = _inputs_to_train(som, packed, backend)
    found = winners_and_sums(som, inputs.table)
    moved, error = update_by_batch(som, inputs.table, *found, radius, hashable(neighbourhood))
    return som._replace(codebook=moved.codebook), EpochInfo(_by_vertex(found[0], inputs.rows), error)


def online_epoch(
    key: PRNGKeyArray,
    som: Som,
    packed: Packed,
    rate: ArrayLike,
    radius: ArrayLike,
    *,
    neighbourhood: Neighbourhood = "gaussian",
    backend: Backend | None = None,
) -> tuple[Som, EpochInfo]:
    """Present every vertex once. A parent sees the winner that its child had when it was presented.

    The graphs come in the order `jax.random.permutation(key, G)`, and a graph's vertices by height and then
    in input order. `rate` (α) and `radius` (σ) are scalars, or (V,) with a value for each presentation.
    A rate outside 0 to 1 is refused where it is known. Under `jit`, it makes the codebook NaN.
    """
    inputs = _inputs_to_train(som, packed, backend)
    for name, values in ("the rate", rate), ("the radius", radius):
        if np.size(values) > 1:
            check_shape(name, values, (inputs.n_vertices,), ", or be a number")
    return update_online(key, som, inputs, rate, radius, hashable(neighbourhood))


def _inputs_to_train(som: Som, packed: Packed, backend: Backend | None) -> Inputs:
    inputs = inputs_on(som.lattice, packed, backend)
    if packed.supervised:
        raise InputError("the single steps learn no classes; for supervision, use core.trainer")
    return inputs


def resolve(backend: Backend) -> Backend:
    """The default, "auto", becomes "jax" off the CPU, and under SOMSD_KERNEL=off or NUMBA_DISABLE_JIT=1."""
    check_choice("the back end", backend, get_args(Backend))
    is_off = os.environ.get("SOMSD_KERNEL") == "off" or os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("0", "")
    has_kernel = jax.default_backend() == "cpu" and not is_off
    return "jax" if backend == "auto" and not has_kernel else backend


def uses_kernel(search: Search, obstacles: Sequence[str] = ()) -> bool:
    """Whether the kernel runs a loop. `obstacles` names what it lacks for that loop, beyond the search's own parts."""
    check_backend(search, obstacles)
    return resolve(search.backend) != "jax" and not (search.is_dense or obstacles)


def check_backend(search: Search, obstacles: Sequence[str] = ()) -> None:
    own = {"a distance of your own": search.distance, "a live message other than the child's place": search.live}
    lacking = [name for name, part in own.items() if part is not None] + list(obstacles)
    if lacking and search.backend == "numba":
        raise InputError(f"the back end numba cannot run {' or '.join(lacking)}; use the back end auto or jax")


def online_obstacles(lattice: Lattice, neighbourhood: Neighbourhood) -> list[str]:
    """What keeps the kernel from the online rule, though it could search."""
    obstacles = []
    if callable(neighbourhood):
        obstacles.append("the online rule with a neighbourhood of your own")
    if has_own_distance(lattice) or places_of(lattice).shape[1] % 2:
        obstacles.append("the online rule on a lattice of your own")
    return obstacles


def smooths_on_host(som: Som, search: Search, neighbourhood: Neighbourhood = "gaussian") -> bool:
    return uses_kernel(search) and is_separable(som.lattice, neighbourhood) and precision_of(som) == jnp.float32


def _takes_general_path(som: Som, search: Search) -> bool:
    """That of `_som.py`: for SOM-SD's message with another distance or precision than the fast paths have."""
    is_wide = precision_of(som) != jnp.float32
    check_backend(search, ["a map of float64"] if is_wide else [])
    return search.live is None and (search.distance is not None or is_wide)


def search(
    som: Som,
    table: Table,
    *,
    given: Int[AnyArray, " D"] | None = None,
    among: Bool[AnyArray, " N"] | None = None,
    barred: Int[AnyArray, " D"] | None = None,
    handicaps: Float[AnyArray, "H N"] | None = None,
) -> Int[AnyArray, " D"]:
    """Each row's best unit.

    Args:
        som: the map.
        table: the inputs.
        given: the winners that parents read; by default those that are found, bottom-up.
        among: marks the units that may be chosen.
        barred: a unit that each row may not choose.
        handicaps: added to the distances, by the table's classes.
    """
    check_fits(som, table.layout.n_columns)
    if _takes_general_path(som, table.search) and all(option is None for option in (given, among, barred, handicaps)):
        return encode_bottom_up(*_constant((in_precision(som, precision_of(som)), table)))
    som, options = _constant(in_precision(som, jnp.float32)), _options(som, table, given, among, barred, handicaps)
    if uses_kernel(table.search):
        result = jax.ShapeDtypeStruct(table.ends.shape, jnp.int32)
        return _kernel.call("search", result, (som.lattice,), som.codebook, som.weights, *options)
    return walk(som, *options, som.weights).chosen if table.search.is_dense else sparse_search(som, *options)


def search_densely(
    som: Som,
    table: Table,
    *,
    given: Int[AnyArray, " D"] | None = None,
    handicaps: Float[AnyArray, "H N"] | None = None,
    weights: Float[AnyArray, " K"] | None = None,
) -> Walk:
    """`search`, with all that the walk for any message finds on its way. `weights` are those of the errors."""
    check_fits(som, table.layout.n_columns)
    check_backend(table.search)
    som = _constant(in_precision(som, jnp.float32))
    weights = som.weights if weights is None else _constant(jnp.asarray(weights, jnp.float32))
    return walk(som, *_options(som, table, given, None, None, handicaps), weights)


def winners_of(som: Som, inputs: Inputs) -> Int[AnyArray, " V"]:
    return of_vertices(search(som, inputs.table), inputs)


def of_vertices(by_row: Shaped[AnyArray, "D ..."], inputs: Inputs) -> Shaped[AnyArray, "V ..."]:
    """On the host where it can be, so that a new number of vertices compiles nothing."""
    by_row, rows = in_namespace((by_row, inputs.rows))
    return by_row[rows]


def winners_and_sums(
    som: Som, table: Table, handicaps: Float[AnyArray, "H N"] | None = None
) -> tuple[Int[AnyArray, " D"], Float[Array, "N k"] | None]:
    """The rows' winners and, where messages do not follow from those alone, each unit's sum of live columns."""
    if table.search.live is None:
        return search(som, table, handicaps=handicaps), None
    found = search_densely(som, table, handicaps=handicaps)
    return found.chosen, found.live_sums


def whole_inputs(som: Som, table: Table, winners: Int[AnyArray, " D"]) -> Float[Array, "D K"]:
    """The rows' inputs, for any message."""
    if table.search.live is None:
        return build_inputs(distinct(table), winners, som.lattice)
    return inputs_from_messages(table, search_densely(som, table, given=winners).messages)


def update_by_batch(
    som: Som,
    table: Table,
    winners: Int[AnyArray, " D"],
    live_sums: Float[Array, "N k"] | None,
    radius: ArrayLike,
    neighbourhood: Neighbourhood,
) -> tuple[Som, Float[Array, ""]]:
    """The map after `winners_and_sums`, and the mean label error before it."""
    if _takes_general_path(som, table.search):
        inputs = whole_inputs(som, table, winners)
        moved = batch_update(som, inputs, winners, radius, counts=table.pulls, neighbourhood=neighbourhood)
        return moved, mean_label_error(som, table, winners)
    update: Callable[..., tuple[Som, Array]] = partial(update_from_table, neighbourhood=neighbourhood)
    if smooths_on_host(som, table.search, neighbourhood):
        update = partial(hosted, _kernel.loop("batch"), update)
    moved, error = update(in_precision(som, jnp.float32), table, winners, live_sums, radius)
    return in_precision(moved, precision_of(som)), error


def update_online(
    key: PRNGKeyArray, som: Som, inputs: Inputs, rate: ArrayLike, radius: ArrayLike, neighbourhood: Neighbourhood
) -> tuple[Som, EpochInfo]:
    check_fits(som, inputs.layout.n_columns)
    check_neighbourhood(neighbourhood)
    xp = namespace(rate)
    rates = xp.asarray(rate)
    # The kernel keeps the product of all the 1 − α, which must not change its sign.
    is_rate = (rates >= 0) & (rates <= 1)
    if not (is_traced(rates) or is_rate.all()):
        raise InputError(f"the rate must be from 0 to 1; got {rates[~is_rate][0]:g}")
    turns = take_turns(key, inputs, xp.where(is_rate, rates, 0), radius)
    codebook, winners, error = _present(som, inputs, turns, neighbourhood)
    if is_traced(rates):
        codebook = jnp.where(is_rate.all(), codebook, jnp.nan)
    return som._replace(codebook=jnp.asarray(codebook, precision_of(som))), EpochInfo(winners, error)


def _present(som: Som, inputs: Inputs, turns: Turns, neighbourhood: Neighbourhood) -> tuple[Array, Array, Array]:
    """The codebook, the winners and the mean label error."""
    if _takes_general_path(som, inputs.table.search):
        moved, winners, errors = present_in_turn(in_precision(som, precision_of(som)), inputs, turns, neighbourhood)
        return moved.codebook, winners, jnp.mean(errors * turns.share, dtype=jnp.float32)
    som = in_precision(som, jnp.float32)
    if not uses_kernel(inputs.table.search, online_obstacles(som.lattice, neighbourhood)):
        return present_by_columns(som, inputs, turns, neighbourhood)[:3]
    shapes = (som.codebook.shape, jnp.float32), ((inputs.n_vertices,), jnp.int32), ((), jnp.float32)
    results = tuple(jax.ShapeDtypeStruct(*shape) for shape in shapes)
    arrays = som.codebook, som.weights, inputs.table, inputs.rows, inputs.links, tuple(turns)
    return jax.device_put(_kernel.call("online", results, (som.lattice, neighbourhood == "bubble"), *arrays))


@jax.jit
def _by_vertex(winners: Int[Array, " D"], rows: Int[Array, " V"]) -> Int[Array, " V"]:
    """Apart from the search, so that this is all that a new number of vertices compiles."""
    return winners[rows]


def _constant(values: T) -> T:
    """A winner is a step function, so no gradient passes through the search."""
    return lax.stop_gradient(values) if is_traced(values) else values


def _options(
    som: Som,
    table: Table,
    given: AnyArray | None,
    among: AnyArray | None,
    barred: AnyArray | None,
    handicaps: AnyArray | None,
) -> tuple[Table, AnyArray | None, AnyArray, AnyArray | None, AnyArray]:
    among = np.ones(som.lattice.n_units, bool) if among is None else among
    handicaps = np.zeros((0, som.lattice.n_units), np.float32) if handicaps is None else handicaps
    return _constant((table, given, among, barred, handicaps))
