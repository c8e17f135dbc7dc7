"""What the explorer says of all the graphs, from one encoding of them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._atlas import atlas_of_levels
from .._base.errors import InputError
from .._data.classes import are_of_vertices, numbered_classes
from .._data.graphs import Graphs
from .._drawing.depiction import ELEMENT_COLOURS, kind_of
from .._model.model import Model
from .._model.scores import score_levels
from .._outliers.outliers import outliers_of_levels
from .._prediction.task import Outcome, choose_task
from .._search.space import spreading_mask
from .._units.contents import contents_of
from .._units.markers import markers_of_levels
from .._units.regions import cluster_level
from .holdings import as_model_reads, holdings_of
from .lattice import lattice_data
from .levels import unit_data

_TYPICAL = 9
_MOST_CLASSES = 1000
"""More are names rather than classes, and each would cost a test of every unit and an entry in a menu."""


class Findings:
    """Of G graphs on L levels.

    Attributes:
        places: (G, 2) in the atlas.
        typical: for each level and unit, its most typical rows.
        units: for each level, the part of the page's `Level` that no sample changes.
    """

    def __init__(self, model: Model, graphs: Graphs, n_clusters: int | None, show: str | Iterable[str] = ()) -> None:
        graphs = as_model_reads(model, graphs)
        levels = score_levels(model, graphs, warn=True)
        self.holdings = holdings_of(graphs, show)
        self.model, self.graphs, self.kind = model, graphs, kind_of(graphs)
        self.contents = contents_of(model, levels)
        self.classes, numbers = numbered_classes(graphs)
        self.has_vertex_classes, self.has_few_classes = are_of_vertices(graphs), len(self.classes) <= _MOST_CLASSES
        # These need nothing of each other, and run mostly outside Python's lock.
        with ThreadPoolExecutor(1) as pool:
            atlas = pool.submit(atlas_of_levels, model, levels)
            self.clusters = [cluster_level(level, n_clusters) for level in self.contents]
            units = pool.map(unit_data, self.contents, [numbers] * len(levels))
            self.outliers = outliers_of_levels(model, levels, levels)
            self.typical = [level.typical(_TYPICAL) for level in self.contents]
            of_classes = self._markers("classes") if self.has_few_classes else []
            self.markers = of_classes + self._markers("targets")
            self.places, self.units = atlas.result().places, list(units)

    def overview(self) -> dict[str, Any]:
        """The page's `PageData`, less the levels and the graphs."""
        graphs, lattice = self.graphs, self.model.lattice
        mask = spreading_mask(graphs, lattice)
        return {
            "title": Path(graphs.source).name if graphs.source else "SOM-SD explorer",
            "model": repr(self.model),
            "kind": self.kind,
            "smiles": self.holdings.smiles,
            "directed": bool(graphs.directed),
            "totals": {"graphs": len(graphs), "vertices": graphs.n_vertices},
            "elementColours": ELEMENT_COLOURS,
            "lattice": lattice_data(lattice),
            "spreading": {"offsets": mask.indptr, "steps": mask.indices - mask.tocoo().row, "shares": mask.data},
            "classNames": [str(name) for name in self.classes],
            "hasFewClasses": self.has_few_classes,
            "markers": self.markers,
        }

    def _markers(self, of: Outcome) -> list[dict[str, Any]]:
        with suppress(InputError):  # The data has no such outcome.
            _, per = choose_task(self.graphs, of, None)
            return [
                {
                    "unit": marker.y * self.model.lattice.width + marker.x,
                    "name": None if marker.class_ is None else str(marker.class_),
                    "per": per,
                    **{field: getattr(marker, field) for field in ("level", "holders", "mean", "base", "p")},
                }
                for marker in markers_of_levels(self.contents, of, per)
            ]
        return []
