"""The settings of one run, checked and completed from the data."""

import json
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict
from typing import Any

from numpy.typing import ArrayLike

from .._base.errors import InputError
from .._base.team import ALONE, Team
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice, as_lattice, default_grid
from .._inputs.layout import Backend, Distance
from .._inputs.slots import Slots
from ..core._internal import (
    Batch,
    Context,
    Feed,
    Method,
    Mu,
    Online,
    Rule,
    Supervised,
    Wiring,
    as_examples,
    as_key,
    describe_examples,
    describe_key,
    describe_parts,
    describe_rule,
    held_mu,
    kind_of,
    learn_schema,
    plan_mu,
    rule_for,
)
from .model import Model
from .restarts import Restarts, as_restarts, key_of_restart
from .start import Start, brought_by


class Run:
    """The arguments are those of `fit`. An epoch depends on them and on the model before it alone."""

    def __init__(
        self,
        graphs: Graphs,
        seed: Any,
        *,
        grid: tuple[int, int] | Lattice | None = None,
        rule: Rule | None = None,
        mu: Mu = None,
        context: Context | None = None,
        labels: Labels | None = None,
        slots: Slots = None,
        strict: bool = False,
        distance: Distance | None = None,
        backend: Backend = "auto",
        start: Any = None,
        sample_weight: ArrayLike | None = None,
        supervised: Supervised | bool | None = None,
        restarts: int | Restarts = 1,
        team: Team = ALONE,
    ) -> None:
        self.examples = examples = as_examples(graphs, sample_weight, supervised, team)
        self.graphs, self.team, self.key = examples.graphs, team, as_key(seed)
        if isinstance(start, Model):
            self.wiring = brought_by(start, grid, context, labels, slots, distance, strict, backend)
        else:
            schema = learn_schema(self.graphs, context, labels, slots, strict, examples.masses, team)
            usual = default_grid(int(team.total(examples.n_vertices)), kind_of(schema.context).most_units)
            self.wiring = schema.on(as_lattice(usual if grid is None else grid), distance, backend)
        self.rule = rule_for(self.wiring.context, rule, goes_on=isinstance(start, Model))
        if team.shard and not isinstance(self.rule, Batch):
            raise InputError("the online rule takes one vertex at a time, and cannot be sharded; use the batch rule")
        if team.shard and examples.supervised:
            raise InputError("supervised training cannot be sharded")

        self.start, plan = Start(start, self.wiring), plan_mu(mu, self.wiring, self.rule.epochs)
        self.plans = [plan] * self.wiring.n_levels
        if isinstance(start, Model) and mu is None:
            self.plans = [held_mu(level.mu, plan) for level in start.levels]
        is_online = isinstance(self.rule, Online)
        self.method = Method(self.wiring, is_online, self.rule.neighbourhood, plan.target, examples.supervised)
        self.settings: dict[str, Any] = describe_examples(examples, self.wiring, team)
        self.settings["seed"] = describe_key(self.key)
        self.settings |= {"mu": self.plans[-1].described, **self.start.describe()}
        self.settings |= describe_rule(self.rule, self.wiring.lattice, int(team.total(self.graphs.n_vertices)))
        self.settings["backend"] = self.method.backend
        self.restarts = as_restarts(restarts)
        if self.restarts and team.size > 1:
            raise InputError("restarts are ranked on all the graphs, which no single process holds; use one process")
        if self.restarts:
            self.settings["restarts"] = asdict(self.restarts)
        team.agree(self.identity)

    @property
    def identity(self) -> dict[str, Any]:
        return identity_of(self.wiring, self.settings)

    def feed(self) -> Feed:
        return Feed(self.wiring, self.graphs, self.examples.masses, self.examples.classes)

    def restarted(self, restart: int) -> "Run":
        run = copy(self)
        run.key = key_of_restart(self.key, restart)
        return run

    def keeping(self, restart: int, values: list[float]) -> "Run":
        """The restart that was chosen, with each one's index among its settings."""
        run = self.restarted(restart)
        run.settings = self.settings | {"kept": {"restart": restart, "values": values}}
        return run


def identity_of(wiring: Wiring, settings: Mapping[str, Any]) -> dict[str, Any]:
    """JSON values that two runs share only if they give the same model, rounding apart."""
    labels = {"labels": wiring.labelling.digest} if wiring.labelling.digest else {}
    if of_edges := wiring.edge_labelling:
        labels["edge labels"] = ascii((of_edges.label_names, of_edges.vocabularies))
    parts = {f"own {role}": part for role, part in describe_parts(wiring).items()}
    found = {**settings, **wiring.describe(), **labels, **parts}
    found.pop("backend", None)  # A run may move to another device.
    found.pop("kept", None)  # The other settings decide it.
    return json.loads(json.dumps(found))
