"""`fit`: a run with a progress bar and checkpoints."""

from collections.abc import Callable, Sequence

from tqdm import tqdm

from .._base.errors import check_type
from .._base.files import PathLike
from .._base.team import Team
from .._data.graphs import Graphs
from .._inputs.labels import Labels
from .._inputs.lattice import Lattice
from .._models.model import Model
from ..core._contexts.context import Context
from ..core._run.mu_plan import Mu
from ..core._run.rules import Rule
from .checkpoints import Checkpoints
from .memory import check_memory
from .run import Run, Watcher


def fit(
    graphs: Graphs,
    *,
    seed: int,
    grid: tuple[int, int] | Lattice | None = None,
    rule: Rule | None = None,
    mu: Mu = None,
    context: Context | None = None,
    labels: Labels | None = None,
    slots: int | None = None,
    strict: bool = False,
    monitors: Sequence[Watcher] = (),
    checkpoint: PathLike | None = None,
    resume: bool = False,
    progress: bool = True,
    shard: bool = False,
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
        labels: how the vocabulary and the scaling are learned; by default `Labels()`.
        slots: the child slots, o; by default the data's, up to 1,024. Further children are folded into the last.
        strict: refuse such children, now and when the model is used.
        monitors: each is called with the model after every epoch, and the numbers that it returns join
            `Model.history`. `Monitor` makes one for any index.
        checkpoint: a file that follows the run, and is brought up to date when the run is interrupted.
        resume: go on from the checkpoint, which must come from the same data and settings.
        progress: show a bar on standard error once the run has taken two seconds.
        shard: spread the graphs over all devices, under the batch rule. With `jax.distributed`, every process
            calls this with its own graphs and gets the whole model; the first keeps the checkpoint.
    """
    check_type("monitors", monitors, Sequence, "a list, such as [Monitor(graphs, ['C_pi_1'])]")
    for monitor in monitors:
        check_type("a monitor", monitor, Callable, "a function, such as Monitor(graphs, ['C_pi_1'])")
    team = Team(shard)
    with team.together():
        run = Run(graphs, seed, grid, rule, mu, context, labels, slots, strict, team)
        check_memory(run.wiring, graphs)
        checkpoints = Checkpoints(checkpoint, team)
        team.agree({"resume": bool(resume)})
        begun = checkpoints.restore(run.identity) if resume else ()
        total, done = run.wiring.n_levels * run.rule.epochs, sum(len(level._rows) for level in begun)
        with progress_bar(total, done, "epoch", progress and not team.rank) as bar:
            try:
                for model in run.epochs(begun, monitors):
                    checkpoints.offer(model)
                    begun = model.levels
                    bar.set_postfix(label_error=model._rows[-1]["label_error"], refresh=False)
                    bar.update()
            finally:
                checkpoints.flush()
    return begun[-1].with_strict(strict)


def progress_bar(total: int, done: int, unit: str, shown: bool) -> tqdm:
    return tqdm(total=total, initial=done, unit=unit, delay=2, mininterval=1, leave=False, disable=not shown)
