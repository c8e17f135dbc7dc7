"""The weights μ: from what the user gave as `mu` to those of each epoch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from .._base.conversion import as_numbers
from .._base.errors import InputError
from .._base.hosting import hostable
from .._base.tracing import AnyArray, as_real, fenced, is_traced, namespace, sum_by, with_rows
from .._inputs.table import CHILDREN, Layout
from ._checks import check_shape
from ._contexts.context import Context, kind_of
from ._contexts.spec import Spec
from ._measures.index import Index
from ._recipe import Recipe
from ._schedules import Decay, describe_schedule, sample

_LARGEST_STEP = 3.0
"""The most that one epoch multiplies or divides μ1/μ2 by."""
_RANGE = 1000.0
"""How far μ1/μ2 may move from its automatic value, either way, if the balance cannot be reached."""


@dataclass(frozen=True)
class AdaptiveMu:
    """Steer μ1 after every epoch, so that the map resolves the children's labels about as well as its own.

    The balance of an epoch is σ_π²(i, p) over the paths of length 1, pooled over all units, divided by the
    mean label error. It rises with μ1, so the controller lowers μ1 when the balance is above the target.

    Attributes:
        start: μ1 in the first epoch, with μ2 = 1 − μ1; by default the automatic weights.
        target: the balance to hold.
    """

    start: float | None = None
    target: float = 1.5

    def __post_init__(self) -> None:
        if self.start is not None and not (isinstance(self.start, Real) and 0 < self.start < 1):
            raise InputError(f"an adaptive mu must start above 0 and below 1; got {self.start!r}")
        if not (isinstance(self.target, Real) and 0 < self.target < math.inf):
            raise InputError(f"the target of an adaptive mu must be above 0 and finite; got {self.target!r}")
        object.__setattr__(self, "start", None if self.start is None else float(self.start))
        object.__setattr__(self, "target", float(self.target))


Mu = float | Sequence[float] | jax.Array | Decay | Callable[[Any], Any] | AdaptiveMu | None


class MuPlan(NamedTuple):
    """What is known of μ before a run, for each epoch or for one.

    Attributes:
        given: the leading weights; none if they are automatic.
        progress: how far the automatic weights have moved, from 0 to 1.
        last_label_share: where they take the label's share of a distance, against the children's.
        target: the balance that an adaptive μ holds.
    """

    given: Float[AnyArray, "*epochs m"]
    progress: Float[AnyArray, "*epochs"]
    last_label_share: Float[AnyArray, "*epochs"]
    target: Float[AnyArray, "*epochs"] | None = None


def plan_mu(mu: Mu, spec: Spec, recipe: Recipe, epochs: int) -> MuPlan:
    if mu is not None and spec.live and spec.live.into == "distances" and not spec.frozen:
        raise InputError(f"the context {spec.context.name} has only the label's columns, and so takes no mu")
    automatic = MuPlan(np.zeros((epochs, 0)), np.linspace(0, 1, epochs), np.full(epochs, recipe.last_label_share))
    if mu is None:
        return automatic
    if isinstance(mu, AdaptiveMu):
        return plan_mu(mu.start, spec, recipe, epochs)._replace(target=np.full(epochs, mu.target))
    if isinstance(mu, Decay) or callable(mu):
        first_weights = as_real(sample("scheduled mu1", mu, np.arange(epochs), epochs - 1, 1))
        return automatic._replace(given=_completed(first_weights[:, None]))
    weights = _checked(mu, spec.n_weights)
    return automatic._replace(given=_completed(namespace(weights).tile(weights[None], (epochs, 1))))


def describe_mu(mu: Mu, epochs: int) -> Any:
    """As JSON values."""
    if mu is None:
        return "automatic"
    if isinstance(mu, AdaptiveMu):
        return {"adaptive": asdict(mu)}
    if isinstance(mu, Decay) or callable(mu):
        return {"schedule": describe_schedule("scheduled mu1", mu, epochs, 1)}
    return check_weights(mu).tolist()


def mu_as_text(described: Any) -> str:
    """The result of `describe_mu`, for a table."""
    if isinstance(described, list):
        return " ".join(f"{weight:g}" for weight in described)
    if isinstance(described, str):
        return described
    if "schedule" in described:
        return "{shape} from {start:g} to {end:g}".format(**described["schedule"])
    start, target = described["adaptive"]["start"], described["adaptive"]["target"]
    return f"adaptive from {'automatic' if start is None else format(start, 'g')}, target {target:g}"


def mu_as_written(mu: Float[AnyArray, " n"], described: Any = None) -> tuple[float, ...]:
    """float32 weights as the shortest numbers that stand for them, and given ones as they were given."""
    found = [float(str(weight)) for weight in np.asarray(mu, np.float32)]
    given = _completed(np.array([described]))[0].tolist() if isinstance(described, list) else []
    return tuple([*given, *found[len(given) :]][: len(found)])


@hostable
def next_mu(
    plan: MuPlan, variances: Float[AnyArray, " K"], past: tuple[Any, Any, Any], *, layout: Layout, context: Context
) -> tuple[Float[AnyArray, " n"], Float[AnyArray, " K"], Float[AnyArray, ""]]:
    """μ for one epoch, the diagonal of Λ, and the weighted variance of an input.

    `past` is the epochs done, the last μ and the last balance, which an adaptive μ reads.
    """
    xp = namespace(variances)
    (given, progress, last_label_share, target), variances, (done, last, balance) = fenced((plan, variances, past))
    spreads, own = sum_by(layout.groups, variances, n_groups(layout)).astype(np.float32), kind_of(context).weights
    rule = partial(_automatic, last_label_share) if own is None else partial(own, context)
    mu = _fill(given, spreads) if len(given) else rule(spreads, progress)
    if target is not None:
        # A level with no context that varies, such as a pooled stack's first, has nothing to trade.
        can_trade = spreads[:2].all() & ~xp.isnan(balance)
        steered = xp.where(can_trade, _fill(_steer(last, rule(spreads, 0.0), balance, target), spreads), last)
        mu = xp.where(done > 0, steered, mu)
    return fenced((mu, mu[layout.groups], xp.sum(mu**2 * spreads)))


def balance_of(paths: Index, label_error: Float[AnyArray, ""]) -> Float[AnyArray, ""]:
    """From C_π(1)'s parts. It is NaN where there is nothing to weigh: no edges, or no label error."""
    xp, counts = namespace(paths, label_error), as_real(paths.counts)
    divisor = counts.sum() * as_real(label_error)
    return xp.float32((paths.per_unit * counts).sum() / xp.where(divisor > 0, divisor, np.nan))


def _steer(mu: Array, automatic: Array, balance: Array, target: Array) -> Float[AnyArray, " 2"]:
    """The next epoch's μ1 and μ2, which add up to 1."""
    xp = namespace(mu)
    step = xp.clip(target / xp.maximum(balance, 1e-30), 1 / _LARGEST_STEP, _LARGEST_STEP)
    centre = automatic[0] / automatic[1]
    odds = xp.clip(step * mu[0] / mu[1], centre / _RANGE, centre * _RANGE)
    return xp.stack([odds, xp.ones_like(odds)]) / (1 + odds)


def n_groups(layout: Layout) -> int:
    """The length of a level's μ."""
    return max([CHILDREN, *layout.frozen]) + 1


def _completed(given: Float[AnyArray, "epochs m"]) -> Float[AnyArray, "epochs n"]:
    """μ2 = 1 − μ1, where that is all that was given."""
    return namespace(given).hstack([given, 1 - given]) if given.shape[1] == 1 else given


def _checked(mu: Any, n_weights: int) -> Float[AnyArray, " m"]:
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


def mu_from_squared(weights: Sequence[float]) -> tuple[float, ...]:
    """The papers' μ, adding up to 1, from weights on squared differences such as the C program's."""
    return _normalised(np.sqrt(check_weights(weights)))


def mu_to_squared(mu: Sequence[float]) -> tuple[float, ...]:
    """Weights on squared differences, adding up to 1, such as the C program takes, from the papers' μ."""
    return _normalised(check_weights(mu) ** 2)


def _automatic(last_label_share: Array, spreads: Float[AnyArray, " n"], progress: ArrayLike) -> Float[AnyArray, " n"]:
    """μ_k² ∝ 1/D_k at first. As the run goes from 0 to 1, the label's share moves geometrically to its last.

    A group that cannot vary gets no weight.
    """
    xp = namespace(spreads)
    shares = with_rows(xp.ones_like(spreads), 0, last_label_share**progress)
    mu = xp.where(spreads > 0, xp.sqrt(shares / spreads), 0)
    mu = xp.where(mu.any(), mu, 1)
    return mu / mu.sum()


def _fill(given: Float[AnyArray, " m"], spreads: Float[AnyArray, " n"]) -> Float[AnyArray, " n"]:
    """One level's μ from two or three weights. Left out, μ3 keeps its automatic ratio to μ2."""
    xp = namespace(spreads)
    if len(given) >= len(spreads):
        return given[: len(spreads)]
    return xp.append(given, given[1] * xp.where(spreads[1:].all(), xp.sqrt(spreads[1] / spreads[2]), 1))


def check_weights(values: float | Sequence[float] | AnyArray) -> np.ndarray:
    weights = np.atleast_1d(as_numbers("mu", values))
    if weights.ndim != 1 or not (weights.size and np.isfinite(weights).all() and np.all(weights >= 0)):
        raise InputError(f"mu must be finite weights of at least 0; got {weights.tolist()}")
    return weights


def _normalised(weights: np.ndarray) -> tuple[float, ...]:
    if not weights.any():
        raise InputError("the weights must not all be 0")
    return tuple((weights / weights.sum()).tolist())
