"""The lattice as `browser/data/lattice.js` reads it."""

from typing import Any

import numpy as np

from .._base.arrays import offsets_of
from .._drawing.cells import unit_cells
from .._inputs.lattice import Lattice, period_of


def lattice_data(lattice: Lattice) -> dict[str, Any]:
    """The page's `LatticeData`. The page draws a grid's cells itself, and counts on cells being about 1 wide."""
    cells = unit_cells(lattice)
    sides = {"width": lattice.width, "height": lattice.height, "topology": lattice.topology}
    if cells.across is None:
        period = period_of(lattice).tolist() if lattice.periodic else None
        return sides | {"positions": cells.middles.astype(np.float32), "period": period, "cells": None}

    origin, size = cells.middles.min(axis=0), np.median(cells.sizes)
    middles, corners = (((own - origin) / size).astype(np.float32) for own in (cells.middles, np.vstack(cells.corners)))
    offsets = offsets_of(np.array([len(own) for own in cells.corners]))
    polygons = {"offsets": offsets, "corners": corners, "across": np.concatenate(cells.across)}
    return sides | {"positions": middles, "period": None, "cells": polygons}
