"""Self-organizing maps for trees and graphs, in functional JAX.

`read` or `Graphs` gives data, `fit` a `Model`, and `Model.encode` the winners. `core` has the pure functions
behind them, `indices` the measures of a map, and `plots` the figures.
"""

import importlib.metadata as _metadata
import pkgutil as _pkgutil
import types as _types

from . import core, datasets, indices
from ._adaptive import AdaptiveMu
from ._classification import Classification, classify
from ._contexts import Context
from ._embedding import embed
from ._errors import InputError
from ._evaluation import Monitor, evaluate
from ._explore.outliers import Outliers, find_outliers
from ._explore.regions import Clusters, cluster
from ._explore.report import write_report
from ._explore.search import Match, SearchIndex
from ._explore.units import Substructure, Unit, describe_units
from ._formats import from_networkx, read, to_networkx, write
from ._formats.somsd_map import export
from ._graphs import Graphs
from ._joining import concatenate
from ._labels import Labels
from ._lattice import Lattice
from ._model import Model
from ._rules import Batch, Online
from ._schedules import Decay
from ._storage import load, save
from ._sweeps import sweep
from ._training import fit
from ._weights import mu_from_squared, mu_to_squared
from ._wiring import Encoding

__version__ = _metadata.version("somsd-jax")

__all__ = [
    "AdaptiveMu",
    "Batch",
    "Classification",
    "Clusters",
    "Context",
    "Decay",
    "Encoding",
    "Graphs",
    "InputError",
    "Labels",
    "Lattice",
    "Match",
    "Model",
    "Monitor",
    "Online",
    "Outliers",
    "SearchIndex",
    "Substructure",
    "Unit",
    "classify",
    "cluster",
    "concatenate",
    "core",
    "datasets",
    "describe_units",
    "embed",
    "evaluate",
    "export",
    "find_outliers",
    "fit",
    "from_networkx",
    "indices",
    "load",
    "mu_from_squared",
    "mu_to_squared",
    "read",
    "save",
    "sweep",
    "to_networkx",
    "write",
    "write_report",
]


def __getattr__(name: str) -> _types.ModuleType:
    # matplotlib is slow to import, so `plots` waits until it is used.
    if name == "plots":
        return _pkgutil.resolve_name(f"{__name__}.plots:")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
