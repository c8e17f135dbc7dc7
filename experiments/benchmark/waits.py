"""What users wait for, each time in a new process. An earlier commit can take turns with this checkout."""

import compileall
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import somsd_jax as somsd

from . import wide
from .peers import fastersom
from .timing import GRID, Options, Row, baseline, distinct, seconds

_ROOT = Path(__file__).parents[2]
_MOLECULES, _VECTORS = 20_000, 10_000
_RULES = somsd.Online, somsd.Batch


class _Checkout(NamedTuple):
    """Its code, and the folder for its caches and its outputs."""

    code: Path
    folder: Path

    def python(self, *arguments: str | Path, jax_cache: Path | None = None) -> str:
        caches = {"NUMBA_CACHE_DIR": self.folder / "numba", "XDG_CACHE_HOME": jax_cache or self.folder / "cache"}
        environment = {name: value for name, value in os.environ.items() if "JAX_COMPILATION" not in name}
        environment |= caches | {"PYTHONPATH": self.code, "PYTHONWARNINGS": "ignore"}
        command = [sys.executable, "-P", *arguments]
        ended = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        if ended.returncode:
            raise RuntimeError(f"{command} failed on {self.code}:\n{ended.stderr}")
        return ended.stdout


Work = Callable[[_Checkout], list[Row]]


def waits(options: Options) -> Iterator[Row]:
    """A row's `peer_s` is the same work by RDKit's parser, the plain C loop or, if it is installed, fastersom."""
    if not options.real:
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkouts = {}
        if options.against:
            checkouts["_before"] = _Checkout(_exported(options.against, folder / "code"), folder / "before")
        checkouts[""] = _Checkout(_ROOT, folder / "here")
        for checkout in checkouts.values():
            checkout.folder.mkdir()
            compileall.compile_dir(checkout.code / "somsd_jax", quiet=1)
        rows, peers = [], {}
        for work in _works(options.real.resolve(), folder, next(iter(checkouts.values())), peers):
            rows += [row | {"side": side} for side, checkout in checkouts.items() for row in work(checkout)]
    for step, runs in pd.DataFrame(rows).groupby("step", sort=False):
        medians = runs.drop(columns="step").groupby("side").median()
        row = {column + side: medians.loc[side, column] for column in medians for side in checkouts}
        gain = {"against": options.against, "times_as_fast": row["s_before"] / row["s"]} if options.against else {}
        yield {"work": step} | gain | row | {"peer_s": peers.get(step)}


def _exported(commit: str, folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", commit, "somsd_jax"], cwd=_ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _works(real: Path, folder: Path, earliest: _Checkout, peers: dict[str, float]) -> Iterator[Work]:
    """Each one's data is made, and its peer timed, just before its turn."""
    yield from [partial(_first_run, real / "MUTAG")] * 3
    for name, path in ("MUTAG", real / "MUTAG"), ("ships", real / "ships" / "ships.txt"):
        yield partial(_train, f"somsd train on {name}, with nothing from JAX's cache", path, True)
        yield from [partial(_train, f"somsd train on {name}", path, False)] * 2
    yield partial(_in_python, "regressor", [real / "moleculenet" / "ESOL_delaney-processed.csv"])

    for path in _write_smiles(real / "moleculeace", folder):
        peers[f"reading {path.stem}"] = _parsing_seconds(path)
        yield partial(_in_python, "reading", [path])
    yield partial(_in_python, "readout", [path])

    inex = [real / "inex2005" / f"inex05.{part}.elastic.tree" for part in ("train", "test")]
    earliest.python("-m", "somsd_jax", "train", inex[0], "--grid=60x40", "--quiet", "-o", folder / "inex.npz")
    yield partial(_in_python, "search", [folder / "inex.npz", *inex])
    yield partial(_in_python, "stack", [real / "NCI1"])

    somsd.write(graphs := distinct(), folder / "generated.txt")
    with baseline(GRID, 2, 6) as plain_loop:
        an_epoch = plain_loop(20_000) * graphs.n_vertices / 1e6
    peers |= {f"{rule.__name__.lower()} on the generated data": rule.epochs * an_epoch for rule in _RULES}
    yield partial(_in_python, "rules", [folder / "generated.txt"])

    paths = []
    for name, data in wide.data_sets(_VECTORS):
        if data.shape[1] in (14, 300):
            paths.append(folder / f"{data.shape[1]} columns of {name}.npy")
            np.save(paths[-1], data)
            if find_spec("fastersom"):
                fastersom(data[:100], 0)
                peers[f"batch on {paths[-1].stem}"] = seconds(partial(fastersom, data, 0))
    yield partial(_in_python, "vectors", paths)


def _first_run(data: Path, checkout: _Checkout) -> list[Row]:
    for cache in "numba", "cache":
        shutil.rmtree(checkout.folder / cache, ignore_errors=True)
    return _train(f"the first run after installing, on {data.name}", data, False, checkout)


def _train(step: str, data: Path, is_new_to_jax: bool, checkout: _Checkout) -> list[Row]:
    with tempfile.TemporaryDirectory() as empty:
        command = "-m", "somsd_jax", "train", data, "--quiet", "-o", "model.npz"
        wall, cpu = time.perf_counter(), _cpu_of_children()
        checkout.python(*command, jax_cache=Path(empty) if is_new_to_jax else None)
        return [{"step": step, "s": time.perf_counter() - wall, "cpu_s": _cpu_of_children() - cpu}]


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _in_python(work: str, paths: list[Path], checkout: _Checkout) -> list[Row]:
    return list(map(json.loads, checkout.python(Path(__file__).with_name("works.py"), work, *paths).splitlines()))


def _write_smiles(tables: Path, folder: Path) -> Iterator[Path]:
    """Labelling stereocentres can take longer than parsing, so the second file has the same molecules without any."""
    table = pd.concat(pd.read_csv(path)[["smiles", "y"]] for path in sorted(tables.glob("*.csv")))
    table = table.drop_duplicates("smiles").sample(_MOLECULES, random_state=0)
    for name, own in ("SMILES", table), ("SMILES without stereo", table.replace(r"[@/\\]", "", regex=True)):
        own.to_csv(path := folder / f"{_MOLECULES:,} {name}.csv", index=False)
        yield path


def _parsing_seconds(path: Path) -> float:
    from rdkit import Chem

    fifth = pd.read_csv(path)["smiles"][::5]
    return 5 * seconds(lambda: all(map(Chem.MolFromSmiles, fifth)))
