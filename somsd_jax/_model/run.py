"""The settings of one run, checked and completed from the data."""

import json
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.errors import InputError
from .._base.team import processes
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice, as_lattice, default_grid
from .._inputs.slots import Slots
from .._inputs.table import Backend, Distance
from ..core import Packed
from ..core._internal import (
    Batch,
    Context,
    Mu,
    Online,
    RecipeName,
    Spec,
    Supervised,
    as_examples,
    as_key,
    choose_recipe,
    describe_examples,
    describe_key,
    describe_mu,
    describe_parts,
    describe_recipe,
    describe_rule,
    kind_of,
    learn_spec,
    plan_mu,
    prepare_for,
    rule_for,
    slots_of_recipe,
    uses_kernel,
    with_defaults,
    with_supervision,
)
from .model import Model
from .restarts import Restarts, as_restarts, key_of_restart
from .sharding import check_can_shard
from .start import brought_by, codebooks_of, describe_start, with_start


class Run:
    """The arguments are those of `fit`. An epoch depends on them and on the model before it alone.

    `plans` has each level's μ, and `described_mus` the same as JSON values.
    """

    def __init__(
        self,
        graphs: Graphs,
        seed: Any,
        *,
        recipe: RecipeName = "auto",
        grid: tuple[int, int] | Lattice | None = None,
        rule: Batch | Online | None = None,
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
    ) -> None:
        self.examples = examples = as_examples(graphs, sample_weight, supervised)
        self.graphs, self.key, self.restarts, team = examples.graphs, as_key(seed), as_restarts(restarts), processes()
        if isinstance(start, Model):
            self.spec = brought_by(start, grid, context, labels, slots, distance, strict, backend)
        else:
            slots = slots_of_recipe(recipe, self.graphs, slots, strict)
            spec = learn_spec(self.graphs, context, labels, slots, strict, examples.masses)
            usual = default_grid(int(team.total(examples.n_vertices)), kind_of(spec.context).most_units)
            self.spec = spec.on(as_lattice(usual if grid is None else grid), distance, backend)
        self.recipe = with_start(choose_recipe(recipe, self.spec, self.graphs), start)
        rule = rule_for(self.spec.context, recipe, rule)
        self.rule = with_defaults(rule, self.spec, self.recipe, goes_on=isinstance(start, Model))
        self.codebooks, epochs = codebooks_of(start, self.spec), self.rule.epochs
        if team.shard:
            check_can_shard(self.rule, examples.supervised is not None)
        if self.restarts and team.size > 1:
            raise InputError("restarts are ranked on all the graphs, which no single process holds; use one process")

        plan = plan_mu(mu, self.spec, self.recipe, epochs)
        self.plans, self.described_mus = [plan] * self.spec.n_levels, [describe_mu(mu, epochs)] * self.spec.n_levels
        if isinstance(start, Model) and mu is None:
            self.plans = [plan._replace(given=np.tile(level.mu, (epochs, 1))) for level in start.levels]
            self.described_mus = [list(level.mu) for level in start.levels]

        self.settings: dict[str, Any] = describe_examples(examples, self.spec)
        self.settings |= {"seed": describe_key(self.key), "mu": self.described_mus[-1]}
        self.settings |= describe_recipe(self.recipe, self.spec, self.graphs) | describe_start(
            self.recipe, self.codebooks
        )
        self.settings |= describe_rule(self.rule, self.spec, int(team.total(self.graphs.n_vertices)))
        obstacles = with_supervision(self.rule, examples.supervised, 0).obstacles(self.spec.lattice)
        self.settings["backend"] = "numba" if uses_kernel(self.spec.search, obstacles) else "jax"
        if self.restarts:
            self.settings["restarts"] = asdict(self.restarts)
        team.agree(self.identity)

    @property
    def identity(self) -> dict[str, Any]:
        return identity_of(self.spec, self.settings)

    def prepare(self) -> Packed:
        """A sweep holds many runs, so none keeps its data."""
        is_adaptive = self.plans[0].target is not None
        return prepare_for(self.spec, self.recipe, self.examples, depth=int(is_adaptive), with_shapes=False)

    def restarted(self, restart: int) -> "Run":
        run = copy(self)
        run.key = key_of_restart(self.key, restart)
        return run

    def keeping(self, restart: int, values: list[float]) -> "Run":
        """The restart that was chosen, with each one's index among its settings."""
        run = self.restarted(restart)
        run.settings = self.settings | {"kept": {"restart": restart, "values": values}}
        return run


def identity_of(spec: Spec, settings: Mapping[str, Any]) -> dict[str, Any]:
    """JSON values that two runs share only if they give the same model, rounding apart."""
    labels = {"labels": spec.labelling.digest} if spec.labelling.digest else {}
    if of_edges := spec.edge_labelling:
        labels["edge labels"] = ascii((of_edges.label_names, of_edges.vocabularies))
    parts = {f"own {role}": part for role, part in describe_parts(spec).items()}
    found = {**settings, **spec.describe(), **labels, **parts}
    found.pop("backend", None)  # A run may move to another device.
    found.pop("kept", None)  # The other settings decide it.
    found.pop("recipe", None)  # What it chose stands beside it.
    return json.loads(json.dumps(found))
