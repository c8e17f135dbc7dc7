"""Rerun experiments: each one computes a table, and draws its figure from that table alone."""

import argparse
import time
from pathlib import Path

import pandas as pd

import somsd_jax as somsd

from . import (
    atlas,
    bonds,
    contextual_paper,
    exploring,
    family,
    illustrations,
    indices_paper,
    own,
    prediction,
    published,
    restarts,
    search,
    soft,
)
from .common import FIGURES, Experiment, Setup, with_origin

EXPERIMENTS = {
    experiment.name: experiment
    for module in (
        illustrations,
        indices_paper,
        contextual_paper,
        own,
        restarts,
        family,
        soft,
        published,
        bonds,
        prediction,
        search,
        exploring,
        atlas,
    )
    for experiment in module.EXPERIMENTS
}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(EXPERIMENTS)}")
    add("--data", type=Path, metavar="FILE", help="the authors' ships.txt, beside shipstest.txt (default: generated)")
    add("--policemen", type=Path, metavar="FOLDER", help="policemen-600's train.txt and test.txt (default: left out)")
    add("--real", type=Path, metavar="FOLDER", help="the folder of real data sets (default: generated)")
    add("--quick", action="store_true", help="tiny runs, into figures/quick")
    add("--redraw", action="store_true", help="draw from the tables that are there, and compute nothing")
    add("--out", type=Path, metavar="FOLDER", help="default: figures")
    add("--format", choices=("png", "pdf", "svg"), default="png", help="default: png")
    arguments = parser.parse_args(argv)
    if unknown := [name for name in arguments.names if name not in EXPERIMENTS]:
        parser.error(f"there is no experiment {unknown[0]!r}; the names are {', '.join(EXPERIMENTS)}")
    folder = arguments.out or (FIGURES / "quick" if arguments.quick else FIGURES)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        setup = Setup(arguments.quick, arguments.data, arguments.policemen, arguments.real, folder / "unfinished.csv")
        for name in arguments.names or EXPERIMENTS:
            _run(EXPERIMENTS[name], None if arguments.redraw else setup, folder, arguments.format)
        if not arguments.redraw:
            for path in setup.unfinished, folder / f".{setup.unfinished.name}.lock":
                path.unlink(missing_ok=True)
    except (somsd.InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "interrupted; the same command goes on from the sweeps' finished runs\n")


def _run(experiment: Experiment, setup: Setup | None, folder: Path, picture_format: str) -> None:
    start, path = time.perf_counter(), folder / f"{experiment.name}.csv"
    if setup:
        with_origin(experiment.compute(setup)).to_csv(path, index=False, float_format="%.6g")
    table = pd.read_csv(path, dtype={"mu": str, "commit": str})
    somsd.plots.save(experiment.draw(table), path.with_suffix(f".{picture_format}"), dpi=110)
    print(
        f"{experiment.name} ({time.perf_counter() - start:.0f} s)\n{experiment.summary(table).to_string()}\n",
        flush=True,
    )


if __name__ == "__main__":
    main()
