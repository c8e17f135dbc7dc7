"""Figures in one style that is safe for colour-blind readers. docs/plots.md shows them.

Each function draws on the matplotlib `ax` that it is given, and returns it. None needs a display.
"""

from ._curves import sweep_curves, training_curves
from ._fields import receptive_field, receptive_field_on_map
from ._maps import class_map, component_plane, hit_map, u_matrix, unit_map
from ._structures import activity_map, generated_figure, graph, substructures, trace
from ._style import save, subplots

__all__ = [
    "activity_map",
    "class_map",
    "component_plane",
    "generated_figure",
    "graph",
    "hit_map",
    "receptive_field",
    "receptive_field_on_map",
    "save",
    "subplots",
    "substructures",
    "sweep_curves",
    "trace",
    "training_curves",
    "u_matrix",
    "unit_map",
]
