"""The combinations of settings that a sweep tries."""

import inspect
import itertools
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from .._base.errors import InputError, check_choice, check_type
from .._model.run import Run
from .columns import NAMED

_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(Run).parameters.items()
    if name not in ("graphs", "seed")
}


class Choice(NamedTuple):
    """One run of a sweep.

    Attributes:
        settings: arguments of `fit`, with the seed.
        shown: the settings that get columns, of those that a table does not always have.
        names: columns with the user's names for the values.
    """

    settings: dict[str, Any]
    shown: Collection[str]
    names: dict[str, str]


def combine(
    seeds: Iterable[int], listed: dict[str, Any], fixed: dict[str, Any], vary: Mapping[str, Any] | None
) -> list[Choice]:
    """`listed` holds the values of `mus` and its like, under the names that `fit` has for them."""
    check_type("vary", vary, Mapping | None, "settings of fit and their values, such as {'slots': [2, 4]}")
    vary = vary or {}
    axes = {name: _values(f"{name}s", values) for name, values in listed.items()}
    given = [name for name, value in fixed.items() if not _is_default(name, value)]
    for name, values in vary.items():
        check_choice("a setting to vary", name, _DEFAULTS)
        if name in given or any(value is not None for _, value in axes.get(name, ())):
            keyword = f"{name}s" if name in axes else name
            raise InputError(f"{name} is in vary, and also given as {keyword}=; keep one")
        axes[name] = _values(f"vary[{name!r}]", values)
    axes["seed"] = _values("seeds", seeds)
    # The papers' recipe gets no cell unless it varies, so that it finds the rows of earlier releases.
    shown = {*vary, *given} - ({"recipe"} - vary.keys())
    return [
        Choice(
            fixed | {setting: value for setting, (_, value) in zip(axes, combination, strict=True)},
            shown,
            {setting + NAMED: name for setting, (name, _) in zip(axes, combination, strict=True) if name},
        )
        for combination in itertools.product(*axes.values())
    ]


def _is_default(name: str, value: Any) -> bool:
    return type(value) is type(_DEFAULTS[name]) and value == _DEFAULTS[name]


def _values(place: str, values: Any) -> list[tuple[str | None, Any]]:
    """Each with its name, if it has one."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{place} must be a list of the values to try; got {values!r}")
    if isinstance(values, Mapping) and not all(isinstance(name, str) and name for name in values):
        raise InputError(f"the names in {place} must be text; got {list(values)}")
    found: list[Any] = list(values.items() if isinstance(values, Mapping) else ((None, value) for value in values))
    if not found:
        raise InputError(f"{place} holds no value to try")
    return found
