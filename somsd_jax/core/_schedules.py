"""How a radius, a rate or a weight changes over a run. Schedules are evaluated outside the kernels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Float

from .._base.errors import InputError, check_choice
from .._base.tracing import AnyArray, as_number, is_traced

Shape = Literal["linear", "exponential", "gaussian"]
Schedule: TypeAlias = Callable[[Any], Any]
"""A function from the step to a value, as in optax."""


@dataclass(frozen=True)
class Decay:
    """A value that moves from `start` to `end` over a run. What is left out takes the rule's default.

    At the share s of the run, "linear" is start + (end − start)·s, "exponential" is start·(end/start)^s and
    "gaussian" is start·(end/start)^(s²). The authors' rate, α₀·exp(−4s²), is Decay(α₀, α₀·e⁻⁴, "gaussian").
    For `core.train`, the start and the end may be traced.
    """

    start: float | None = None
    end: float | None = None
    shape: Shape | None = None

    def __post_init__(self) -> None:
        if self.shape is not None:
            check_choice("the shape of a decay", self.shape, get_args(Shape))
        for name in ("start", "end"):
            value = getattr(self, name)
            if value is not None:
                if not _is_number(value):
                    raise InputError(f"the {name} of a decay must be a number; got {value!r}")
                object.__setattr__(self, name, as_number(value))

    def schedule(self, steps: int) -> Schedule:
        """The optax schedule that reaches `end` at step `steps`. The default shape is linear."""
        start, end, steps = self.start, self.end, max(steps, 1)
        if start is None or end is None:
            raise InputError(f"a schedule needs a start and an end; got {self}")
        if self.shape in (None, "linear"):
            import optax  # Slow to import, and the default rule does without it.

            return optax.linear_schedule(start, end, steps)
        if not (is_traced(start, end) or (start > 0 and end > 0)):
            raise InputError(f"a decay of the shape {self.shape} needs a start and an end above 0; got {self}")
        power = 2 if self.shape == "gaussian" else 1
        # optax's exponential decay branches on its rate, which therefore could not be traced.
        return lambda step: start * (end / start) ** (step / steps) ** power


Setting: TypeAlias = float | Decay | Schedule | None
"""A starting value, a `Decay`, any optax schedule, or None for the default."""


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) or (isinstance(value, jax.Array) and value.ndim == 0)


def check_setting(name: str, setting: Any, most: float = math.inf) -> None:
    if setting is None or callable(setting):
        return
    if not (isinstance(setting, Decay) or _is_number(setting)):
        raise InputError(f"the {name} must be a number, a Decay or an optax schedule; got {setting!r}")
    decay = setting if isinstance(setting, Decay) else Decay(setting)
    if is_traced(decay.start, decay.end):
        return
    limit = f" and at most {most:g}" if math.isfinite(most) else " and finite"
    if decay.start is not None and not (0 < decay.start <= most and math.isfinite(decay.start)):
        raise InputError(f"the {name} must be above 0{limit}; got {decay.start:g}")
    if decay.end is not None and not (0 <= decay.end <= most and math.isfinite(decay.end)):
        raise InputError(f"the final {name} must be at least 0{limit}; got {decay.end:g}")


def complete(setting: Setting, start: float, end: Callable[[float], float], shape: Shape) -> Decay | Schedule:
    """Fill in what a setting leaves out. `end` is a function of the start."""
    if callable(setting):
        return setting
    given = setting if isinstance(setting, Decay) else Decay(setting)
    start = start if given.start is None else given.start
    return Decay(start, end(start) if given.end is None else given.end, given.shape or shape)


def sample(
    name: str, setting: Decay | Schedule, steps: np.ndarray, last: int, most: float
) -> Float[AnyArray, " steps"]:
    """The float32 values at these steps of a run that ends at step `last`."""
    counts = steps.astype(np.int32)
    try:
        # Under `jit` too the values are found now, unless the schedule holds a traced number.
        with jax.ensure_compile_time_eval():
            found = setting.schedule(last)(counts) if isinstance(setting, Decay) else jax.vmap(setting)(counts)
    except jax.errors.JAXTypeError:
        # A plain Python function, with `if` or `max`, cannot be traced.
        found = [setting(step) for step in steps.tolist()]  # type: ignore[operator]
    if is_traced(found):
        return jnp.asarray(found, jnp.float32)
    values = np.asarray(found, np.float32)
    is_wrong = ~((values >= 0) & (values <= most) & np.isfinite(values))
    if is_wrong.any():
        i = is_wrong.argmax()
        raise InputError(f"the {name} must stay finite and from 0 to {most:g}, but is {values[i]:g} at step {steps[i]}")
    return values


def describe_schedule(name: str, setting: Decay | Schedule, n_steps: int, most: float) -> dict[str, Any]:
    """A schedule as JSON values. A function is known by its values, rounded so that devices agree on them."""
    steps = np.unique(np.linspace(0, n_steps - 1, 257).astype(int))
    values = [float(f"{value:.4g}") for value in sample(name, setting, steps, n_steps, most)]
    if isinstance(setting, Decay):
        return {"start": setting.start, "end": setting.end, "shape": setting.shape or "linear"}
    return {"start": values[0], "end": values[-1], "shape": "custom", "values": values}
