"""A user's parts as JSON values. Code is never stored: a part is known by its name and a few of its results,
and a rule, which may act differently in any epoch, by a digest of its code.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._base.code import digest_of_code
from .._data.graphs import Graphs
from .._inputs.lattice import Lattice, MatrixLattice, own_distances, places_of
from ._checks import check_shape
from ._contexts.blocks import Block, name_of
from ._contexts.spec import Spec
from ._map import Som
from ._neighbourhood import strength_at
from ._rules import MOST, Batch, Online
from ._schedules import describe_schedule
from ._som import distances_to_units

_SAMPLES = 6


@lru_cache(maxsize=16)
def describe_parts(spec: Spec) -> dict[str, dict[str, Any]]:
    """By role, the parts that mapping needs. Trying them also finds any wrong shape before the work starts."""
    parts, lattice = {}, spec.lattice
    with jax.ensure_compile_time_eval():
        if type(lattice) not in (Lattice, MatrixLattice):
            units = jnp.arange(lattice.n_units)
            squares = [lattice.squared_distance(units, jnp.full_like(units, unit)) for unit in (0, len(units) // 2)]
            check_shape("the lattice's squared distances", squares[0], units.shape, ", that of the units")
            parts["lattice"] = _describe(type(lattice), [*squares, places_of(lattice)])
            parts["lattice"]["by_unit"] = _mean_distances(lattice)
        if spec.distance is not None:
            som = _trial_map(spec)
            parts["distance"] = _describe(spec.distance, [distances_to_units(som, som.weights[::-1], spec.distance)])
        if spec.context.blocks is not None:
            results = [result for block in spec.blocks for result in _try_block(block, spec)]
            parts["context"] = _describe(spec.context.name, results) | {"blocks": list(map(_form, spec.blocks))}
    return parts


def describe_neighbourhood(neighbourhood: Any) -> Any:
    if not callable(neighbourhood):
        return neighbourhood
    with jax.ensure_compile_time_eval():
        squares = jnp.arange(64, dtype=jnp.float32) ** 2 / 16
        return _describe(neighbourhood, [strength_at(squares, radius, neighbourhood) for radius in (0.3, 1.0, 5.0)])


def describe_rule(rule: Batch | Online, spec: Spec, n_vertices: int) -> dict[str, Any]:
    settings: dict[str, Any] = {"rule": "online" if isinstance(rule, Online) else "batch", "epochs": int(rule.epochs)}
    settings["neighbourhood"] = describe_neighbourhood(rule.neighbourhood)
    if isinstance(rule, Batch) and rule.update is not None:
        settings["update"] = {"name": name_of(rule.update), "code": digest_of_code(rule.update, rule.init)}
    n_steps = rule.epochs * rule.count_steps(n_vertices)[0]
    for name, schedule in rule.schedules(spec.lattice).items():
        settings[name] = describe_schedule(name, schedule, n_steps, MOST[name])
    return settings


def is_same_part(stored: dict[str, Any], given: dict[str, Any]) -> bool:
    """Whatever their names. Devices round differently."""
    if "by_unit" in stored and not _are_close(stored["by_unit"], given["by_unit"], 1e-4):
        return False
    return stored.get("blocks") == given.get("blocks") and _are_close(stored["results"], given["results"], 3e-3)


def _are_close(ours: list[float], theirs: list[float], tolerance: float) -> bool:
    return len(ours) == len(theirs) and np.allclose(ours, theirs, tolerance)


def _mean_distances(lattice: Lattice) -> list[float]:
    """A weighted mean for each unit, so that every entry of a user's matrix counts."""
    weights = _spread((lattice.n_units,)) / lattice.n_units
    blocks = (np.nan_to_num(squares, posinf=0) @ weights for squares in own_distances(lattice))
    return [float(f"{mean:.6g}") for means in blocks for mean in means]


def _describe(part: Any, results: list[Any]) -> dict[str, Any]:
    """Each result as a few weighted means of its numbers, rounded so that devices agree on them."""
    means = []
    for result in results:
        numbers = np.nan_to_num(np.asarray(result, np.float64).ravel(), posinf=0, neginf=0)
        means += list(_spread((_SAMPLES, len(numbers))) ** 8 @ numbers / max(len(numbers), 1))
    return {"name": name_of(part), "results": [float(f"{mean:.4g}") for mean in means]}


def _spread(shape: tuple[int, ...]) -> np.ndarray:
    """Numbers scattered over (0, 1], the same in every version of every library."""
    return (np.arange(1, math.prod(shape) + 1).reshape(shape) % 9973) ** 2 % 1009 / 1009 + 1 / 1009


def _trial_map(spec: Spec) -> Som:
    values = jnp.asarray(_spread((spec.lattice.n_units + 1, spec.layouts[0].n_columns)), jnp.float32)
    return Som(values[1:], values[0], spec.lattice)


def _try_block(block: Block, spec: Spec) -> Iterator[Any]:
    som, slots = _trial_map(spec), spec.paths_of(block)
    distances = jnp.asarray(_spread((spec.lattice.n_units,)), jnp.float32) if block.time == "live" else None
    sent = jnp.asarray(block.send(som, jnp.int32(2 * spec.lattice.n_units // 3), distances))
    yield sent
    if callable(block.gather):
        yield block.gather(jnp.asarray(_spread((slots, len(sent))), jnp.float32), jnp.arange(slots) % 3 != 1)
    if callable(block.links):
        yield block.links(Graphs.from_nested([(0, [(1, [3, 4]), (2, [5])])]))


def _form(block: Block) -> list[Any]:
    links, gather = (part if isinstance(part, str) else "function" for part in (block.links, block.gather))
    form = [links, block.time, gather, float(block.empty), int(block.steps), block.group, block.into, block.damped]
    return [*form, "by_edge"] if block.by_edge else form
