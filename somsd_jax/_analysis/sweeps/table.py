"""The results of a sweep, and their CSV file."""

import io
import itertools
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.errors import InputError
from ..._base.files import PathLike, check_writable, read_bytes, write_bytes
from .columns import NAMED, PACKAGES

Row = dict[str, Any]

_TEXT_COLUMNS = "run", "data", "mu", "python", *PACKAGES
_COUNTS = "slots", "max_categories", "min_count", "restarts"
"""Other sweeps' rows leave these empty, which would turn them into floats."""


class SweepTable:
    """The rows of the finished runs, by the runs' ids, and their file."""

    def __init__(self, path: PathLike | None) -> None:
        self.runs: dict[str, list[Row]] = {}
        self._path, self._lock = path, threading.Lock()
        if path is not None:
            check_writable(path)
        if path is not None and Path(path).is_file() and (content := read_bytes(path)):
            try:
                self.runs = _whole_runs(_parse(content))
            except (KeyError, TypeError, ValueError) as error:
                cause = f"it has no column {error}" if isinstance(error, KeyError) else str(error).strip()
                raise InputError(f"{path}: not the table of a sweep, or damaged: {cause}") from None

    def add(self, runs: dict[str, list[Row]]) -> None:
        with self._lock:
            self.runs |= runs
            if self._path is not None:
                write_bytes(self._path, _as_csv(itertools.chain(*self.runs.values())))

    def frame(self, run_ids: Iterable[str]) -> pd.DataFrame:
        """These runs' rows as the file would give them, so that a resumed sweep returns the same table."""
        return _parse(_as_csv(row for run_id in run_ids for row in self.runs[run_id]))


def _whole_runs(table: pd.DataFrame) -> dict[str, list[Row]]:
    runs: dict[str, list[Row]] = {}
    for run_id, row in zip(table["run"], table.to_dict("records"), strict=True):
        runs.setdefault(run_id, []).append(row)
    for run_id, rows in runs.items():
        has_every_level = [row["level"] for row in rows] == list(range(rows[0]["levels"]))
        if not has_every_level or any(pd.isna(row["device"]) for row in rows):
            raise ValueError(f"the rows of the run {run_id} are not whole")
    return runs


def _as_csv(rows: Iterable[Row]) -> bytes:
    table = pd.DataFrame(rows)
    table = table.astype({name: "Int64" for name in _COUNTS if name in table})
    table["device"] = table.pop("device")  # A row that has its last cell is whole.
    return table.to_csv(index=False, lineterminator="\n").encode()


def _parse(content: bytes) -> pd.DataFrame:
    # Before 3.1, pandas loses a float's last digit unless told not to.
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    precision = {} if is_exact else {"float_precision": "round_trip"}
    named = [name for name in pd.read_csv(io.BytesIO(content), nrows=0) if name.endswith(NAMED)]
    texts = dict.fromkeys([*_TEXT_COLUMNS, *named], str)
    # A user's name such as "None" or "NA" is no gap.
    return pd.read_csv(io.BytesIO(content), dtype=texts, keep_default_na=False, na_values=[""], **precision)
