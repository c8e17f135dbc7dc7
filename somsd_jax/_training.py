"""The one training loop, for every model and both rules."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import numpy as np
from tqdm import tqdm

from . import core
from ._adaptive import balance
from ._checkpoints import Checkpoints, fingerprint
from ._contexts import Context
from ._errors import InputError, check_type, check_whole
from ._files import PathLike
from ._graphs import Graphs
from ._lattice import Lattice, as_lattice, default_grid
from ._model import Model
from ._mu_plan import Mu, MuPlan
from ._rules import Batch, Rule, describe
from ._wiring import Inputs, Wiring

Watcher = Callable[[Model], Mapping[str, float]]


def fit(
    graphs: Graphs,
    *,
    seed: int,
    grid: tuple[int, int] | Lattice | None = None,
    rule: Rule | None = None,
    mu: Mu = None,
    context: Context | None = None,
    monitors: Sequence[Watcher] = (),
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Model:
    """Train a SOM-SD or a contextual model. The same arguments give the same model, bit for bit.

    Args:
        graphs: the training data.
        seed: from 0 to 2³² − 1; every PRNG key of the run is derived from it.
        grid: (W, H) for a hexagonal map, or a `Lattice`. By default about 10·√V units.
        rule: `Batch()`, the default, or `Online()`.
        mu: the weights. By default automatic. A number A means (A, 1 − A); a tuple is (μ1, μ2) or
            (μ1, μ2, μ3); a `Decay` or an optax schedule gives μ1 by epoch; `AdaptiveMu()` steers it.
        context: the contextual model; by default plain SOM-SD.
        monitors: each is called with the model after every epoch, and the numbers that it returns join
            `Model.history`. `Monitor` makes one for any index.
        checkpoint: a file that follows the run, and is brought up to date when the run is interrupted.
        resume: go on from the checkpoint, which must come from the same data and settings.
        progress: show a bar on standard error once the run has taken two seconds.
    """
    rule, context = Batch() if rule is None else rule, Context(levels=1) if context is None else context
    check_type("graphs", graphs, Graphs, "Graphs")
    check_type("rule", rule, Rule, "Batch(...) or Online(...)")
    check_type("context", context, Context, "a Context, such as Context('pooled')")
    check_type("monitors", monitors, Sequence, "a list, such as [Monitor(graphs, ['C_pi_1'])]")
    check_whole("the seed", seed, 0, 2**32 - 1)
    _check_label_scale(graphs)
    lattice = as_lattice(default_grid(graphs.n_vertices) if grid is None else grid)
    wiring = Wiring(lattice, context._sized_for(graphs), graphs.label_width, graphs.n_slots, graphs.directed)
    plan = MuPlan(mu, wiring.n_weights, rule.epochs)
    settings = {"data": fingerprint(graphs), "seed": int(seed), "mu": plan.describe()}
    run = _Run(Inputs(wiring, graphs), rule, plan, settings | describe(rule, lattice, graphs.n_vertices))

    checkpoints = Checkpoints(checkpoint)
    begun = checkpoints.restore(wiring, run.settings) if resume else ()
    total, done = wiring.n_levels * rule.epochs, sum(len(level._rows) for level in begun)
    with tqdm(
        total=total, initial=done, unit="epoch", delay=2, mininterval=1, leave=False, disable=not progress
    ) as bar:
        try:
            for model in run.epochs(begun, monitors):
                checkpoints.offer(model)
                begun = model.levels
                bar.set_postfix(label_error=model._rows[-1]["label_error"], refresh=False)
                bar.update()
        finally:
            checkpoints.flush()
    return begun[-1]


@dataclass(frozen=True)
class _Run:
    inputs: Inputs
    rule: Rule
    plan: MuPlan
    settings: Mapping[str, Any]

    def epochs(self, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
        """The model after each epoch that is still to do, level by level."""
        n_levels = self.inputs.wiring.n_levels
        if n_levels > 1:
            # Data that a later level cannot read should fail before the first is trained.
            self.inputs.packed([np.zeros(self.inputs.graphs.n_vertices, int)])
        finished: tuple[Model, ...] = ()
        winners: list[np.ndarray] = []
        for level in range(n_levels):
            model = begun[level] if level < len(begun) else None
            packed = self.inputs.packed(winners)
            spreads = self.inputs.spreads(packed)
            while model is None or len(model._rows) < self.rule.epochs:
                model = self._epoch(model, finished, packed, self.plan.next_mu(spreads, model))
                model = _watched(model, monitors)
                yield model
            finished = model.levels
            if level + 1 < n_levels:
                winners.append(np.asarray(core.encode(model.som, packed)))

    def _epoch(
        self, model: Model | None, finished: tuple[Model, ...], packed: core.Packed, mu: tuple[float, ...]
    ) -> Model:
        graphs, wiring = self.inputs.graphs, self.inputs.wiring
        weights = core.column_weights(packed, mu)
        if not weights.any():
            raise InputError(f"mu={mu} gives no weight to any column that level {len(finished)} has")
        level_key = jax.random.fold_in(jax.random.key(np.uint32(self.settings["seed"])), len(finished))
        start_key, order_key = jax.random.split(level_key)
        rows = model._rows if model else ()
        som = model.som if model else core.init_som(start_key, packed, wiring.lattice, np.array(mu))
        som = som._replace(weights=weights)

        values = self.rule._values(wiring.lattice, graphs.n_vertices, len(rows))
        row: dict[str, float | None] = {"epoch": len(rows) + 1}
        row |= {name: float(series[0]) for name, series in values.items()}
        row |= {f"mu{k}": weight for k, weight in enumerate(mu, 1)}
        if wiring.context._is_single_map:
            # The epoch reads the very context that encoding would give, and a checkpoint needs no more state.
            _, packed, row["unsettled_at_start"] = self.inputs.encode(som, [])
        som, info = self.rule._epoch(jax.random.fold_in(order_key, len(rows)), som, packed, values)
        row["label_error"] = float(info.label_error)
        if self.plan.controller:
            row["balance"] = balance(graphs, info)
        return Model(som, mu, self.settings, wiring, (*rows, row), finished)


def _watched(model: Model, monitors: Sequence[Watcher]) -> Model:
    row = dict(model._rows[-1])
    for monitor in monitors:
        for name, value in monitor(model).items():
            if name in row:
                raise InputError(f"the history already has {name!r}; give the monitor a prefix")
            row[name] = float(value)
    return replace(model, _rows=(*model._rows[:-1], row))


def _check_label_scale(graphs: Graphs) -> None:
    """Maps are float32, so labels must differ by more than it rounds away."""
    varying = graphs.labels[:, np.ptp(graphs.labels, axis=0) > 0]
    if not varying.size:
        return
    spread = float(np.sqrt(varying.var(axis=0).sum()))
    if spread < 1e-12:
        raise graphs._error(f"the labels differ by about {spread:.1g}, too little for float32; rescale them")
    rounding = float(np.spacing(np.float32(np.abs(varying).max())))
    if rounding > spread / 100:
        warnings.warn(
            f"float32 rounds the labels to steps of {rounding:.2g}, and they vary by only {spread:.2g}; "
            "subtract their mean first",
            stacklevel=3,
        )
