"""The commands keep what XLA compiles, so that only the first of them waits for it."""

import os
import warnings
from pathlib import Path

import jax

_MOST_BYTES = 2**27


def keep_compilations() -> None:
    """In the user's cache folder, unless JAX has been given one."""
    settings = jax.config.values
    if settings["jax_compilation_cache_dir"] or not settings["jax_enable_compilation_cache"]:
        return
    if folder := private_folder():
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_compilation_cache_max_size", _MOST_BYTES)
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        # With a full disk or a damaged entry, JAX compiles as it would without a cache.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")


def private_folder() -> Path | None:
    """JAX runs the code that it finds there, so it is None unless only this user can write to it."""
    try:
        given = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (given if given.is_absolute() else Path.home() / ".cache") / "somsd_jax"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):  # There is no home folder, or it is read-only.
        return None
    is_private = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)
    return folder if is_private else None
