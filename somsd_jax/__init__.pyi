# The public names. `__init__.py` imports each one from here when it is first used.

from . import core, datasets, estimators, indices, plots
from ._analysis.classification import Classification, classify
from ._analysis.embedding import embed
from ._analysis.evaluation import Monitor, evaluate
from ._analysis.prediction import Explanation, Predictor
from ._analysis.sweeps import by_epoch, compare, format_table, summarize, sweep
from ._base.errors import InputError
from ._data.graphs import Graphs
from ._data.joining import concatenate
from ._explore.atlas import Atlas
from ._explore.markers import Marker, find_markers
from ._explore.outliers import Outliers, find_outliers
from ._explore.regions import Clusters, Region, cluster
from ._explore.report import Explorer, write_report
from ._explore.search import Match, SearchIndex
from ._explore.units import Substructure, Unit, describe_units
from ._formats import from_networkx, from_rdkit, read, to_networkx, write
from ._formats.somsd_map import export
from ._formats.storage import load, save
from ._inputs.labels import Labels
from ._inputs.lattice import Lattice
from ._models.model import Encoding, Model
from ._training.fit import fit
from ._training.restarts import Restarts
from .core._contexts.context import Context
from .core._run.adaptive import AdaptiveMu
from .core._run.examples import Supervised
from .core._run.rules import Batch, Online
from .core._run.schedules import Decay
from .core._run.weights import mu_from_squared, mu_to_squared

__version__: str

__all__ = [
    "AdaptiveMu",
    "Atlas",
    "Batch",
    "Classification",
    "Clusters",
    "Context",
    "Decay",
    "Encoding",
    "Explanation",
    "Explorer",
    "Graphs",
    "InputError",
    "Labels",
    "Lattice",
    "Marker",
    "Match",
    "Model",
    "Monitor",
    "Online",
    "Outliers",
    "Predictor",
    "Region",
    "Restarts",
    "SearchIndex",
    "Substructure",
    "Supervised",
    "Unit",
    "by_epoch",
    "classify",
    "cluster",
    "compare",
    "concatenate",
    "core",
    "datasets",
    "describe_units",
    "embed",
    "estimators",
    "evaluate",
    "export",
    "find_markers",
    "find_outliers",
    "fit",
    "format_table",
    "from_networkx",
    "from_rdkit",
    "indices",
    "load",
    "mu_from_squared",
    "mu_to_squared",
    "plots",
    "read",
    "save",
    "summarize",
    "sweep",
    "to_networkx",
    "write",
    "write_report",
]
