"""The one training loop, for every model and both rules."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from .. import core
from .._base.errors import InputError, check_type, check_whole
from .._base.team import ALONE, Team
from .._data import fingerprints
from .._data.graphs import Graphs
from .._data.joining import check_graphs, describe_kind
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice, as_lattice, default_grid
from .._inputs.slots import DEFAULT_SLOTS
from .._models.model import Model
from .._models.shards import Shards
from .._models.wiring import Inputs, Wiring
from ..core._contexts.context import Context
from ..core._run.adaptive import balance
from ..core._run.mu_plan import Mu, MuPlan
from ..core._run.rules import Batch, Rule, describe_rule, values_in_epoch
from ..core._steps.som import label_range, start_between

Watcher = Callable[[Model], Mapping[str, float]]


class Run:
    """The checked settings of one run; see `fit`. An epoch depends on them and on the model before it alone."""

    def __init__(
        self,
        graphs: Graphs,
        seed: int,
        grid: tuple[int, int] | Lattice | None,
        rule: Rule | None,
        mu: Mu,
        context: Context | None,
        labels: Labels | None = None,
        slots: int | None = None,
        strict: bool = False,
        team: Team = ALONE,
    ) -> None:
        rule, context = Batch() if rule is None else rule, Context(levels=1) if context is None else context
        check_graphs(graphs)
        check_type("rule", rule, Rule, "Batch(...) or Online(...)")
        check_type("context", context, Context, "a Context, such as Context('pooled')")
        check_whole("the seed", seed, 0, 2**32 - 1)
        check_type("labels", labels, Labels | None, "Labels(...)")
        if team.shard and not isinstance(rule, Batch):
            raise InputError("the online rule takes one vertex at a time, and cannot be sharded; use the batch rule")
        team.agree({"the kind of graphs (see --label)": describe_kind(graphs)})
        labelling = (labels or Labels())._learn(graphs, team)
        if not labelling.scales:
            _check_label_scale(graphs)
        n_vertices = int(team.total(graphs.n_vertices))
        lattice = as_lattice(default_grid(n_vertices) if grid is None else grid)
        self.graphs, self.rule, self.team = graphs, rule, team
        self.wiring = Wiring(
            lattice,
            context._sized_for(graphs, team),
            labelling,
            _slots_for(int(team.most(graphs.n_slots)), context, slots),
            graphs.directed,
            bool(strict),
        )
        self.plan = MuPlan(mu, self.wiring, rule.epochs)
        data = _shared_fingerprint(graphs, team) if team.shard else fingerprint(graphs)
        self.settings = {"data": data, "seed": int(seed), "mu": self.plan.describe()}
        self.settings |= describe_rule(rule, lattice, n_vertices)
        self.settings |= {"reverse": True} if graphs._is_reversed else {}
        team.agree(self.identity)

    @property
    def identity(self) -> dict[str, Any]:
        return identity_of(self.wiring, self.settings)

    def epochs(self, begun: tuple[Model, ...], monitors: Sequence[Watcher]) -> Iterator[Model]:
        """The model after each epoch that is still to do, level by level."""
        inputs, n_levels = Inputs(self.wiring, self.graphs, self.team), self.wiring.n_levels
        inputs.check_all_levels()
        finished: tuple[Model, ...] = ()
        winners: list[np.ndarray] = []
        for level in range(n_levels):
            model = begun[level] if level < len(begun) else None
            packed = inputs.packed(winners)
            spreads = inputs.spreads(packed)
            shards = Shards(packed, self.team) if self.team.shard else None
            while model is None or len(model._rows) < self.rule.epochs:
                model = self._epoch(model, finished, inputs, packed, shards, self.plan.next_mu(spreads, model))
                model = _watched(model, monitors)
                yield model
            finished = model.levels
            if level + 1 < n_levels:
                winners.append(inputs.winners(model.som, packed))

    def _epoch(
        self,
        model: Model | None,
        below: tuple[Model, ...],
        inputs: Inputs,
        packed: core.Packed,
        shards: Shards | None,
        mu: tuple[float, ...],
    ) -> Model:
        lattice, rows = self.wiring.lattice, model._rows if model else ()
        weights = np.array(mu, np.float32)[packed._table.layout.groups]
        if not weights.any():
            raise InputError(f"mu={mu} gives no weight to any column that level {len(below)} has")
        level_key = jax.random.fold_in(jax.random.key(np.uint32(self.settings["seed"])), len(below))
        start_key, order_key = jax.random.split(level_key)
        som = model.som if model else self._start(start_key, packed, mu)
        som = som._replace(weights=jax.device_put(weights))

        values = values_in_epoch(self.rule, lattice, self.graphs.n_vertices, len(rows))
        row: dict[str, float | None] = {"epoch": len(rows) + 1}
        row |= {name: float(series[0]) for name, series in values.items()}
        row |= {f"mu{k}": weight for k, weight in enumerate(mu, 1)}
        if self.wiring.context._is_single_map:
            # The epoch reads the very context that encoding would give, and a checkpoint needs no more state.
            _, packed, unsettled = inputs.encode(som, [])
            row["unsettled_at_start"] = float(self.team.moments(packed.n_vertices, unsettled)[0])
            shards = shards and Shards(packed, self.team)
        if shards:
            self.team.gather(None)  # A process that has failed says so here, before the others wait for its sums.
            som, info = shards.batch_epoch(som, values["radius"][0], self.rule.neighbourhood)
        else:
            som, info = self.rule._epoch(jax.random.fold_in(order_key, len(rows)), som, packed, values)
        row["label_error"] = float(info.label_error)
        if self.plan.controller:
            row["balance"] = balance(self.wiring.labelling.as_seen(self.graphs), info, self.team)
        return Model(som=som, mu=mu, settings=self.settings, _wiring=self.wiring, _rows=(*rows, row), _below=below)

    def _start(self, key: jax.Array, packed: core.Packed, mu: tuple[float, ...]) -> core.Som:
        """`core.init_som`, over the labels of all the processes."""
        low, high = jax.device_get(label_range(packed._table))
        low, high = (np.float32(end) for end in (self.team.least(low), self.team.most(high)))
        return start_between(key, low, high, packed._table.layout, self.wiring.lattice, np.array(mu))


def identity_of(wiring: Wiring, settings: Mapping[str, Any]) -> dict[str, Any]:
    """JSON values that two runs share only if they give the same model."""
    labels = {"labels": wiring.labelling.digest} if wiring.labelling.digest else {}
    return json.loads(json.dumps({**settings, **wiring.describe(), **labels}))


def fingerprint(graphs: Graphs) -> str:
    """A digest of all that training reads."""
    digest = hashlib.sha256(graphs.labels.astype("<f8").tobytes())
    for array in (graphs.offsets, *graphs.edges):
        digest.update(np.asarray(array, "<i8").tobytes())
    for names, places in graphs._coded:
        digest.update(ascii(names).encode() + places.astype("<i4").tobytes())
    return digest.hexdigest()


def _shared_fingerprint(graphs: Graphs, team: Team) -> str:
    """It does not depend on how the graphs are shared out, so a run can resume on fewer machines."""
    own = fingerprints.of_listings(graphs, fingerprints.of_labels(graphs))
    return f"{sum(team.gather(int(own.sum()))) % 2**64:016x}"


def _slots_for(in_data: int, context: Context, slots: int | None) -> int:
    if slots is None:
        return in_data if context._is_pooled else min(in_data, DEFAULT_SLOTS)
    if context._is_pooled:
        raise InputError(f"the context {context.name} reads any number of neighbours, and has no slots")
    check_whole("slots", slots, 0, 100_000)
    return int(slots)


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
        raise graphs._error(
            f"the labels differ by about {spread:.1g}, too little for float32; use --scale standard, or rescale them"
        )
    rounding = float(np.spacing(np.float32(np.abs(varying).max())))
    if rounding > spread / 100:
        warnings.warn(
            f"float32 rounds the labels to steps of {rounding:.2g}, and they vary by only {spread:.2g}; "
            "use --scale standard, or subtract their mean first",
            stacklevel=4,
        )
