"""From what the user gave as `mu` to the weights of each epoch."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from ..._base.errors import InputError
from ..._base.tracing import as_real, fenced, is_traced, namespace
from ..._inputs.layout import CHILDREN, Layout
from .._contexts.blocks import sends_places
from .._contexts.context import Context, kind_of
from .._contexts.wiring import Schema
from .._steps.checks import check_shape
from .adaptive import AdaptiveMu, steer
from .schedules import Decay, describe, sample
from .weights import automatic, check_weights, fill

Mu = float | Sequence[float] | jax.Array | Decay | Callable[[Any], Any] | AdaptiveMu | None


class MuPlan(NamedTuple):
    """What is known of μ before a run.

    Attributes:
        given: (epochs, n) the leading weights; none if they are automatic.
        progress: (epochs,) how far the automatic weights have moved, from 0 to 1.
        target: the balance that an adaptive μ holds, or None.
        described: as JSON values.
    """

    given: Any
    progress: np.ndarray
    target: float | None
    described: Any


def plan_mu(mu: Mu, schema: Schema, epochs: int) -> MuPlan:
    if mu is not None and schema.live and schema.live.into == "distances" and not schema.frozen:
        raise InputError(f"the context {schema.context.name} has only the label's columns, and so takes no mu")
    # A pooled model loses accuracy and settles less if the label's share falls, so there it stays.
    moves = kind_of(schema.context).weights is not None or all(map(sends_places, schema.blocks))
    plan = MuPlan(np.zeros((epochs, 0)), np.linspace(0, int(moves), epochs), None, "automatic")
    if isinstance(mu, AdaptiveMu):
        plan = plan._replace(target=mu.target, described={"adaptive": asdict(mu)})
        return plan if mu.start is None else plan._replace(given=_completed(np.full((epochs, 1), mu.start)))
    if isinstance(mu, Decay) or callable(mu):
        given = as_real(sample("scheduled mu1", mu, np.arange(epochs), epochs - 1, 1))[:, None]
        return plan._replace(given=_completed(given), described={"schedule": describe("scheduled mu1", mu, epochs, 1)})
    if mu is None:
        return plan
    weights = _checked(mu, schema.n_weights)
    given = _completed(namespace(weights).tile(weights[None], (epochs, 1)))
    return plan._replace(given=given, described="traced" if is_traced(weights) else weights.tolist())


def held_mu(mu: Sequence[float], plan: MuPlan) -> MuPlan:
    """A trained level's own weights, throughout."""
    return plan._replace(given=np.tile(mu, (len(plan.given), 1)), described=list(mu))


def mu_as_text(described: Any) -> str:
    """`MuPlan.described`, for a table."""
    if isinstance(described, list):
        return " ".join(f"{weight:g}" for weight in described)
    if isinstance(described, str):
        return described
    if "schedule" in described:
        return "{shape} from {start:g} to {end:g}".format(**described["schedule"])
    start, target = described["adaptive"]["start"], described["adaptive"]["target"]
    return f"adaptive from {'automatic' if start is None else format(start, 'g')}, target {target:g}"


def mu_as_written(mu: Any, described: Any) -> tuple[float, ...]:
    """float32 weights as the shortest numbers that stand for them, and given ones as they were given."""
    found = [float(str(weight)) for weight in np.asarray(mu, np.float32)]
    given = _completed(np.array([described]))[0].tolist() if isinstance(described, list) else []
    return tuple([*given, *found[len(given) :]][: len(found)])


@partial(jax.jit, static_argnames=("layout", "context", "target"))
def next_mu(
    given: Float[Array, " m"],
    progress: Float[Array, ""],
    variances: Float[Array, " K"],
    past: tuple[Array, Array, Array] | None,
    layout: Layout,
    context: Context,
    target: float | None,
) -> tuple[Float[Array, " n"], Float[Array, " K"], Float[Array, ""]]:
    """μ for one epoch, the diagonal of Λ, and the weighted variance of an input.

    For an adaptive μ, `past` is the epochs done, the last μ and the last balance.
    """
    given, progress, variances, past = fenced((given, progress, variances, past))
    spreads, own = jax.ops.segment_sum(variances, layout.groups, n_groups(layout)), kind_of(context).weights
    rule = automatic if own is None else partial(own, context)
    mu = fill(given, spreads) if len(given) else rule(spreads, progress)
    if target is not None and past is not None:
        done, last, balance = past
        # A level with no context that varies, such as a pooled stack's first, has nothing to trade.
        can_trade = spreads[:2].all() & ~jnp.isnan(balance)
        steered = jnp.where(can_trade, fill(steer(last, rule(spreads, 0.0), balance, target), spreads), last)
        mu = jnp.where(done > 0, steered, mu)
    return fenced((mu, mu[layout.groups], jnp.sum(mu**2 * spreads)))


def n_groups(layout: Layout) -> int:
    """The length of a level's μ."""
    return max([CHILDREN, *layout.frozen]) + 1


def _completed(given: Any) -> Any:
    """μ2 = 1 − μ1, where that is all that was given."""
    return namespace(given).hstack([given, 1 - given]) if given.shape[1] == 1 else given


def _checked(mu: Any, n_weights: int) -> Any:
    weights = jnp.atleast_1d(jnp.asarray(mu, jnp.float32)) if is_traced(mu) else check_weights(mu)
    if is_traced(mu):
        check_shape("mu", weights, (None,), ", or be a number")
    if len(weights) > n_weights:
        meaning = "label, children and parents" if n_weights == 3 else "label and children; it reads no parents"
        raise InputError(f"mu has {len(weights)} weights, but this model takes at most {n_weights} ({meaning})")
    if is_traced(mu):
        return weights
    if len(weights) == 1 and weights[0] > 1:
        raise InputError(f"a single mu means (mu, 1 - mu), so it must be from 0 to 1; got {weights[0]:g}")
    if len(weights) > 1 and not 1e-6 <= max(weights) <= 1e3:
        raise InputError(f"the largest weight in mu must be from 1e-06 to 1000; got {weights.tolist()}")
    return weights
