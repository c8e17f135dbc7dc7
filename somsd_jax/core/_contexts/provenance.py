"""A model's map remembers how its model reads graphs, so that nothing mistakes it for a plain map of raw labels."""

from typing import Any

from ..._base.errors import InputError
from .._steps.som import Som, SomWithDistance
from .wiring import Wiring


class ModelSom(Som):
    """A map whose inputs are not the plain ones. JAX rebuilds it without its wiring, but with its class."""

    wiring: Wiring | None = None

    def _replace(self, **changes: Any) -> Any:
        return _wired(type(self), Som(*self)._replace(**changes), self.wiring)


class ScaledSom(ModelSom):
    """One whose labels are not the data's own numbers either."""

    is_scaled = True


def marked(som: Som, wiring: Wiring, level: int) -> Som:
    layout = wiring.layouts[level]
    if wiring.labelling.changes_numbers and layout.n_numbers:
        return _wired(ScaledSom, som, wiring)
    reads_places = (wiring.live is None or wiring.live.steps == 1) and not wiring.search.is_dense
    return Som(*som) if reads_places and not (layout.frozen or wiring.sorts_children) else _wired(ModelSom, som, wiring)


def wiring_of(som: Som, remedy: str, *, for_labels: bool = False) -> Wiring | None:
    """None for a map that reads plain inputs or, `for_labels`, at least plain labels."""
    if isinstance(som, SomWithDistance) and not for_labels:
        raise InputError(f"the map chooses its winners by a distance of your own, which it does not hold; {remedy}")
    if not isinstance(som, ScaledSom if for_labels else ModelSom):
        return None
    if som.wiring is None:
        raise InputError(
            f"the map is from a model with a scaling, a context or a distance, which JAX has not kept; {remedy}"
        )
    return som.wiring


def _wired(kind: type[ModelSom], som: Som, wiring: Wiring | None) -> Som:
    found = kind(*som)
    found.wiring = wiring
    return found
