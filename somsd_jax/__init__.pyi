# The public names. `__init__.py` imports each one from here when it is first used.

from . import core, datasets, estimators, indices, plots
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

__version__: str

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
    "estimators",
    "evaluate",
    "export",
    "find_outliers",
    "fit",
    "from_networkx",
    "indices",
    "load",
    "mu_from_squared",
    "mu_to_squared",
    "plots",
    "read",
    "save",
    "sweep",
    "to_networkx",
    "write",
    "write_report",
]
