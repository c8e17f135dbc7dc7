"""Figures as files, of the size that was asked for."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, BboxTransformTo

from .._base.errors import check_choice
from .._base.files import PathLike, write_bytes
from .._base.replacing import PICTURE, check_output

_NO_DATE: dict[str, dict[str, Any]] = {".png": {}, ".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
# Journals refuse matplotlib's default Type 3 fonts.
_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "somsd", "savefig.bbox": "standard"}
_MARGIN, _ROUNDING = 3 / 72, 1e-6
"""In inches."""
_MOST_ROUNDS, _LEAST_SHARE = 6, 0.3


def save(figure: Figure, path: PathLike, *, dpi: float = 150, trim: bool = False) -> None:
    """Write a PNG, PDF or SVG file atomically, of exactly the figure's size. The same figure gives the same bytes.

    The axes make room for whatever would be cut off. If that is not enough, the file grows, with a warning.
    With `trim`, the file takes the size of what is drawn.
    """
    suffix, picture = check_picture_name(path), io.BytesIO()
    check_output(path, PICTURE)
    with matplotlib.rc_context(_SETTINGS), _laid_out(figure, dpi):
        if not (trim or _fit_axes(figure)):
            size = "{:g} x {:g} inches".format(*figure.get_size_inches())
            warnings.warn(f"{path}: the text does not fit {size}, so the file has another size", stacklevel=2)
            trim = True
        box = "tight" if trim else None
        figure.savefig(picture, format=suffix[1:], dpi=dpi, metadata=_NO_DATE[suffix], bbox_inches=box)
    write_bytes(path, picture.getvalue())


def check_picture_name(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    check_choice(f"{path}: the ending of a picture's name", suffix, _NO_DATE)
    return suffix


@contextmanager
def _laid_out(figure: Figure, dpi: float) -> Iterator[None]:
    """The layout is held still, so that what is measured is what is saved. Afterwards the figure is as it was."""
    engine, own_dpi, boxes = figure.get_layout_engine(), figure.dpi, _boxes(figure)
    try:
        figure.set_dpi(dpi)
        if engine:
            # Around axes of a fixed aspect, such as maps, one pass misjudges the margins.
            for _ in range(2):
                engine.execute(figure)
            figure.set_layout_engine("none")
        yield
    finally:
        figure.set_dpi(own_dpi)
        _place(figure, boxes)
        if engine:
            figure.set_layout_engine(engine)


def _fit_axes(figure: Figure) -> bool:
    """Draws the axes in from the sides where something overhangs. If that fails, they are put back."""
    boxes, size, room = _boxes(figure), figure.get_size_inches(), Bbox.unit()
    for _ in range(_MOST_ROUNDS):
        low, high = figure.get_tightbbox().get_points()
        overhang = np.array([-low, high - size])
        if not (overhang > _ROUNDING).any():
            return True
        steps = np.where(overhang > _ROUNDING, overhang + _MARGIN, 0) / size
        room = Bbox(room.get_points() + steps * [[1], [-1]])
        if min(room.size) < _LEAST_SHARE:
            break
        _place(figure, [box.transformed(BboxTransformTo(room)) for box in boxes])
    _place(figure, boxes)
    return False


def _boxes(figure: Figure) -> list[Bbox]:
    return [ax.get_position(original=True) for ax in figure.axes]


def _place(figure: Figure, boxes: list[Bbox]) -> None:
    for ax, box in zip(figure.axes, boxes, strict=True):
        in_layout = ax.get_in_layout()
        ax.set_position(box)
        ax.set_in_layout(in_layout)
