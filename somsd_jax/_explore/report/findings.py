"""What the explorer says of all the graphs, from one encoding of them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..._analysis.depiction import ELEMENT_COLOURS, kind_of
from ..._analysis.evaluation import score_levels
from ..._analysis.prediction import Outcome, choose_task
from ..._base.errors import InputError
from ..._data.classes import are_of_vertices, numbered_classes
from ..._data.graphs import Graphs
from ..._inputs.lattice import period_of
from ..._models.model import Model
from ..atlas import atlas_of_levels, nearest_graphs
from ..contents import contents_of
from ..markers import markers_of_levels
from ..outliers import outliers_of_levels
from ..regions import cluster_level
from .levels import unit_data

_NEAREST, _TYPICAL = 6, 9


class Findings:
    """Of G graphs on L levels.

    Attributes:
        places: (G, 2) in the atlas.
        nearest, similarities: (G, k) the positions of each graph's nearest others, and their scores.
        typical: for each level and unit, its most typical rows.
        units: for each level, the part of the page's `Level` that no sample changes.
    """

    def __init__(self, model: Model, graphs: Graphs, n_clusters: int | None) -> None:
        levels = score_levels(model, graphs, warn=True)
        self.model, self.graphs, self.kind = model, graphs, kind_of(graphs)
        self.contents = contents_of(model, levels)
        self.clusters = [cluster_level(level, n_clusters) for level in self.contents]
        self.places = atlas_of_levels(model, levels).places
        self.nearest, self.similarities = nearest_graphs(levels, self.places, _NEAREST)
        self.outliers = outliers_of_levels(model, levels, levels)
        self.typical = [level.typical(_TYPICAL) for level in self.contents]
        self.classes, numbers = numbered_classes(graphs)
        self.has_vertex_classes = are_of_vertices(graphs)
        self.units = [unit_data(level, numbers) for level in self.contents]
        self.markers = [*self._markers("classes"), *self._markers("targets")]

    def overview(self) -> dict[str, Any]:
        """The page's `PageData`, less the levels and the graphs."""
        graphs, lattice = self.graphs, self.model.lattice
        return {
            "title": Path(graphs.source).name if graphs.source else "SOM-SD explorer",
            "model": repr(self.model),
            "kind": self.kind,
            "directed": bool(graphs.directed),
            "totals": {"graphs": len(graphs), "vertices": graphs.n_vertices},
            "elementColours": ELEMENT_COLOURS,
            "lattice": {
                "width": lattice.width,
                "height": lattice.height,
                "topology": lattice.topology,
                "positions": np.asarray(lattice.positions, np.float32),
                "period": period_of(lattice).tolist() if lattice.periodic else None,
            },
            "classNames": [str(name) for name in self.classes],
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
