"""Figures in one style that is safe for colour-blind readers. docs/plots.md shows them.

Each function draws on the matplotlib `ax` that it is given, and returns it. None needs a display.
"""

from ._atlas import atlas
from ._colour_bars import share_colours
from ._curves import sweep_curves, training_curves
from ._fields import receptive_field, receptive_field_on_map
from ._graphs import graph
from ._maps import class_map, component_plane, hit_map, region_map, u_matrix, unit_map
from ._members import members
from ._saving import save
from ._shares import shares
from ._structures import activity_map, generated_figure, substructures, trace
from ._style import subplots

__all__ = [
    "activity_map",
    "atlas",
    "class_map",
    "component_plane",
    "generated_figure",
    "graph",
    "hit_map",
    "members",
    "receptive_field",
    "receptive_field_on_map",
    "region_map",
    "save",
    "share_colours",
    "shares",
    "subplots",
    "substructures",
    "sweep_curves",
    "trace",
    "training_curves",
    "u_matrix",
    "unit_map",
]
