"""Other programs, in time and in quality.

The libraries cannot take trees. They get the weighted inputs that a finished batch map of ours builds, so their
task is easier: the children's places are final from the start.
"""

import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import Graphs, core, indices, plots

from .timing import GRID, Options, Row, baseline, distinct, timed

EPOCHS = 10
RADIUS = GRID[0] / 3
MU = 0.1, 0.9


def minisom(vectors: np.ndarray, seed: int) -> np.ndarray:
    from minisom import MiniSom

    decays = {"decay_function": "linear_decay_to_zero", "sigma_decay_function": "linear_decay_to_one"}
    som = MiniSom(*GRID, vectors.shape[1], sigma=RADIUS, learning_rate=1, random_seed=seed, **decays)
    som.random_weights_init(vectors)
    som.train(vectors, EPOCHS * len(vectors), random_order=True)
    return som.get_weights()


def xpysom(vectors: np.ndarray, seed: int) -> np.ndarray:
    from xpysom import XPySom

    som = XPySom(*GRID, vectors.shape[1], sigma=RADIUS, sigmaN=0.2, std_coeff=1, random_seed=seed, xp=np)
    som.random_weights_init(vectors)
    som.train(vectors, EPOCHS)
    return som.get_weights()


def torchsom(vectors: np.ndarray, seed: int) -> np.ndarray:
    import torch
    from torchsom import SOM

    decays = {"lr_decay_function": "lr_linear_decay_to_zero", "sigma_decay_function": "sig_linear_decay_to_one"}
    reach = {"sigma": RADIUS, "neighborhood_order": max(GRID)}
    som = SOM(*GRID, vectors.shape[1], EPOCHS, batch_size=64, learning_rate=1, random_seed=seed, **reach, **decays)
    som.initialize_weights(torch.tensor(vectors, device=som.device), "random")
    som.fit(torch.tensor(vectors), verbose=False)
    return som.weights.detach().cpu().numpy()


def fastersom(vectors: np.ndarray, seed: int) -> np.ndarray:
    from fastersom import SOM

    som = SOM(*GRID, EPOCHS, sigma_initial=RADIUS, sigma_final=0.2, random_state=seed).fit(vectors)
    return np.asarray(som.weights_).reshape(*GRID, -1)


def somsd_jax(vectors: np.ndarray, seed: int) -> np.ndarray:
    graphs, options = Graphs.from_arrays(vectors), {"grid": GRID, "labels": somsd.Labels(scale="none")}
    model = somsd.fit(graphs, seed=seed, rule=somsd.Batch(epochs=EPOCHS), progress=False, **options)
    return model.codebook.reshape(GRID[1], GRID[0], -1).swapaxes(0, 1)


def authors(program: Path, graphs: Graphs, seed: int) -> tuple[somsd.Model, float]:
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        somsd.write(graphs, Path(folder, "data.txt"))
        shared = f"-din data.txt -seed {seed + 1}"
        start = f"{shared} -cout start.net -xdim {GRID[0]} -ydim {GRID[1]}"
        run([program.resolve().with_name("initsom"), *start.split()])
        rule = f"-iter {EPOCHS} -radius {RADIUS} -alpha 1 -randomize graphs"
        flags = "{} {} -cin start.net -cout map.net -mu1 {} -mu2 {}".format(shared, rule, *somsd.mu_to_squared(MU))
        _, taken = timed(partial(run, [program.resolve(), *flags.split()]))
        with warnings.catch_warnings(action="ignore"):
            return somsd.load(Path(folder, "map.net"), label_width=graphs.label_width), taken


def _inputs(model: somsd.Model, graphs: Graphs) -> np.ndarray:
    (found,) = model.encode_levels(graphs)
    return np.asarray(core.build_inputs(found.packed, found.winners, model.lattice))


def _quality(som: core.Som, inputs_from: somsd.Model, train: Graphs, test: Graphs) -> Row:
    """As `evaluate` measures it, but on inputs whose children's places may come from another map."""
    winners = np.asarray(core.find_winners(som, _inputs(inputs_from, train)))
    votes = pd.crosstab(winners[train.roots], train.classes).idxmax(axis=1)
    among = np.isin(np.arange(som.lattice.n_units), votes.index)
    chosen = np.asarray(core.find_winners(som, _inputs(inputs_from, test)[test.roots], among))
    return {
        "E_somsd_per_vertex": indices.label_error(train, winners, som).value / train.n_vertices,
        "C_pi_1": indices.path_variance(train, winners, som.lattice.n_units, 1).contributing_mean,
        "accuracy": np.mean(votes[chosen].to_numpy() == test.classes),
    }


def _runs(options: Options, train: Graphs, seed: int) -> Iterator[tuple[str, core.Som, somsd.Model, float]]:
    """Each program's name, its map, the model that builds its inputs, and its time."""
    for name, rule in ("online", somsd.Online), ("batch", somsd.Batch):
        fit = partial(somsd.fit, train, seed=seed, grid=GRID, mu=MU, recipe="papers", progress=False)
        fit(rule=rule(epochs=1))
        model, taken = timed(partial(fit, rule=rule(epochs=EPOCHS)))
        yield f"somsd_jax, {name}", model.som, model, taken
    weights = np.asarray(model.som.weights)
    vectors = _inputs(model, train) * weights
    peers: dict[str, Callable[[np.ndarray, int], np.ndarray]] = {
        "somsd_jax": somsd_jax,
        "MiniSom": minisom,
        "XPySom": xpysom,
        "torchsom": torchsom,
        "fastersom": fastersom,
    }
    for name, peer in peers.items():
        if find_spec(peer.__name__):
            peer(vectors[:64], seed)
            grid, taken = timed(partial(peer, vectors, seed))
            codebook = grid.swapaxes(0, 1).reshape(model.codebook.shape) / weights
            title = f"{name}, on vectors" if peer is somsd_jax else f"{name} {version(name)}"
            yield title, model.som._replace(codebook=codebook.astype(np.float32)), model, taken
    if options.somsd:
        model, taken = authors(options.somsd, train, seed)
        yield "the authors' C program", model.som, model, taken


def compare(options: Options) -> Iterator[Row]:
    train, test = distinct(1000), distinct(1000, seed=1)
    with baseline(GRID, 2, 6) as plain_loop:
        for seed in range(3):
            yield {"program": "plain_loop.c", "seed": seed, "microseconds": plain_loop(20_000)}
            for name, som, model, taken in _runs(options, train, seed):
                speed = {"microseconds": 1e6 * taken / (EPOCHS * train.n_vertices)}
                yield {"program": name, "seed": seed} | speed | _quality(som, model, train, test)


def draw(table: pd.DataFrame) -> Figure:
    figure, (left, right) = plots.subplots(1, 2, size=(4.8, 3))
    by_program = table.groupby("program")
    names = by_program["microseconds"].median().sort_values(ascending=False).index
    colours = ["#0072b2" if name.startswith("somsd_jax") else "#a0a0a0" for name in names]
    for ax, values, form in (
        (left, by_program["microseconds"].median(), "{:,.1f}"),
        (right, 100 * by_program["accuracy"].mean(), "{:.1f}"),
    ):
        bars = ax.barh(names, values[names].fillna(0), color=colours)
        ax.bar_label(bars, ["" if np.isnan(value) else form.format(value) for value in values[names]], padding=3)
        ax.spines[["top", "right"]].set_visible(False)
    left.set(xscale="log", xlim=(0.3, 3 * table["microseconds"].max()), xlabel="µs a vertex and epoch")
    right.set(xlim=(0, 100), xlabel="root accuracy (%)", yticks=[])
    return figure
