"""What the experiments share: their data, their scale and their form."""

import json
import subprocess
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax.core._internal import resolve

FIGURES = Path(__file__).parents[1] / "figures"

Grid = tuple[int, int]

QUICK_GRID = 6, 4


class Data(NamedTuple):
    source: str
    train: somsd.Graphs
    test: somsd.Graphs | None

    def held_out(self) -> "Data":
        """For choosing settings: a random quarter of the training graphs takes the test set's place."""
        held = np.random.default_rng(0).permutation(len(self.train)) % 4 == 0
        return Data(self.source, self.train[~held], self.train[held])


class Setup:
    """The scale of a rerun. A quick one has two seeds, two epochs, a tiny grid and tiny generated data."""

    def __init__(
        self, quick: bool, ships: Path | None, policemen: Path | None, real: Path | None, unfinished: Path
    ) -> None:
        self.quick, self.real, self.unfinished = quick, real, unfinished
        self._ships = ships and Data("ships", somsd.read(ships), somsd.read(ships.with_name("shipstest.txt")))
        self.policemen = policemen and Data(
            "policemen-600", somsd.read(policemen / "train.txt"), somsd.read(policemen / "test.txt")
        )

    @cached_property
    def generated(self) -> Data:
        return self._generate("generated benchmark", 3750, ["policeman", "house", "ship"])

    @cached_property
    def ships(self) -> Data:
        return self._ships or self._generate("generated ships", 1250, ["ship"])

    @cached_property
    def inex(self) -> Data:
        """INEX 2005 or, without it, the generated benchmark with each vertex's rough place as its tag."""
        if self.real:
            files = (self.real / "inex2005" / f"inex05.{part}.elastic.tree" for part in ("train", "test"))
            return Data("INEX 2005", *map(somsd.read, files))
        return Data("generated tags", *map(tagged, self.generated[1:]))

    def _generate(self, source: str, count: int, domains: list[str]) -> Data:
        if self.quick:
            # One set in every role, because each new shape of data is compiled anew.
            graphs = somsd.datasets.policemen(24, seed=0, domains=["ship"])
            return Data(source, graphs, graphs)
        return Data(source, *(somsd.datasets.policemen(count, seed=seed, domains=domains) for seed in (0, 1)))

    @cached_property
    def benchmarks(self) -> list[Data]:
        """The ordered trees with numeric labels. A quick run takes one."""
        sets = [self._generate("generated benchmark", 1000, ["policeman", "house", "ship"]), self.ships, self.policemen]
        return [data for data in sets[: 1 if self.quick else None] if data]

    @property
    def default_grid(self) -> Grid | None:
        return QUICK_GRID if self.quick else None

    def rule(self, kind: type[somsd.Batch | somsd.Online] = somsd.Batch) -> somsd.Batch | somsd.Online:
        """With its defaults."""
        return kind(epochs=self.epochs(kind.epochs))

    def seeds(self, count: int, first: int = 0) -> range:
        return range(first, first + (2 if self.quick else count))

    def values(self, *values: float) -> list[float]:
        """Of a setting that is swept. A quick run takes the two ends."""
        return [values[0], values[-1]] if self.quick else list(values)

    def epochs(self, count: int) -> int:
        return 2 if self.quick else count

    def grid(self, width: int, height: int) -> Grid:
        return QUICK_GRID if self.quick else (width, height)

    def fair_folds(self, name: str, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Errica and others' training and test positions, for a TU set of so many graphs."""
        assert self.real
        tests = json.loads((self.real / "fair-folds" / f"{name}.json").read_text())
        return [(np.setdiff1d(np.arange(count), test), np.array(test)) for test in tests]

    def tiny(self) -> dict[str, Any]:
        """The settings of `fit` that make a run at the defaults quick."""
        return {"grid": QUICK_GRID, "rule": self.rule()} if self.quick else {}

    def sweep(self, data: Data, **settings: Any) -> pd.DataFrame:
        return somsd.sweep(data.train, test=data.test, path=self.unfinished, **settings).assign(source=data.source)


def tags_of(graphs: somsd.Graphs) -> list[list[str]]:
    return [tags.tolist() for tags in np.split(graphs.categories[:, 0], graphs.offsets[1:-1])]


def tagged(graphs: somsd.Graphs) -> somsd.Graphs:
    cells = (graphs.labels > graphs.labels.mean(axis=0)).astype(int).tolist()
    return graphs.with_labels({"tag": [f"{x}{y}" for x, y in cells]})


class Experiment(NamedTuple):
    name: str
    compute: Callable[[Setup], pd.DataFrame]
    draw: Callable[[pd.DataFrame], Figure]
    summary: Callable[[pd.DataFrame], pd.DataFrame]


def spread(by: list[str], columns: list[str]) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """A summary of the mean ± the standard deviation over seeds."""

    def summary(table: pd.DataFrame) -> pd.DataFrame:
        return table.groupby(by, sort=False)[columns].agg(_mean_and_deviation)

    return summary


def _mean_and_deviation(values: pd.Series) -> str:
    return " ± ".join([f"{values.mean():.4g}", f"{values.std():.2g}"][: values.count()])


def draw_accuracy_by_rule(table: pd.DataFrame, x: str, ylabel: str, size: tuple[float, float]) -> Figure:
    """A panel of this size for each data set."""
    sources = table.groupby("source", sort=False)
    figure, _ = somsd.plots.subplots(1, len(sources), size=size)
    for ax, (source, rows) in zip(figure.axes, sources, strict=True):
        somsd.plots.sweep_curves(ax, rows, x, "accuracy", by="rule").set(title=source, ylabel=ylabel)
    return figure


def with_origin(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the commit and, where the rows do not name theirs, the back end that `fit` chooses on this machine."""
    return table.assign(backend=table.get("backend", default_backend()), commit=_commit())


def default_backend() -> str:
    return "jax" if resolve("auto") == "jax" else "numba"


def _commit() -> str:
    """It ends in -changed if the code differs from it."""

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=FIGURES.parent, text=True, stderr=subprocess.DEVNULL)

    try:
        commit = git("rev-parse", "--short=10", "HEAD").strip()
        return f"{commit}-changed" if git("status", "--porcelain", "somsd_jax", "experiments") else commit
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
