"""A loop's range, shared out among the cores. Entries release Python's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from .._base.machine import n_cores


def in_threads(work: Callable[[int, int], None], start: int, stop: int) -> None:
    """Call `work(first, end)` on parts of the range. A core gets two, as equal parts need not take equally long."""
    cores = n_cores()
    cuts = np.linspace(start, stop, 2 * cores + 1).astype(int).tolist()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(work, *zip(*pairwise(cuts), strict=True)))
