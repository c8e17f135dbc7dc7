"""All that the indices need of the graphs, made once on the host, so that they can be measured inside a scan."""

from dataclasses import dataclass, field
from typing import Any

import jax

from ..._base.errors import InputError, check_whole
from ..._data.graphs import Graphs
from ..._inputs.labelling import Coded
from ..._inputs.packing import Inputs
from .._steps.som import Som
from . import purity, quantization, variances
from .index import Index
from .names import Name
from .paths import Paths, list_paths
from .variances import Labelled


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Plan:
    """`paths` has those of each length from 1, and `shapes` those of e and E, unless the data has a cycle."""

    labels: Labelled
    paths: tuple[Paths, ...]
    shapes: dict[str, Any]
    why_no_more_paths: str = field(metadata={"static": True})

    def check(self, name: Name) -> None:
        if name.kind == "sigma_gamma":
            raise InputError("sigma_gamma_j is not measured in a scan; where it is defined, it is slots^j × C_pi_j")
        if name.kind in ("e", "E") and not self.shapes:
            raise InputError(f"{name.kind} compares the shapes of acyclic graphs, and the data has a cycle")
        if name.j is not None:
            check_whole(f"the j of {name.kind}", name.j, int(name.kind == "C_pi"))
            if _length(name) > len(self.paths):
                raise InputError(
                    f"{name.kind}_{name.j} reads paths of length {_length(name)}; {self.why_no_more_paths}"
                )

    def index(self, name: Name, som: Som, inputs: Inputs, winners: Any) -> Index:
        n_units = som.lattice.n_units
        match name.kind:
            case "C":
                return variances.field_variance_by_paths(self.labels, self.paths[_length(name) - 1], winners, n_units)
            case "C_pi":
                return variances.path_variance(self.labels, self.paths[_length(name) - 1], winners, n_units)
            case "e" | "E":
                return purity.purity(self.shapes[name.kind], winners, n_units)
            case "usage":
                return purity.usage(winners, n_units)
            case "u_matrix":
                return quantization.u_matrix(som)
            case "topographic_error":
                return quantization.topographic_error(som, inputs, winners)
        return (quantization.input_error if name.kind == "E_som" else quantization.label_error)(som, inputs, winners)


def make_plan(graphs: Graphs, coded: Coded, depth: int, *, with_shapes: bool = True) -> Plan:
    """What cannot be measured on this data is an error only once it is asked for."""
    paths, shapes, why = [], {}, "give core.prepare a greater depth"
    try:
        for j in range(1, depth + 1):
            paths.append(list_paths(graphs, j))
    except InputError as error:
        why = str(error)
    if with_shapes and graphs.depth is not None:
        below = purity.shapes_below(graphs)
        shapes = {"e": below, "E": purity.shapes_of_graphs(graphs, below)}
    return Plan(Labelled(coded.numbers, tuple(coded.entries.T), coded.sizes).centred(), tuple(paths), shapes, why)


def _length(name: Name) -> int:
    return (name.j or 0) + (name.kind == "C")
