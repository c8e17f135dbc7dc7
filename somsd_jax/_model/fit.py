"""`fit`: a run with a progress bar and checkpoints."""

from collections.abc import Sequence
from typing import Literal

import jax
from numpy.typing import ArrayLike

from .._base.files import PathLike
from .._base.machine import check_not_forked
from .._base.progress import progress as task_named
from .._base.team import Team, sharing
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice
from .._inputs.slots import Slots
from .._inputs.table import Backend, Distance
from ..core._internal import Batch, Context, Mu, Online, RecipeName, Supervised
from .checkpoints import Checkpoints
from .files.earlier import recipe_of, with_defaults_of
from .loop import Watcher, check_monitors, is_trial, n_epochs, run_to_end
from .memory import check_memory
from .model import Model, rows_of
from .restarts import Restarts
from .run import Run


def fit(
    graphs: Graphs,
    *,
    seed: int | jax.Array,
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
    start: Literal["pca", "random"] | Model | ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    supervised: Supervised | bool | None = None,
    restarts: int | Restarts = 1,
    monitors: Sequence[Watcher] = (),
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: bool = True,
    shard: bool = False,
) -> Model:
    """Train a SOM-SD or a contextual model. On one CPU, the same arguments give the same model, bit for bit.

    Args:
        graphs: the training data.
        seed: from 0 to 2³² − 1, or a JAX key; every PRNG key of the run is derived from it.
        recipe: where the settings that are left out come from. "auto" suits them to the data. "papers" has the
            papers' random start, online rule and schedules, and every vertex pulls alike.
        grid: (W, H) for a hexagonal map, or a `Lattice`. By default about 10·√V units.
        rule: `Batch()` or `Online()`; by default the one that suits the context and the recipe.
        mu: the weights. By default automatic. A number A means (A, 1 − A); a tuple is (μ1, μ2) or
            (μ1, μ2, μ3); a `Decay` or an optax schedule gives μ1 by epoch; `AdaptiveMu()` steers it.
        context: the contextual model; by default plain SOM-SD, or a pooled one for data with cycles, with labels
            on its edges, or whose children have no order.
        labels: how the vocabulary and the scaling are learned; by default `Labels()`.
        slots: the child slots, o; by default the data's, up to 1,024, or 3 where children come in long lists.
            "auto" never has more than 8. Further children are folded into the last.
        strict: refuse such children, now and when the model is used.
        distance: a function `(x, codebook, weights) -> (N,)` that chooses the winners. Updates stay means.
        backend: "numba" for the CPU kernel, or "jax". "auto" takes the kernel wherever it can run, on a CPU, unless
            the environment has SOMSD_KERNEL=off.
        start: "pca" for the labels' principal plane; "random"; the first level's codebook, (N, K); or a `Model` to go
            on from, which brings its grid, labels, context and μ, and makes the radius and the rate start small.
        sample_weight: how much each graph counts, (G,), or each vertex, (V,).
            Under the batch rule, whole weights equal repeats.
        supervised: True or `Supervised(...)`, to train with the graphs' classes.
        restarts: train this many maps, and keep the best by an index that reads no classes; `Restarts` names another.
        monitors: each is called with the model after every epoch, and the numbers that it returns join
            `Model.history`. `Monitor` makes one for any index.
        checkpoint: a file that follows the run, and is brought up to date when the run is interrupted. It replaces
            only the checkpoint of a finished run.
        resume: go on from the checkpoint, which must come from the same data and settings.
        progress: show a bar on standard error once the run has taken two seconds.
        shard: spread the graphs over all devices, under the batch rule. With `jax.distributed`, every process
            calls this with its own graphs and gets the whole model; the first keeps the checkpoint.
    """
    check_monitors(monitors)
    check_not_forked()
    team = Team(shard)
    with team.together(), sharing(team):
        team.agree({"resume": bool(resume)})
        if resume:
            graphs, labels = with_defaults_of(checkpoint, graphs, labels)
            recipe, rule = recipe_of(checkpoint, recipe, rule)
        run = Run(
            graphs,
            seed,
            recipe=recipe,
            grid=grid,
            rule=rule,
            mu=mu,
            context=context,
            labels=labels,
            slots=slots,
            strict=strict,
            distance=distance,
            backend=backend,
            start=start,
            sample_weight=sample_weight,
            supervised=supervised,
            restarts=restarts,
        )
        check_memory(run)
        checkpoints = Checkpoints(checkpoint)
        begun = checkpoints.restore(run) if resume else checkpoints.start_afresh()
        total, done = n_epochs(run, begun, monitors), sum(len(rows_of(level)) for level in begun)
        with task_named("training", total, "epoch", done=done, shown=progress and not team.rank) as task:
            try:
                for model in run_to_end(run, begun, monitors):
                    if not is_trial(model):
                        checkpoints.offer(model)
                    begun = model.levels
                    task.done += 1
                    task.note = f"mean label error {rows_of(model)[-1]['label_error']:.3g}"
            finally:
                checkpoints.flush()
    return begun[-1].with_strict(run.spec.strict).with_backend(backend)
