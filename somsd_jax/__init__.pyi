# The public names. `__init__.py` imports each one from here when it is first used.

from . import core, datasets, estimators, indices, plots
from ._atlas import Atlas
from ._base.errors import InputError
from ._data.graphs import Graphs
from ._data.joining import concatenate
from ._evaluation import Monitor, evaluate
from ._inputs.labels import Labels
from ._inputs.lattice import Lattice
from ._model.files.somsd_map import export
from ._model.fit import fit
from ._model.model import Encoding, Model
from ._model.restarts import Restarts
from ._outliers.outliers import Outliers, find_outliers
from ._page import Explorer, write_report
from ._prediction.classification import Classification, classify
from ._prediction.embedding import embed
from ._prediction.predictor import Explanation, Predictor
from ._prediction.stack import learn
from ._readers import from_networkx, from_rdkit, read, to_networkx, write
from ._search.near_duplicates import Pair
from ._search.search import Match, SearchIndex
from ._storage import load, save
from ._sweeps import by_epoch, compare, format_table, summarize, sweep
from ._units.markers import Marker, find_markers
from ._units.regions import Clusters, Region, cluster
from ._units.units import Substructure, Unit, describe_units
from .core._internal import AdaptiveMu, Batch, Context, Decay, Online, Supervised, mu_from_squared, mu_to_squared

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
    "Pair",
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
    "learn",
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
