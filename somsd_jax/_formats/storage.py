"""The model file: a NumPy archive of plain arrays and a JSON header. docs/formats.md describes it."""

import io
import json
import zipfile
import zlib
from typing import Any

import jax.numpy as jnp
import numpy as np

from .. import core
from .._base.errors import InputError
from .._base.files import PathLike, read_bytes, write_bytes
from .._inputs.labels import Code, Labelling
from .._inputs.lattice import Lattice
from .._models.model import Model, check_model
from .._models.wiring import Wiring
from ..core._contexts.context import Context
from . import somsd_map

FORMAT = "somsd_jax model"
VERSION = 2

_LISTS = "label_names", "category_names", "centres", "scales"


def save(model: Model, path: PathLike) -> None:
    """Write a model, with all its levels and their history, atomically."""
    check_model(model)
    labelling = model._wiring.labelling
    header = {
        "format": FORMAT,
        "version": VERSION,
        **model._wiring.describe(),
        "strict": model._wiring.strict,
        "labelling": {name: getattr(labelling, name) for name in ("n_numbers", *_LISTS)},
        "categories": [code.known for code in labelling.codes],
        "settings": model.settings,
        "levels": [{"mu": level.mu, "history": level._rows} for level in model.levels],
    }
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= {f"vectors_{k}": code.vectors for k, code in enumerate(labelling.codes) if code.vectors is not None}
    for i, level in enumerate(model.levels):
        arrays |= {f"codebook_{i}": level.codebook, f"weights_{i}": np.asarray(level.som.weights)}
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    write_bytes(path, archive.getvalue())


def load(path: PathLike, *, label_width: int | None = None) -> Model:
    """Read a model file, or a map of the authors' C program.

    Args:
        path: the file; its content decides the format.
        label_width: the p of the data. The C program's maps need it, since they do not record where the
            label ends. Other files ignore it.
    """
    return parse(read_bytes(path), path, label_width)


def is_archive(content: bytes) -> bool:
    return content.startswith(b"PK")


def parse(content: bytes, path: PathLike, label_width: int | None = None) -> Model:
    if not is_archive(content):
        return somsd_map.parse(content, path, label_width)
    try:
        return _parse_archive(content)
    except _NewerFile as error:
        raise InputError(f"{path}: {error}") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path}: the model file is damaged, truncated or not a model ({error})") from None


class _NewerFile(Exception):
    pass


def _parse_archive(content: bytes) -> Model:
    # Reading each member whole makes zipfile verify its checksum.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}

    def array(name: str) -> np.ndarray:
        if name not in members:
            raise ValueError(f"it has no {name}")
        return np.load(io.BytesIO(members[name]), allow_pickle=False)

    header = json.loads(array("header").tobytes())
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    if header["version"] > VERSION:
        raise _NewerFile(
            f"the model file has format version {header['version']}, newer than this release's {VERSION}; "
            "upgrade somsd_jax"
        )
    lattice = Lattice(**header["lattice"])
    if header["version"] == 1:
        lists: dict[str, list[Any]] = {name: [] for name in _LISTS}
        header |= {"strict": False, "labelling": {"n_numbers": header["label_width"], **lists}, "categories": []}
    codes = tuple(
        Code(tuple(known), array(f"vectors_{k}") if f"vectors_{k}" in members else None)
        for k, known in enumerate(header["categories"])
    )
    learned = {name: tuple(header["labelling"][name]) for name in _LISTS}
    labelling = Labelling(header["labelling"]["n_numbers"], codes=codes, **learned)
    if len(labelling.columns) != header["label_width"] or {len(labelling.centres), len(labelling.scales)} not in (
        {0},
        {labelling.n_numbers},
    ):
        raise ValueError("its label's parts do not add up")
    context = Context(**header["context"])
    wiring = Wiring(lattice, context, labelling, header["slots"], header["directed"], header["strict"])
    levels: list[Model] = []
    for i, level in enumerate(header["levels"]):
        codebook, weights = array(f"codebook_{i}"), array(f"weights_{i}")
        if codebook.shape != (lattice.n_units, wiring.n_columns(i)) or weights.shape != codebook.shape[1:]:
            raise ValueError(f"the codebook of level {i} has the shape {codebook.shape}")
        if not (np.isfinite(codebook).all() and np.isfinite(weights).all()):
            raise ValueError(f"level {i} holds values that are not finite")
        som = core.Som(jnp.asarray(codebook, jnp.float32), jnp.asarray(weights, jnp.float32), lattice)
        past: dict[str, Any] = {
            "settings": header["settings"],
            "_rows": tuple(level["history"]),
            "_below": tuple(levels),
        }
        levels.append(Model(som=som, mu=tuple(level["mu"]), _wiring=wiring, **past))
    return levels[-1]
