"""Sequences, in which a step's child is its past and its parent its future. No prediction may read the future."""

import shlex

from .._base.errors import InputError
from .._data.graphs import Graphs
from .._data.siblings import are_unbranched
from .._model.model import Model, spec_of


def are_sequences(graphs: Graphs) -> bool:
    """Whether all the graphs are directed chains, and some have more than one step."""
    return are_unbranched(graphs) and graphs.depth is not None


def causal_levels(model: Model, source: str | None = None) -> Model:
    """The levels on which the unit of a step depends on that step and its past alone. `source` names the data."""
    spec = spec_of(model)
    if all(block.links == "children" for block in spec.frozen):
        return model
    if spec.context.sweeps:
        raise InputError(
            f"the data is sequences, and the context {spec.context.name} shows each step its future; to predict "
            f"steps, train a model that does not: somsd train {shlex.quote(source or 'DATA')} --context merge "
            "-o MODEL, with the same options for reading. In Python, give context=Context('merge')"
        )
    return model.level(0)
