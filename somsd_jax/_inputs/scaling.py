"""Whether a label's numbers keep their units. Maps are float32, and a distance adds up all the columns."""

import warnings
from typing import NamedTuple

import numpy as np

from .._data.checks import error_in
from .._data.graphs import Graphs

LARGEST_LABEL = 1e15
"""Beyond this, sums of squared differences overflow float32."""
MOST_OFFSET = 100.0
"""How many spreads from 0 a column may lie. float32 then still has five digits for its differences."""

_LEAST_SPREAD = 1e-12
_ALIKE = 3
"""The largest ratio of two spreads in one unit. The columns of the papers' data differ by a factor of under 2."""


class Summary(NamedTuple):
    """(n,) for each column of numbers, over all the training data. A constant's spread is exactly 0."""

    means: np.ndarray
    spreads: np.ndarray
    least: np.ndarray
    most: np.ndarray


def can_keep_units(numbers: Summary) -> bool:
    """Whether the columns that vary are alike, and of a size that float32 can square."""
    varies = numbers.spreads > 0
    if not varies.any():
        return True
    _, spreads, least, most = (values[varies] for values in numbers)
    if spreads.max() < _LEAST_SPREAD or np.max(most - least) > LARGEST_LABEL / MOST_OFFSET / 2:
        return False
    # Pixels, flags and ratings lie on one scale. Scaling would blow up the columns that seldom leave its floor.
    share_a_scale = np.ptp(least) == 0 and np.mean(most == most.max()) > 0.5
    return bool(share_a_scale or spreads.max() <= _ALIKE * spreads.min())


def has_offset(numbers: Summary, most_offset: float) -> bool:
    spread = numbers.spreads.max(initial=0)
    return bool(spread and np.abs(numbers.means).max() > most_offset * spread)


def check_unscaled(graphs: Graphs, numbers: Summary) -> None:
    """For numbers that the user wants as they are: they must differ by more than float32 rounds away."""
    spread, varies = float(np.linalg.norm(numbers.spreads)), numbers.spreads > 0
    if not spread:
        return
    if spread < _LEAST_SPREAD:
        raise error_in(graphs, f"the labels differ by about {spread:.1g}, too little for float32; use --scale auto")
    rounding = float(np.spacing(np.float32(np.abs([numbers.least[varies], numbers.most[varies]]).max())))
    if rounding > spread / 100:
        warnings.warn(
            f"float32 rounds the labels to steps of {rounding:.2g}, and they vary by only {spread:.2g}; "
            "use --scale auto, or subtract their mean first",
            stacklevel=4,
        )
