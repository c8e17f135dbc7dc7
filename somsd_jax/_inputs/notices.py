"""How the user learns of vertices that a model reads less exactly, such as those of an unseen category."""

import logging
import warnings

from .._data.checks import error_in
from .._data.graphs import Graphs

LOG = logging.getLogger("somsd_jax")

_ORDINARY_SHARE = 0.01
"""Nearly every large test set has a few such vertices, so those alone are no cause for a warning."""


def notify(graphs: Graphs, cause: str, n_affected: int, vertex: int | None = None) -> None:
    message = str(error_in(graphs, cause, vertex))
    if n_affected > _ORDINARY_SHARE * graphs.n_vertices:
        warnings.warn(message, stacklevel=3)
    else:
        LOG.info(message)
