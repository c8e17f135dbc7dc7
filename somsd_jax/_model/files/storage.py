"""The model file: a NumPy archive of plain arrays and a JSON header. docs/formats.md describes it."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np

from ..._base.errors import InputError
from ..._base.files import PathLike, is_overblown, is_stream, read_bytes, write_bytes
from ..._base.replacing import MODEL, check_output
from ..._data.checks import FLOAT32_MAX
from ..._inputs.lattice import Lattice, MatrixLattice
from ...core import Som
from ...core._internal import n_groups
from ..model import Model, spec_of
from . import somsd_map
from .model_header import OtherModel, header_of, progress_of, read_header, spec_from

_START_BYTES = 2**20
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError


def save(model: Model, path: PathLike) -> None:
    """Write a model, with all its levels and their history, atomically. Parts of your own are named, not stored."""
    content = as_bytes(model)
    check_output(path, MODEL)
    write_bytes(path, content)


def load(path: PathLike, *, label_width: int | None = None) -> Model:
    """For the commands, which can give no parts of the user's own. Of a predictor's file, it is the map."""
    return parse(read_stored(path), path, label_width)


def read_stored(path: PathLike) -> bytes:
    """The content of a model's or a predictor's file. Any other is refused by its start, as it may be huge."""
    if not is_stream(path) and not is_archive(start := read_bytes(path, _START_BYTES)):
        somsd_map.end_of_header(start, path)
    return read_bytes(path)


def as_bytes(model: Model, *, is_checkpoint: bool = False) -> bytes:
    header = header_of(model) | {"checkpoint": is_checkpoint}
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    codes = spec_of(model).labelling.codes
    arrays |= {f"vectors_{k}": code.vectors for k, code in enumerate(codes) if code.vectors is not None}
    if isinstance(model.lattice, MatrixLattice):
        arrays |= {"distances": model.lattice.distances, "positions": model.lattice.positions}
    for i, level in enumerate(model.levels):
        arrays |= {f"codebook_{i}": level.codebook, f"weights_{i}": np.asarray(level.som.weights)}
        arrays |= {f"memory_{i}_{k}": array for k, array in enumerate(level._memory)}
    archive = io.BytesIO()
    np.savez(archive, **arrays)  # type: ignore[arg-type]
    return archive.getvalue()


def is_archive(content: bytes) -> bool:
    return content.startswith(b"PK")


def parse(content: bytes, path: PathLike, label_width: int | None = None, parts: Mapping[str, Any] = {}) -> Model:
    if not is_archive(content):
        if parts:
            raise InputError(f"{path}: a map of the authors' program has no {' or '.join(parts)} of your own")
        return somsd_map.parse(content, path, label_width)
    with naming_damage(path):
        return _model(_Archive(content), path, parts)


def header_in(content: bytes, path: PathLike) -> dict[str, Any]:
    with naming_damage(path):
        return read_header(_Archive(content).header)


@contextmanager
def naming_damage(path: PathLike, kind: str = "model") -> Iterator[None]:
    try:
        yield
    except OtherModel as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: the {kind} file is damaged, truncated or not a {kind} ({error})") from None


class _Archive:
    def __init__(self, content: bytes) -> None:
        # Reading each member whole makes zipfile verify its checksum.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if is_overblown(size := sum(member.file_size for member in archive.infolist()), len(content)):
                raise ValueError(f"it would unpack to {size:,} bytes")
            self._members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}

    @property
    def header(self) -> Any:
        return json.loads(self._array("header").tobytes())

    def numbers(self, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """Finite float32 numbers. A size of None may be any."""
        array = self._array(name)
        if array.ndim != len(shape) or any(
            size not in (None, own) for size, own in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"its {name} has the shape {array.shape}")
        if array.dtype.kind not in "fiu" or not (np.abs(array) <= FLOAT32_MAX).all():
            raise ValueError(f"its {name} holds values that are not finite")
        return array.astype(np.float32)

    def optional(self, name: str, shape: tuple[int | None, ...]) -> np.ndarray | None:
        return self.numbers(name, shape) if name in self._members else None

    def memory(self, level: int, n_units: int) -> tuple[np.ndarray, ...]:
        """Version 3 has only the classes of a supervised run, under a name of their own."""
        if f"classes_{level}" in self._members:
            return (self.numbers(f"classes_{level}", (n_units, None)),)
        count = sum(name.startswith(f"memory_{level}_") for name in self._members)
        return tuple(self._array(f"memory_{level}_{k}") for k in range(count))

    def _array(self, name: str) -> np.ndarray:
        if name not in self._members:
            raise ValueError(f"it has no {name}")
        return np.load(io.BytesIO(self._members[name]), allow_pickle=False)


def _lattice(archive: _Archive, header: Mapping[str, Any], parts: Mapping[str, Any]) -> Lattice:
    if "lattice" in parts:
        return parts["lattice"]
    distances = archive.optional("distances", (header["lattice"]["width"],) * 2)
    if distances is None:
        return Lattice(**header["lattice"])
    return Lattice.from_distances(distances, archive.numbers("positions", (len(distances), 2)))


def _model(archive: _Archive, path: PathLike, parts: Mapping[str, Any]) -> Model:
    header = read_header(archive.header)
    # Before anything of that size is built.
    if header["labelling"]["n_numbers"] > archive.numbers("codebook_0", (None, None)).shape[1]:
        raise ValueError("its label has more numbers than its codebook has columns")
    vectors = [archive.optional(f"vectors_{k}", (len(known), None)) for k, known in enumerate(header["categories"])]
    spec, levels = spec_from(header, _lattice(archive, header, parts), vectors, parts), list[Model]()
    for i, level in enumerate(header["levels"]):
        n_units, layout = spec.lattice.n_units, spec.layouts[i]
        codebook = archive.numbers(f"codebook_{i}", (n_units, layout.n_columns))
        som = Som(
            jnp.asarray(codebook), jnp.asarray(archive.numbers(f"weights_{i}", (layout.n_columns,))), spec.lattice
        )
        if len(level["mu"]) != n_groups(layout):
            raise ValueError(f"level {i} has {len(level['mu'])} weights in its mu")
        progress = progress_of(header) if level is header["levels"][-1] else None
        levels.append(
            Model(
                som=som,
                mu=tuple(level["mu"]),
                settings=header["settings"],
                _spec=spec,
                _below=tuple(levels),
                _rows=tuple(level["history"]),
                _memory=archive.memory(i, n_units),
                _is_parted=level["parted"],
                _unfinished=f"{path}: the model is unfinished: {progress}; resume its run to finish it"
                if progress
                else None,
            )
        )
    return levels[-1]


def kind_of_file(path: PathLike) -> str | None:
    """For a checkpoint "unfinished" or "finished", otherwise "model" or "other"; None with nothing to lose."""
    if is_stream(path) or not Path(path).is_file() or not Path(path).stat().st_size:
        return None
    try:
        header = header_in(read_bytes(path), path) if is_archive(read_bytes(path, 2)) else None
    except InputError:
        header = None
    if header is None:
        return "other"
    return "unfinished" if progress_of(header) else "finished" if header["checkpoint"] else "model"
