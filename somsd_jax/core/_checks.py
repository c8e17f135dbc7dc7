"""What the core checks at its doors. Shapes are known under `jit` too; values only outside it."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar, cast

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from .._base.errors import InputError
from .._base.tracing import is_traced
from .._inputs.table import Distance
from ._map import Som

P = ParamSpec("P")
T = TypeVar("T")


def checked_by(check: Callable[..., None]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Call `check` with the same arguments first, outside the function's `jit`, where their values are known."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def checked(*arguments: P.args, **options: P.kwargs) -> T:
            check(*arguments, **options)
            parts: Any = {name: hashable(option) for name, option in options.items()}
            return function(*arguments, **parts)

        return checked

    return decorate


def check_comparing(som: Som, inputs: ArrayLike, among: ArrayLike | None = None, **_: Any) -> None:
    check_shape("inputs", inputs, (..., None))
    check_fits(som, np.shape(inputs)[-1])
    if among is not None:
        check_shape("among", among, (som.lattice.n_units,), ", one for each unit")


def check_online_update(som: Som, x: ArrayLike, winner: ArrayLike, *_: Any, **__: Any) -> None:
    check_shape("x", x, (None,))
    check_fits(som, np.shape(x)[0])
    check_shape("the winner", winner, ())
    check_indices("the winner", winner, som.lattice.n_units)


def check_batch_update(
    som: Som, inputs: ArrayLike, winners: ArrayLike, radius: ArrayLike, counts: ArrayLike | None = None, **_: Any
) -> None:
    check_shape("inputs", inputs, (None, None))
    check_fits(som, np.shape(inputs)[1])
    check_shape("winners", winners, np.shape(inputs)[:1], ", one for each input")
    check_indices("winners", winners, som.lattice.n_units, least=-1)
    check_shape("the radius", radius, ())
    if counts is not None:
        check_shape("counts", counts, np.shape(inputs)[:1], ", one for each input")


def own_distances_to_units(distance: Distance, som: Som, x: Float[Array, " K"]) -> Float[Array, " N"]:
    found = distance(x, som.codebook, som.weights)
    check_shape("the distance's result", found, (som.lattice.n_units,), ", one for each unit")
    return jnp.asarray(found, x.dtype)


def check_fits(som: Som, n_columns: int) -> None:
    expected = (som.lattice.n_units, n_columns), (n_columns,)
    if (som.codebook.shape, som.weights.shape) != expected:
        raise InputError(
            f"inputs of {n_columns} columns on this lattice need a codebook of the shape {expected[0]} and "
            f"weights of the shape {expected[1]}; got {som.codebook.shape} and {som.weights.shape}"
        )


def check_shape(name: str, value: Any, shape: tuple[Any, ...], meaning: str = "") -> None:
    """`shape` is as in `chex.assert_shape`: None stands for any size, and `...` for any axes."""
    import chex  # Slow to import, and mapping with a stored model passes no door.

    try:
        chex.assert_shape(value if hasattr(value, "shape") else np.empty(np.shape(value)), shape)
    except AssertionError:
        expected = str(shape).replace("None", "any").replace("Ellipsis", "...")
        raise InputError(f"{name} must have the shape {expected}{meaning}; got {np.shape(value)}") from None


def check_indices(name: str, values: ArrayLike, count: int, least: int = 0) -> None:
    if is_traced(values):
        return
    found = np.asarray(values)
    if found.size and found.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers; got {found.dtype}")
    wrong = found[(found < least) | (found >= count)]
    if wrong.size:
        raise InputError(f"{name} must be from 0 to {count - 1}; got {wrong[0]}")


def hashable(part: T) -> T:
    """A user's function as `jit` can take it. One that holds arrays, traced or not, goes by its identity."""
    if not callable(part):
        return part
    try:
        hash(part)
    except TypeError:
        return cast(T, partial(part))
    return part
