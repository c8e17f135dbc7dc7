"""The JSON header of a model file: how it is written, checked, and brought up from earlier versions."""

import reprlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ..._base.errors import InputError, check_whole
from ..._inputs.edge_labelling import EdgeLabelling
from ..._inputs.labelling import Code, Labelling
from ..._inputs.lattice import Lattice
from ...core._internal import Context, Spec, check_weights, describe_parts, is_same_part
from ..model import Model, spec_of

FORMAT = "somsd_jax model"
VERSION = 4

_LISTS = "label_names", "category_names", "centres", "scales", "means", "gapped", "flags"
_NUMBER = int | float
_PART = {"name": str, "results": [_NUMBER]}
_FORM = {
    "lattice": dict,
    "context": dict,
    "label_width": int,
    "slots": int,
    "directed": bool,
    "strict": bool,
    "sorts_children": bool,
    "folds_lists": bool,
    "checkpoint": bool,
    "labelling": {
        "n_numbers": int,
        "label_names": [str],
        "category_names": [str],
        "centres": [_NUMBER],
        "scales": [_NUMBER],
        "means": [_NUMBER],
        "gapped": [int],
        "flags": [int],
    },
    "categories": [[str]],
    "parts": {str: _PART},
    "settings": dict,
    "levels": [{"mu": [_NUMBER], "history": [{str: _NUMBER | None}], "parted": bool}],
}
"""A list stands for any number of its item, and the key `str` for any keys."""
_EDGE_FORM = {
    "label_names": [str],
    "category_names": [str],
    "centres": [_NUMBER],
    "scales": [_NUMBER],
    "vocabularies": [[str]],
}


class OtherModel(Exception):
    """The file is whole, but this release or this call cannot open it."""


def header_of(model: Model) -> dict[str, Any]:
    spec = spec_of(model)
    return {
        "format": FORMAT,
        "version": VERSION,
        **spec.describe(),
        "strict": spec.strict,
        "sorts_children": spec.sorts_children,
        "folds_lists": spec.folds_lists,
        "labelling": {name: getattr(spec.labelling, name) for name in ("n_numbers", *_LISTS)},
        "categories": [code.known for code in spec.labelling.codes],
        "edge_labelling": asdict(spec.edge_labelling) if spec.edge_labelling else None,
        "parts": describe_parts(spec),
        "settings": model.settings,
        "levels": [{"mu": level.mu, "history": level._rows, "parted": level._is_parted} for level in model.levels],
    }


def read_header(header: Any) -> dict[str, Any]:
    """Any version's header, as the present one's."""
    if header["format"] != FORMAT:
        raise ValueError(f"its format is {header['format']!r}")
    check_whole("its version", header["version"], 1)
    if header["version"] > VERSION:
        raise OtherModel(
            f"the model file has format version {header['version']}, newer than this release's {VERSION}; "
            "upgrade somsd_jax"
        )
    if header["version"] < 2:
        labelling: dict[str, Any] = {"n_numbers": header["label_width"]} | {name: [] for name in _LISTS}
        header |= {"strict": False, "labelling": labelling, "categories": []}
    if header["version"] < 3:
        header |= {
            "checkpoint": False,
            "parts": {},
            "levels": [level | {"parted": False} for level in header["levels"]],
        }
    header = {"sorts_children": False, "folds_lists": False} | header
    header["labelling"] = {"means": header["labelling"]["centres"], "gapped": [], "flags": []} | header["labelling"]
    check_form(header, _FORM, "header")
    check_whole("its slots", header["slots"], 0)
    check_whole("its epochs", header["settings"].get("epochs", 0), 0)
    check_whole("its count of levels", len(header["levels"]), 1, header["context"]["levels"])
    for level in header["levels"]:
        check_weights(level["mu"])
    return header


def progress_of(header: Mapping[str, Any]) -> str | None:
    """How far an unfinished run has come; None for a finished model, and for a lower level that was saved alone."""
    levels, epochs = header["levels"], header["settings"].get("epochs", 0)
    done, n_levels = len(levels[-1]["history"]), header["context"]["levels"]
    if 0 < done < epochs or (header["checkpoint"] and len(levels) < n_levels):
        return f"it has had {(len(levels) - 1) * epochs + done} of {n_levels * epochs} epochs"
    return None


def spec_from(
    header: Mapping[str, Any], lattice: Lattice, vectors: list[np.ndarray | None], parts: Mapping[str, Any]
) -> Spec:
    """`parts` has the user's own, by role."""
    stored = header["parts"]
    if missing := [f"{role}= ({part['name']})" for role, part in stored.items() if role not in parts]:
        raise OtherModel(f"the model has parts of your own; in Python, give somsd.load its {' and '.join(missing)}")
    if needless := sorted(parts.keys() - stored.keys()):
        raise OtherModel(f"the model has no {needless[0]} of your own; load it without one")
    labelling, of_edges = _labelling(header, vectors), _edge_labelling(header.get("edge_labelling"))
    try:
        context = Context(**header["context"], blocks=parts["context"].blocks if "context" in parts else None)
        reading = {name: header[name] for name in ("slots", "directed", "strict", "sorts_children", "folds_lists")}
        spec = Spec(context, labelling, edge_labelling=of_edges, **reading).on(lattice, parts.get("distance"))
        given = describe_parts(spec)
    except InputError as error:
        if not parts:
            raise
        raise OtherModel(f"the parts that were given do not fit the model: {error}") from None
    for role, part in stored.items():
        is_resized = role == "lattice" and spec.describe()["lattice"] != header["lattice"]
        if is_resized or role not in given or not is_same_part(part, given[role]):
            raise OtherModel(f"the {role} that was given does not act as {part['name']} did in training")
    return spec


def _labelling(header: Mapping[str, Any], vectors: list[np.ndarray | None]) -> Labelling:
    codes = tuple(Code(tuple(known), own) for known, own in zip(header["categories"], vectors, strict=True))
    learned = {name: tuple(header["labelling"][name]) for name in _LISTS}
    labelling = Labelling(header["labelling"]["n_numbers"], codes=codes, **learned)
    sizes = {len(labelling.centres), len(labelling.scales)}
    is_named = len(labelling.label_names) in (0, labelling.n_numbers)
    if not is_named or sizes not in ({0}, {labelling.n_numbers}) or len(labelling.columns) != header["label_width"]:
        raise ValueError("its label's parts do not add up")
    if not (np.isfinite([labelling.centres, labelling.scales]).all() and all(scale > 0 for scale in labelling.scales)):
        raise ValueError("its label's centres and scales are not finite, or not above 0")
    is_filled = len(labelling.means) == labelling.n_numbers and np.isfinite(labelling.means).all()
    if (labelling.means or labelling.gapped) and not is_filled:
        raise ValueError("its label's means are not finite, or not one for each number")
    if not set(labelling.flags) <= set(range(labelling.n_numbers)):
        raise ValueError("its label's flags are not among its numbers")
    if any(len(set(code.known)) < len(code.known) for code in codes):
        raise ValueError("a vocabulary lists a category twice")
    return labelling


def _edge_labelling(stored: Any) -> EdgeLabelling | None:
    if stored is None:
        return None
    check_form(stored, _EDGE_FORM, "edge label")
    stored = stored | {"vocabularies": map(tuple, stored["vocabularies"])}
    found = EdgeLabelling(**{name: tuple(stored[name]) for name in _EDGE_FORM})
    is_whole = len(found.label_names) == len(found.centres) == len(found.scales)
    is_whole &= len(found.category_names) == len(found.vocabularies)
    if not (is_whole and np.isfinite([found.centres, found.scales]).all() and all(s > 0 for s in found.scales)):
        raise ValueError("its edge label's parts do not add up, or are not finite")
    return found


def check_form(value: Any, form: Any, place: str) -> None:
    if not isinstance(value, type(form) if isinstance(form, list | dict) else form):
        raise ValueError(f"its {place} is {reprlib.repr(value)}")
    if isinstance(form, list):
        for item in value:
            check_form(item, form[0], place)
    elif isinstance(form, dict):
        for key, inner in form.items():
            for name in value if key is str else [key]:
                check_form(value[name], inner, name)
