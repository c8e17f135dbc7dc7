"""The indices of both papers, and the usual SOM measures. docs/indices.md defines them.

They take graphs and winners, and a map only where they need its codebook, so they can score any model. Those that
return an `Index` also take traced winners and maps, under `jit` and `vmap`.
"""

from ..core._internal import Index, Moments
from ._paths import PathStatistics, PathTable, path_statistics, path_table
from ._quantization import best_matches, input_error, label_error, topographic_error, u_matrix, usage
from ._structure import (
    context_variance,
    graph_purity,
    path_variance,
    receptive_fields,
    receptive_variance,
    subgraph_purity,
)
from ._temporal import memory_depth, temporal_error

__all__ = [
    "Index",
    "Moments",
    "PathStatistics",
    "PathTable",
    "best_matches",
    "context_variance",
    "graph_purity",
    "input_error",
    "label_error",
    "memory_depth",
    "path_statistics",
    "path_table",
    "path_variance",
    "receptive_fields",
    "receptive_variance",
    "subgraph_purity",
    "temporal_error",
    "topographic_error",
    "u_matrix",
    "usage",
]
