"""The map format of the SOM-SD authors' C program. docs/formats.md describes it."""

import re
import struct
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import jax.numpy as jnp
import numpy as np

from ... import core
from ..._base.errors import InputError
from ..._base.files import PathLike, text_lines, write_bytes
from ..._base.replacing import EXPORTED_MAP, check_output
from ..._data.checks import FLOAT32_MAX
from ..._inputs.lattice import Lattice, Topology, is_flat
from ...core._internal import mu_from_squared, mu_to_squared
from ..model import Model, rows_of, spec_of

T = TypeVar("T")

_MAP_LINE = re.compile(rb"(?<=[\r\n])[ \t]*map[ \t]*(\r\n|\r|\n)", re.IGNORECASE)
_BYTE_ORDERS = {"1234": "<", "4321": ">"}
# The C program reads only the first letters, and itself writes "rectagonal".
_TOPOLOGIES: dict[str, Topology] = {"hex": "hexagonal", "rec": "rectangular"}


class _MapError(Exception):
    """What is wrong with the file. `parse` adds its name."""


def export(model: Model, path: PathLike) -> None:
    """Write a plain SOM-SD in the binary map format of the authors' C program, atomically."""
    spec = spec_of(model)
    check_output(path, EXPORTED_MAP)
    if len(model.levels) > 1 or spec.context.name not in ("parents", "all-levels"):
        raise InputError(f"{path}: the authors' map format holds only a plain SOM-SD of one level; got {model}")
    if spec.distance is not None or not is_flat(spec.lattice):
        raise InputError(f"{path}: the authors' map format has no torus, and no lattice or distance of your own")
    lattice, codebook, labelling = model.lattice, model.codebook.astype("<f4"), spec.labelling
    if labelling.codes or labelling.gapped:
        held = "categories" if labelling.codes else "marks for gaps"
        raise InputError(f"{path}: the authors' map format holds only numbers, and the model's label has {held}")
    # The format has no scaling, so it moves into the codebook and the label's weight.
    scales = np.array(labelling.scales or [1.0])
    if not np.allclose(scales, scales[0]):
        raise InputError(
            f"{path}: the authors' map format has one weight for the whole label, and the model scales each column, "
            'so the map would choose other winners; train with --scale none, or Labels(scale="none")'
        )
    if labelling.scales:
        centred = codebook[:, : len(scales)] * scales
        codebook[:, : len(scales)] = centred + labelling.centres
        if np.abs(codebook[:, : len(scales)] - (centred + labelling.centres)).max() > np.ptp(centred) / 1e4 > 0:
            raise InputError(f"{path}: the labels lie too far from 0 for the format's float32; subtract their mean")
    mu1, mu2 = mu_to_squared((model.mu[0] / np.sqrt(np.mean(scales**2)), *model.mu[1:]))
    header = [
        "#Written by: somsd_jax",
        f"#LabelWidth={model.label_width}",
        f"Iteration={len(rows_of(model)) or model.settings.get('epochs', 0)}",
        f"Dim={codebook.shape[1]}",
        f"Xdim={lattice.width}",
        f"Ydim={lattice.height}",
        "Byteorder=1234",
        f"Neighborhood={'bubble' if model.settings.get('neighbourhood') == 'bubble' else 'gaussian'}",
        f"Topology={lattice.topology}",
        f"Trainmu1={mu1!r}",
        f"Trainmu2={mu2!r}",
        "map\n",
    ]
    name_lengths = np.zeros((len(codebook), 1), "<f4")
    write_bytes(path, "\n".join(header).encode() + np.hstack([codebook, name_lengths], dtype="<f4").tobytes())


def end_of_header(content: bytes, path: PathLike) -> re.Match[bytes]:
    end = _MAP_LINE.search(content)
    if end is None:
        cause = "it is neither a somsd_jax model nor a map of the authors' program" if content else "it is empty"
        raise InputError(f"{path}: not a model file: {cause}")
    return end


def parse(content: bytes, path: PathLike, label_width: int | None) -> Model:
    end = end_of_header(content, path)
    header_lines = text_lines(content[: end.start()], path)
    pairs = (line.partition("=") for line in header_lines)
    header = {key.strip().lower(): value.strip().lower() for key, _, value in pairs}
    try:
        topology = _value(header, "Topology", lambda name: _TOPOLOGIES[name[:3]], "hexagonal")
        lattice = Lattice(_value(header, "Xdim", int), _value(header, "Ydim", int), topology)
        shape = lattice.n_units, _value(header, "Dim", _positive)
        if header.get("byteorder", "0") == "0":
            lines = text_lines(content[end.end() :], path)
            codebook, named = _text_units(lines, len(header_lines) + 2, *shape)
        else:
            order = _value(header, "Byteorder", _BYTE_ORDERS.__getitem__)
            codebook, named = _binary_units(content[end.end() :], order, *shape)
        is_finite = (np.abs(codebook) <= FLOAT32_MAX).all(axis=1)
        if not is_finite.all():
            raise _MapError(f"unit {is_finite.argmin()} holds a value that is not finite in float32")
        if "#labelwidth" in header:
            label_width = _value(header, "#LabelWidth", int)
        model = _model(header, lattice, codebook, label_width)
    except (_MapError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    if named:
        warnings.warn(f"{path}: the names of the units are left out", stacklevel=3)
    return model


def _model(header: dict[str, str], lattice: Lattice, codebook: np.ndarray, label_width: int | None) -> Model:
    squared = [_value(header, f"Trainmu{k}", float, "0") for k in range(1, 5)]
    if any(squared[2:]):
        raise _MapError("the map reads parents or targets (Trainmu3, Trainmu4); only plain SOM-SD maps can be read")
    if not any(squared):
        raise _MapError("the header has no weights; add Trainmu1 and Trainmu2")
    if label_width is None:
        raise _MapError("the authors' maps do not record the label width; give label_width (--label-width)")
    mu = mu_from_squared(squared[:2])
    weights = np.where(np.arange(codebook.shape[1]) < label_width, *mu)
    som = core.Som(jnp.asarray(codebook, jnp.float32), jnp.asarray(weights, jnp.float32), lattice)
    model = Model.from_som(som, label_width=label_width)
    places = codebook[:, label_width:].reshape(len(codebook), model.n_slots, 2)
    if np.any((places < -2) | (places > [lattice.width, lattice.height])):
        raise _MapError(f"the map's labels are wider than {label_width}: later columns hold values off the grid")
    settings = {
        "epochs": _value(header, "Iteration", int, "0"),
        "neighbourhood": header.get("neighborhood", "gaussian"),
        "lacks_label_width": "#labelwidth" not in header,
    }
    return replace(model, mu=mu, settings=settings)


def _value(header: dict[str, str], key: str, convert: Callable[[str], T], default: str | None = None) -> T:
    text = header.get(key.lower(), default)
    if text is None:
        raise _MapError(f"the header has no {key}")
    try:
        return convert(text)
    except (KeyError, ValueError):
        raise _MapError(f"cannot use {key}={text}") from None


def _positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _binary_units(body: bytes, order: str, n_units: int, dim: int) -> tuple[np.ndarray, bool]:
    vectors: list[list[float]] = []
    position, named = 0, False
    while len(vectors) < n_units and position + 4 * dim + 4 <= len(body):
        *vector, name_length = struct.unpack_from(f"{order}{dim}fI", body, position)
        vectors.append(vector)
        position += 4 * dim + 4 + name_length
        named |= name_length > 0
    if len(vectors) < n_units or position > len(body):
        raise _MapError(f"the map is truncated or damaged: it ends after {len(vectors)} of {n_units} units")
    if body[position:].strip():
        raise _MapError(f"the map is damaged: {len(body) - position} bytes follow its {n_units} units")
    return np.array(vectors), named


def _text_units(lines: list[str], first_line: int, n_units: int, dim: int) -> tuple[np.ndarray, bool]:
    vectors, named = [], False
    for number, line in enumerate(lines, first_line):
        if not line or line.startswith("#"):
            continue
        cells = line.split()
        try:
            vectors.append([float(cell) for cell in cells[:dim]])
        except ValueError as error:
            raise _MapError(f"line {number}: {error}") from None
        if len(cells) not in (dim, dim + 1):
            raise _MapError(f"line {number}: expected {dim} numbers and perhaps a name, found {len(cells)} cells")
        named |= len(cells) > dim
    if len(vectors) != n_units:
        raise _MapError(f"the header promises {n_units} units, but the file has {len(vectors)}")
    return np.array(vectors), named
