"""The one place that chooses between the CPU kernel and plain JAX."""

import os
from collections.abc import Sequence
from typing import get_args

import jax

from ..._base.errors import InputError, check_choice
from ..._inputs.layout import Backend, Search


def resolve(backend: Backend) -> Backend:
    """The default, "auto", becomes "jax" off the CPU, and under SOMSD_KERNEL=off."""
    check_choice("the back end", backend, get_args(Backend))
    has_kernel = jax.default_backend() == "cpu" and os.environ.get("SOMSD_KERNEL") != "off"
    return "jax" if backend == "auto" and not has_kernel else backend


def uses_kernel(search: Search, obstacles: Sequence[str] = ()) -> bool:
    """Whether the kernel runs a loop. `obstacles` names what it lacks for that loop, beyond the search's own parts."""
    own = {"a distance of your own": search.distance, "a live message other than the child's place": search.live}
    lacking = [name for name, part in own.items() if part is not None] + list(obstacles)
    if lacking and search.backend == "numba":
        raise InputError(f"the back end numba cannot run {' or '.join(lacking)}; use the back end auto or jax")
    return resolve(search.backend) != "jax" and not lacking
