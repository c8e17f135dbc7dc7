"""A soft SOM-SD, trained end to end through `core.propagate`, beside hard maps and a network with no map."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
from jaxtyping import Array, Float, Int, PyTree
from matplotlib.figure import Figure

import somsd_jax as somsd
from somsd_jax import Graphs, core, plots

from .common import Data, Experiment, Setup, spread

BATCH, HIDDEN, STEPS = 32, 32, 600
"""Graphs a step, the width of the encoder and of the network's state, and Adam's steps."""


class Settings(NamedTuple):
    """Chosen on held-out training graphs. They are traced, so all variants share one program."""

    temperature: float = 1.0
    radius: float = 0.5
    class_weight: float = 1.0
    som_weight: float = 0.1
    map_rate: float = 0.03
    encoder_rate: float = 0.001
    head_rate: float = 0.1


VARIANTS = {
    "soft": Settings(),
    "soft, no encoder": Settings(encoder_rate=0.0),
    "soft, no SOM term": Settings(som_weight=0.0),
    "soft, no class loss": Settings(class_weight=0.0),
}
NETWORK_RATE = 0.01
SCORES = {
    "head": "accuracy, own head",
    "hard": "accuracy, hard map",
    "label_error": "label error per vertex",
    "topographic_error": "topographic error",
}


class Batch(NamedTuple):
    data: core.Packed
    labels: Float[Array | np.ndarray, "V p"]
    roots: Int[Array | np.ndarray, " G"]
    classes: Int[Array | np.ndarray, " G"]


class Scaling(NamedTuple):
    mean: Float[np.ndarray, " p"]
    deviation: Float[np.ndarray, " p"]

    def standard(self, labels: Float[Array, "V p"]) -> Float[Array, "V p"]:
        return (labels - self.mean[None]) / self.deviation[None]


class Fixed(NamedTuple):
    """What the soft map reads and does not learn. `scale` is Λ, over the start's RMS distance to a winner."""

    scale: Float[np.ndarray, " K"]
    labels: Scaling
    places: Float[np.ndarray, "N 2"]
    neighbourhood: Float[np.ndarray, "N N"]
    settings: Settings


def in_batches(graphs: Graphs, train: Graphs) -> Batch:
    """Stacked, with the first graphs again to fill the last batch. Each graph has one root."""
    order = np.resize(np.random.default_rng(0).permutation(len(graphs)), (-(-len(graphs) // BATCH), BATCH))
    parts, whole = [graphs[rows] for rows in order], core.pack(train)
    data = core.pad_and_stack([core.prepare(part, like=whole) for part in parts])
    labels = [np.pad(part.labels, [(0, data.weights.shape[1] - part.n_vertices), (0, 0)]) for part in parts]
    classes = np.searchsorted(np.unique(train.classes), graphs.classes)[order]
    return jax.device_put(Batch(data, np.stack(labels), np.stack([part.roots for part in parts]), classes))


def _layer(rng: np.random.Generator, n_in: int, n_out: int) -> Float[np.ndarray, "n_in+1 n_out"]:
    return np.float32(rng.normal(0, (n_in + 1) ** -0.5, (n_in + 1, n_out)))


def _apply(layer: Array, x: Array) -> Array:
    return jnp.concatenate([x, jnp.ones_like(x[..., :1])], axis=-1) @ layer


@jax.jit
def encoded(params: PyTree, fixed: Fixed, labels: Array) -> Float[Array, "V p"]:
    """The label plus a correction, which starts at 0."""
    first, second = params["encoder"]
    return labels + fixed.labels.deviation[None] * _apply(
        second, jnp.tanh(_apply(first, fixed.labels.standard(labels)))
    )


def _distances(codebook: Array, x: Array) -> Float[Array, "... N"]:
    """Less ‖x‖². As a product it is far quicker to differentiate, and its rounding hardly moves a soft winner."""
    return _apply(jnp.vstack([-2 * codebook.T, jnp.sum(codebook**2, axis=1)]), x)


def _cross_entropy(scores: Float[Array, "G C"], batch: Batch) -> Float[Array, ""]:
    return -jnp.take_along_axis(scores, batch.classes[:, None], axis=1).mean()


def soft_map(params: PyTree, fixed: Fixed, batch: Batch) -> tuple[Float[Array, "G C"], Float[Array, ""]]:
    """The roots' log-probabilities, and the loss."""
    codebook, settings = params["map"], fixed.settings

    def step(label: Array, messages: Array, filled: Array) -> Array:
        """The expected place, and then the input, which the losses read."""
        x = fixed.scale * jnp.concatenate([label, jnp.where(filled[:, None], messages[:, :2], -1).ravel()])
        return jnp.concatenate([jax.nn.softmax(-_distances(codebook, x) / settings.temperature) @ fixed.places, x])

    inputs = core.propagate(step, batch.data, encoded(params, fixed, batch.labels), 2 + len(fixed.scale))[:, 2:]
    shares = jax.nn.softmax(-_distances(codebook, inputs[batch.roots]) / settings.temperature)
    # The SOM term moves the units alone. If it moved the inputs, it would pull them all to one point.
    distances = _distances(codebook, jax.lax.stop_gradient(inputs))
    errors = jnp.sum(fixed.neighbourhood[distances.argmin(axis=1)] * distances, axis=1)
    som_term = jnp.average(errors, weights=batch.data.weights)
    scores = jnp.log(shares @ jax.nn.softmax(params["head"]) + 1e-9)
    return scores, settings.class_weight * _cross_entropy(scores, batch) + settings.som_weight * som_term


def network(params: PyTree, scaling: Scaling, batch: Batch) -> tuple[Float[Array, "G C"], Float[Array, ""]]:
    """The same recursion, with one tanh layer in the map's place."""

    def step(label: Array, messages: Array, filled: Array) -> Array:
        return jnp.tanh(_apply(params["cell"], jnp.concatenate([label, messages.ravel(), filled])))

    states = core.propagate(step, batch.data, scaling.standard(batch.labels), HIDDEN)
    scores = jax.nn.log_softmax(_apply(params["head"], states[batch.roots]))
    return scores, _cross_entropy(scores, batch)


@partial(jax.jit, static_argnums=0)
def _descend(
    model: Callable[..., Any], params: PyTree, rates: PyTree, fixed: PyTree, batches: Batch, order: Array
) -> PyTree:
    """Adam on the model's loss, at rates that fall to 0 as a cosine."""
    optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.adam(optax.cosine_decay_schedule(1.0, len(order))))

    def loss(params: PyTree, batch: Batch) -> Array:
        return model(params, fixed, batch)[1]

    def step(carry: tuple[PyTree, PyTree], number: Array) -> tuple[tuple[PyTree, PyTree], None]:
        params, state = carry
        moves, state = optimiser.update(jax.grad(loss)(params, jax.tree.map(lambda x: x[number], batches)), state)
        return (optax.apply_updates(params, jax.tree.map(optax.tree.scale, rates, moves)), state), None

    return jax.lax.scan(step, (params, optimiser.init(params)), order)[0][0]


@partial(jax.jit, static_argnums=0)
def _are_right(model: Callable[..., Any], params: PyTree, fixed: PyTree, batches: Batch) -> Array:
    return jax.lax.map(lambda batch: model(params, fixed, batch)[0].argmax(axis=1) == batch.classes, batches)


def _timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """The result, and the CPU seconds of all threads."""
    start = time.process_time()
    return jax.block_until_ready(function(*arguments, **options)), time.process_time() - start


class Task:
    """One data set, in batches."""

    def __init__(self, data: Data, steps: int) -> None:
        assert data.test is not None
        self.train, self.test, self.steps = data.train, data.test, steps
        self.batches, self.test_batches = in_batches(self.train, self.train), in_batches(self.test, self.train)
        self.scaling = Scaling(self.train.labels.mean(axis=0), self.train.labels.std(axis=0))
        self.n_classes = len(np.unique(self.train.classes))

    def _learn(
        self, model: Callable[..., Any], params: PyTree, rates: PyTree, fixed: PyTree, seed: int
    ) -> tuple[PyTree, dict[str, float]]:
        order = np.resize(np.random.default_rng(seed).permutation(len(self.batches.roots)), self.steps)
        params, seconds = _timed(_descend, model, params, rates, fixed, self.batches, order)
        are_right = np.ravel(_are_right(model, params, fixed, self.test_batches))[: len(self.test)]
        return params, {"head": are_right.mean(), "seconds": seconds}

    def by_network(self, seed: int) -> dict[str, float]:
        rng, width = np.random.default_rng(seed), self.train.label_width + self.train.n_slots * (HIDDEN + 1)
        params = {"cell": _layer(rng, width, HIDDEN), "head": _layer(rng, HIDDEN, self.n_classes)}
        return self._learn(network, params, dict.fromkeys(params, NETWORK_RATE), self.scaling, seed)[1]

    def by_soft_map(self, start: somsd.Model, seed: int, settings: Settings) -> dict[str, float]:
        (codebook, weights, lattice), width = start.som, self.train.label_width
        winners, units = start.encode(self.train), np.arange(lattice.n_units)
        inputs = core.build_inputs(core.pack(self.train), winners, lattice)
        codebook, weights, inputs = map(np.asarray, (codebook, weights, inputs))
        scale = weights / np.sqrt(np.mean((inputs - codebook[winners]) ** 2 @ weights**2))
        h = np.exp(-lattice.squared_distance(units[:, None], units[None]) / (2 * settings.radius**2))
        places, h = np.float32(lattice.coordinates(units)), np.float32(h / h.sum(axis=1, keepdims=True))
        fixed = Fixed(scale, self.scaling, places, h, settings)
        params = {
            "map": codebook * scale,
            "encoder": (_layer(np.random.default_rng(seed), width, HIDDEN), np.zeros((HIDDEN + 1, width), np.float32)),
            "head": np.zeros((lattice.n_units, self.n_classes), np.float32),
        }
        rates = {"map": settings.map_rate, "encoder": settings.encoder_rate, "head": settings.head_rate}
        params, scores = self._learn(soft_map, params, rates, fixed, seed)
        hard = somsd.Model.from_som(core.Som(np.asarray(params["map"]) / scale, weights, lattice), label_width=width)
        read = [
            own.with_labels(np.asarray(encoded(params, fixed, np.float32(own.labels))))
            for own in (self.train, self.test)
        ]
        if not settings.class_weight:
            del scores["head"]
        return scores | self.as_hard_map(hard, *read)

    def as_hard_map(self, model: somsd.Model, train: Graphs, test: Graphs) -> dict[str, float]:
        """The label error is that of the data's own labels about their unit's mean, which an encoder cannot shrink."""
        labels, indices = pd.DataFrame(self.train.labels), somsd.evaluate(model, train)["levels"][0]
        errors = (labels - labels.groupby(np.asarray(model.encode(train))).transform("mean")) ** 2
        scores = {"hard": somsd.classify(model, train, test).accuracy, "label_error": errors.sum(axis=1).mean()}
        return scores | {name: indices[name] for name in ("topographic_error", "usage")}


def _methods(setup: Setup, task: Task, seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    options = {"seed": seed, "grid": setup.default_grid, "rule": setup.rule(), "progress": False}
    plain, seconds = _timed(somsd.fit, task.train, **options)
    yield "unsupervised", task.as_hard_map(plain, task.train, task.test) | {"seconds": seconds}
    supervised, seconds = _timed(somsd.fit, task.train, **options, supervised=True)
    yield "supervised", task.as_hard_map(supervised, task.train, task.test) | {"seconds": seconds}
    for name, settings in VARIANTS.items():
        yield name, task.by_soft_map(plain, seed, settings)
    predictor, seconds = _timed(somsd.Predictor, plain, task.train, of="classes")
    yield "Predictor", {"head": predictor.score(task.test)["accuracy"], "seconds": seconds}
    yield "network, no map", task.by_network(seed)


def compute_soft(setup: Setup) -> pd.DataFrame:
    """Each soft map starts from the unsupervised map of its seed, which the `Predictor` reads too."""
    rows = []
    for data in setup.benchmarks:
        task = Task(data, setup.epochs(STEPS))
        for seed in setup.seeds(5):
            run = {"source": data.source, "seed": seed}
            rows += [run | {"method": name} | scores for name, scores in _methods(setup, task, seed)]
    return pd.DataFrame(rows)


def draw_soft(table: pd.DataFrame) -> Figure:
    sources = table.groupby("source", sort=False)
    figure, _ = plots.subplots(len(SCORES), len(sources), size=(4.4, 2.9))
    panels = iter(figure.axes)
    for column, name in SCORES.items():
        for source, rows in sources:
            ax = plots.sweep_curves(next(panels), rows.dropna(subset=column), "method", column)
            ax.set(title=source, xlabel=None, ylabel=name)
    return figure


def summarise_soft(table: pd.DataFrame) -> pd.DataFrame:
    """The time is a median, since the first seed's includes compiling."""
    by = ["source", "method"]
    return spread(by, [*SCORES, "usage"])(table).assign(seconds=table.groupby(by)["seconds"].median().round(1))


EXPERIMENTS = [Experiment("soft", compute_soft, draw_soft, summarise_soft)]
