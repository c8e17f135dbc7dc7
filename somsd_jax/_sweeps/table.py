"""The results of a sweep, and their CSV files, which several sweeps may share."""

import itertools
import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pandas as pd

from .._base.errors import InputError
from .._base.files import PathLike, check_writable, is_stream, locked
from .._base.replacing import has_content
from .._base.tables import read_csv, write_csv
from .columns import NAMED, PACKAGES

Row = dict[str, Any]
Runs = dict[str, list[dict[str, str]]]
"""The rows of each run, by its id. The cells are text, so those of other sweeps are written back as they were."""

_TEXT_COLUMNS = "run", "data", "mu", "context", "lattice", "distance", "neighbourhood", "python", *PACKAGES
_TRUTHS = {"True": True, "False": False}


class SweepTable:
    """The finished runs: those that the file held at the start, and those added since."""

    def __init__(self, path: PathLike | None) -> None:
        self.runs: Runs = {}
        self._added: Runs = {}
        self._path, self._lock = path, threading.Lock()
        if path is not None:
            check_writable(path)
            self.runs = _stored_runs(path)

    def add(self, runs: dict[str, list[Row]]) -> None:
        texts = {run_id: list(map(_as_texts, rows)) for run_id, rows in runs.items()}
        with self._lock:
            self.runs |= texts
            self._added |= texts
            if self._path is not None:
                _merge(self._path, self._added)

    def frame(self, run_ids: Iterable[str]) -> pd.DataFrame:
        """These runs' rows as the file would give them, so that a resumed sweep returns the same table."""
        rows = [row for run_id in run_ids for row in self.runs[run_id]]
        return pd.DataFrame({name: _values(name, [row.get(name, "") for row in rows]) for name in _header(rows)})


def merge_into(path: PathLike, table: pd.DataFrame) -> None:
    """Write the rows of these runs, or of their epochs, to a file that keeps those of its other runs."""
    _merge(path, _by_run(map(_as_texts, table.to_dict("records"))), "epoch" in table)


def _merge(path: PathLike, runs: Runs, by_epoch: bool = False) -> None:
    if is_stream(path):
        _write(path, runs)
        return
    with locked(path):
        _write(path, _stored_runs(path, by_epoch) | runs)


def _write(path: PathLike, runs: Runs) -> None:
    rows = list(itertools.chain(*runs.values()))
    header = _header(rows)
    write_csv(path, header, ([row.get(name, "") for name in header] for row in rows))


def _header(rows: list[dict[str, str]]) -> list[str]:
    """The device comes last, so a row that has it is whole."""
    return sorted(dict.fromkeys(itertools.chain(*rows)), key=lambda name: name == "device")


def _stored_runs(path: PathLike, by_epoch: bool = False) -> Runs:
    if not has_content(path):
        return {}
    try:
        header, *lines = read_csv(path)
        if len(set(header)) < len(header) or any(len(line) != len(header) for line in lines):
            raise ValueError("its rows do not fit its header")
        if "run" not in header or "seed" not in header:
            raise KeyError("seed" if "run" in header else "run")
        runs = _by_run(dict(zip(header, line, strict=True)) for line in lines)
        if not by_epoch:
            _check_whole(runs)
    except (KeyError, ValueError) as error:
        cause = f"it has no column {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path}: not the table of a sweep, or damaged: {cause}; remove it, or choose another name"
        ) from None
    return runs


def _check_whole(runs: Runs) -> None:
    for run_id, rows in runs.items():
        has_every_level = [float(row["level"]) for row in rows] == list(range(int(float(rows[0]["levels"]))))
        if not has_every_level or not all(row["device"] for row in rows):
            raise ValueError(f"the rows of the run {run_id} are not whole")


def _by_run(rows: Iterable[dict[str, str]]) -> Runs:
    runs: Runs = {}
    for row in rows:
        runs.setdefault(row["run"], []).append(row)
    return runs


def _as_texts(row: Row) -> dict[str, str]:
    return {name: "" if pd.isna(cell) is True else str(cell) for name, cell in row.items()}


def _values(name: str, cells: list[str]) -> list[Any]:
    """Of the narrowest type that fits all the cells, with NaN for an empty one. A name such as 007 stays text."""
    if name not in _TEXT_COLUMNS and not name.endswith(NAMED):
        for convert in int, float, _TRUTHS.__getitem__:
            with suppress(KeyError, ValueError):
                return [convert(cell) if cell else math.nan for cell in cells]
    return [cell or math.nan for cell in cells]
