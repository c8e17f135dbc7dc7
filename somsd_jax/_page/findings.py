"""What the explorer says of all the graphs, from one encoding of them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from .._atlas import atlas_of_levels
from .._base.errors import InputError
from .._data.classes import Per, are_of_vertices, numbered_classes
from .._data.graphs import Graphs
from .._drawing.depiction import ELEMENT_COLOURS, kind_of
from .._model.model import Model
from .._model.scores import score_levels
from .._outliers.outliers import outliers_of_levels
from .._prediction.predictor import Predictor
from .._prediction.task import Outcome, choose_task
from .._search.space import spreading_mask
from .._units.contents import contents_of
from .._units.markers import Marker, markers_of_levels, surest_alike
from .._units.regions import cluster_level
from .holdings import holdings_of, shown_of
from .lattice import lattice_data
from .levels import unit_data
from .predictions import Predictions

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

    def __init__(
        self, learned: Model | Predictor, graphs: Graphs, n_clusters: int | None, show: str | Iterable[str] = ()
    ) -> None:
        model, predictor, graphs = shown_of(learned, graphs)
        levels = score_levels(model, graphs, warn=True)
        self.holdings = holdings_of(graphs, show)
        self.model, self.graphs, self.kind = model, graphs, kind_of(graphs)
        self.contents = contents_of(model, levels)
        self.classes, numbers = numbered_classes(graphs)
        self.class_per: Per = "vertex" if are_of_vertices(graphs) else "graph"
        self.has_few_classes = len(self.classes) <= _MOST_CLASSES
        counted = numbers if self.class_per == "vertex" else numbers[graphs.offsets[:-1]]
        self._class_sizes = np.bincount(counted[counted >= 0], minlength=len(self.classes))
        # A region's summary counts vertices, and the page counts a graph's class or target once for the graph.
        of_vertices = self.class_per == "vertex" or not np.isnan(graphs.vertex_targets).all()
        # These need nothing of each other, and run mostly outside Python's lock.
        with ThreadPoolExecutor(1) as pool:
            atlas = pool.submit(atlas_of_levels, model, levels)
            self.clusters = [cluster_level(level, n_clusters, outcomes=of_vertices) for level in self.contents]
            units = pool.map(unit_data, self.contents, [numbers] * len(levels), [self.class_per] * len(levels))
            self.outliers = outliers_of_levels(model, levels, levels)
            self.typical = [level.typical(_TYPICAL) for level in self.contents]
            of_classes = self._markers("classes") if self.has_few_classes else []
            self.markers = of_classes + self._markers("targets")
            self.places, self.units = atlas.result().places, list(units)
        self.predictions = predictor and Predictions(predictor, graphs, self.kind == "molecule")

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
            "classPer": self.class_per,
            "classSizes": self._class_sizes,
            "hasFewClasses": self.has_few_classes,
            "markers": self.markers,
        }

    def _markers(self, of: Outcome) -> list[dict[str, Any]]:
        try:
            _, per = choose_task(self.graphs, of, None)
            markers = markers_of_levels(self.contents, of, per)
        except InputError:  # The data has no such outcome.
            return []
        leaders = surest_alike(markers, self.contents, per)
        alike = np.bincount(leaders, minlength=len(markers))
        return [
            {
                "unit": marker.y * self.model.lattice.width + marker.x,
                "name": None if marker.class_ is None else str(marker.class_),
                "per": per,
                "part": self._part_text(marker),
                "standsFor": int(count),
                **{field: getattr(marker, field) for field in ("level", "holders", "mean", "base", "p")},
            }
            for marker, count in zip(markers, alike, strict=True)
        ]

    def _part_text(self, marker: Marker) -> str:
        """A sketch always has the neighbours, though the first level of a stack may not see them."""
        contents = self.contents[marker.level]
        return marker.sketch if contents.reach.steps or contents.reach.below else contents.sketch(marker.row, 0)
