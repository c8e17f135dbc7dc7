"""The predictor's file: a model file with more members, and no pickles. docs/formats.md describes it."""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

import numpy as np
from scipy.sparse import csr_array

from .._base.errors import InputError, check_choice, check_whole
from .._base.files import PathLike
from .._data.classes import Per
from .._model.files import storage
from .._model.files.model_header import OtherModel, check_form
from .._model.model import Model, on_every_level, spec_of
from .calibration import Odds, Widths
from .embedding import activation_mask
from .familiarity import Pool, Seen
from .features import LONGEST_PAST, n_blocks
from .kernels import Kernel
from .predictor import Predictor
from .readout import Readout
from .ridge import Fit
from .tuning import Setting

FORMAT = "somsd_jax predictor"
VERSION = 1

_NUMBER = int | float
_FORM = {
    "per": str,
    "causal": bool,
    "levels": int,
    "kernel": str,
    "spread": _NUMBER,
    "held_out_by": str,
    "speaks_for": str,
    "forward": bool,
    "names": [str],
    "seen": {"categories": [list | None], "edge_categories": [list | None], "ranges": [[_NUMBER]]},
    "answers": [{"name": str, "classes": list | None, "held_out": {str: _NUMBER | None}}],
}


class Stored(NamedTuple):
    """What a file holds: a stack, any predictor on its lower levels, and any description of an estimator."""

    model: Model
    predictor: Predictor | None
    estimator: dict[str, Any] | None = None


def is_predictor(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") and content[30:].startswith(b"predictor.npy")


def as_bytes(stored: Stored) -> bytes:
    model, predictor, arrays = stored.model, stored.predictor, dict[str, Any]()
    header = {"format": FORMAT, "version": VERSION, "readout": None, "estimator": stored.estimator}
    if predictor is not None:
        model = on_every_level(model, settings=predictor.model.settings)
        header["readout"], arrays = _description(predictor), _arrays(predictor)
    archive = io.BytesIO()
    with np.load(io.BytesIO(storage.as_bytes(model))) as of_model:
        np.savez(archive, predictor=np.frombuffer(json.dumps(header).encode(), np.uint8), **of_model, **arrays)
    return archive.getvalue()


def _description(predictor: Predictor) -> dict[str, Any]:
    answers = []
    for name, own in predictor._readouts.items():
        for value in own.classes or ():
            if not isinstance(value, str | int | float):
                raise InputError(f"a file holds only classes that are text or numbers; got {value!r}")
        scores = {key: None if math.isnan(value) else value for key, value in own.held_out.items()}
        answers.append({"name": name, "classes": own.classes, "held_out": scores})
    return {
        **{
            name: getattr(predictor, name)
            for name in ("per", "levels", "kernel", "spread", "held_out_by", "speaks_for")
        },
        "causal": bool(predictor._past),
        "past": predictor._past,
        "forward": predictor._first.pool.is_forward,
        "names": predictor._names,
        "seen": predictor._seen._asdict(),
        "answers": answers,
    }


def _arrays(predictor: Predictor) -> dict[str, np.ndarray]:
    rows = predictor._first.pool.rows
    arrays = {"items": predictor._items, "offsets": rows.indptr, "units": rows.indices, "hits": rows.data}
    for k, own in enumerate(predictor._readouts.values()):
        named: dict[str, Any] = {
            "items": own.items,
            "rows": own.pool.groups,
            "folds": own.pool.folds,
            "truth": own.truth,
        }
        named |= {"guess": own.guess, "held": own.held, "held_chances": own.held_chances.astype(np.float32)}
        named |= own.fit._asdict() | (own.odds or own.widths)._asdict()  # type: ignore[union-attr]
        arrays |= {f"answer_{k}_{name}": array for name, array in named.items()}
    return arrays


def parse(content: bytes, path: PathLike, parts: Mapping[str, Any] = {}) -> Stored:
    """`parts` are those of the user's own, as for a model."""
    with storage.naming_damage(path, "predictor"):
        archive = _Archive(content)
        header = json.loads(archive.array("predictor", "u", (None,)).tobytes())
        if header["format"] != FORMAT:
            raise ValueError(f"its format is {header['format']!r}")
        check_whole("its version", header["version"], 1)
        if header["version"] > VERSION:
            versions = f"format version {header['version']}, newer than this release's {VERSION}"
            raise OtherModel(f"the predictor's file has {versions}; upgrade somsd_jax")
        check_form(header, {"readout": dict | None, "estimator": dict | None}, "header")
        if not (header["readout"] or header["estimator"]):
            raise ValueError("it holds no read-out")
    model = storage.parse(content, path, parts=parts)
    with storage.naming_damage(path, "predictor"):
        check_form(model.settings.get("reading", {}), {str: str | bool}, "way of reading")
        return Stored(
            model, _predictor(archive, header["readout"], model) if header["readout"] else None, header["estimator"]
        )


class _Archive:
    """Its members are not compressed, so no array is larger than the file."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        members = self._zip.infolist()
        if any(own.compress_type for own in members) or sum(own.file_size for own in members) > len(content):
            raise ValueError("its members are compressed, or claim more bytes than it has")

    def array(self, name: str, kinds: str, shape: tuple[int | None, ...]) -> np.ndarray:
        """Finite numbers of one of NumPy's kinds. A size of None may be any."""
        stream = io.BytesIO(self._zip.read(f"{name}.npy"))
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"its {name} is no plain array")
        found, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        fits = len(found) == len(shape) and all(size in (None, own) for size, own in zip(shape, found, strict=True))
        if dtype.kind not in kinds or not fits:
            raise ValueError(f"its {name} has the shape {found} and the type {dtype}")
        array = np.frombuffer(stream.read(), dtype).reshape(found, order="F" if by_column else "C")
        if not np.isfinite(array).all():
            raise ValueError(f"its {name} holds values that are not finite")
        return array.astype(dtype.newbyteorder("="))

    def places(self, name: str, size: int | None, among: int) -> np.ndarray:
        places = self.array(name, "i", (size,))
        if not len(places) or places.min() < 0 or places.max() >= among:
            raise ValueError(f"its {name} lie outside 0 to {among - 1}")
        return places


def _predictor(archive: _Archive, header: dict[str, Any], stack: Model) -> Predictor:
    check_form(header, _FORM, "read-out")
    check_choice("its kernel", header["kernel"], get_args(Kernel))
    check_choice("its per", header["per"], get_args(Per))
    check_whole("its levels", header["levels"], 1, len(stack.levels))
    model, predictor = stack.level(header["levels"] - 1), Predictor.__new__(Predictor)
    activation_mask(model.lattice, header["spread"])
    past = header["past"] if header["causal"] else 0
    check_whole("its past", past, int(header["causal"]), LONGEST_PAST)
    width = header["levels"] * model.lattice.n_units * n_blocks(model, header["per"], past)
    units = archive.places("units", None, width)
    hits, offsets = archive.array("hits", "f", units.shape), archive.places("offsets", None, len(units) + 1)
    rows = csr_array((hits, units, offsets), (len(offsets) - 1, width), np.float32)
    rows.check_format()
    setting = Setting(header["kernel"], width, header["spread"])

    predictor.model, predictor.per, predictor._past = model, header["per"], past
    predictor.held_out_by, predictor.speaks_for = header["held_out_by"], header["speaks_for"]
    predictor._names, predictor._seen = header["names"], _seen(header["seen"], model)
    predictor._items = archive.places("items", len(header["names"]), 2**62)
    predictor._readouts = {
        answer["name"]: _readout(archive, f"answer_{k}_", answer, header, setting, rows)
        for k, answer in enumerate(header["answers"])
    }
    if not predictor._readouts:
        raise ValueError("it has no answer")
    return predictor


def _readout(
    archive: _Archive, prefix: str, answer: dict[str, Any], header: dict[str, Any], setting: Setting, rows: csr_array
) -> Readout:
    def numbers(name: str, *shape: int) -> np.ndarray:
        return archive.array(prefix + name, "f", shape)

    items, classes = archive.places(prefix + "items", None, len(header["names"])), answer["classes"]
    n, width = len(items), 1 if classes is None else len(classes)
    groups, folds = archive.places(prefix + "rows", n, rows.shape[0]), archive.places(prefix + "folds", n, 2**31)
    landmarks = archive.places(prefix + "landmarks", None, rows.shape[0])
    fit = Fit(landmarks, numbers("weights", len(landmarks), width), numbers("constant", width))
    if classes is None:
        truth, held = numbers("truth", n), numbers("held", n)
        odds, widths = None, Widths(numbers("terms", 3), numbers("least"))
    else:
        check_form(classes, [str | int | float], "classes")
        truth, held = (archive.places(prefix + name, n, width) for name in ("truth", "held"))
        odds, widths = Odds(numbers("slopes", 2), numbers("biases", width), numbers("handicaps", width)), None
    chances = numbers("held_chances", n, len(classes or ()))
    scores = {key: math.nan if value is None else value for key, value in answer["held_out"].items()}
    pool, guess = Pool(rows, groups, folds, header["forward"]), numbers("guess", width)
    return Readout(setting, pool, items, truth, classes, fit, guess, held, chances, scores, odds, widths)


def _seen(stored: dict[str, Any], model: Model) -> Seen:
    seen, spec = Seen(*(stored[name] for name in Seen._fields)), spec_of(model)
    check_form([names or [] for names in seen.categories + seen.edge_categories], [[str]], "categories")
    of_edges = len(spec.edge_labelling.category_names) if spec.edge_labelling else 0
    counts = len(spec.labelling.codes), of_edges, spec.labelling.n_numbers
    if (len(seen.categories), len(seen.edge_categories), len(seen.ranges)) != counts or any(
        len(pair) != 2 for pair in seen.ranges
    ):
        raise ValueError("what it has seen does not fit the model's label")
    return seen
