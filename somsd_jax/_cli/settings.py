"""From the flags of `somsd train` and `somsd sweep` to the settings of `fit`."""

from argparse import Namespace
from typing import Any

from .._base.errors import InputError
from .._base.team import processes
from .._data.graphs import Graphs
from .._evaluation import Monitor
from .._inputs.lattice import Lattice, default_grid
from .._model.files.storage import load
from .._model.model import Model, spec_of
from .._model.restarts import Restarts
from ..core._internal import (
    AdaptiveMu,
    Batch,
    Context,
    Decay,
    Mu,
    Online,
    Supervised,
    kind_of,
    mu_from_squared,
    rule_for,
    usual_context,
)
from .arguments import read_data
from .labels import labels_from


def fit_settings(arguments: Namespace, graphs: Graphs, start: Any) -> dict[str, Any]:
    like = start if isinstance(start, Model) else None
    is_chosen = like or arguments.context or arguments.slots not in (None, "auto") or arguments.parent_slots is not None
    context = context_from(arguments, "parents" if is_chosen else usual_context(graphs))
    model_context = context or (spec_of(like).context if like else Context())
    return {
        "recipe": arguments.recipe,
        "rule": rule_from(arguments, rule_for(model_context, arguments.recipe)),
        "grid": lattice_from(arguments, int(processes().total(graphs.n_vertices)), model_context, like),
        "mu": mu_from(arguments),
        "context": context,
        "labels": labels_from(arguments, graphs),
        "slots": arguments.slots,
        "strict": arguments.strict,
        "backend": arguments.backend,
        "start": start,
        "supervised": supervised_from(arguments),
        "restarts": restarts_from(arguments),
    }


def monitors_from(arguments: Namespace, graphs: Graphs, like: Model | None) -> list[Monitor]:
    if not arguments.monitor:
        if arguments.monitor_data:
            raise InputError("--monitor-data needs --monitor, to say what to measure")
        return []
    monitors = [Monitor(graphs, arguments.monitor)]
    if arguments.monitor_data:
        other = read_data(arguments.monitor_data, arguments, like)
        monitors.append(Monitor(other, arguments.monitor, prefix="test_", train=graphs))
    return monitors


def restarts_from(arguments: Namespace) -> Restarts:
    if arguments.restarts is None and arguments.restarts_by is not None:
        raise InputError("--restarts-by chooses among restarts; add --restarts")
    return Restarts(1 if arguments.restarts is None else arguments.restarts, arguments.restarts_by or Restarts.by)


def start_from(arguments: Namespace) -> Any:
    return arguments.start if arguments.start in (None, "random", "pca") else load(arguments.start)


def lattice_from(arguments: Namespace, n_vertices: int, context: Context, like: Model | None) -> Lattice:
    if like and not (arguments.grid or arguments.lattice or arguments.periodic):
        return like.lattice
    usual = like.lattice if like else Lattice(*default_grid(n_vertices, kind_of(context).most_units))
    topology, periodic = arguments.lattice or usual.topology, arguments.periodic or usual.periodic
    even = usual.width + (usual.width % 2 if periodic and topology == "hexagonal" else 0)
    width, height = arguments.grid or (even, usual.height)
    return Lattice(width, height, topology, periodic=periodic)


def supervised_from(arguments: Namespace) -> Supervised | None:
    if arguments.supervised not in (None, "none"):
        return Supervised(arguments.supervised, arguments.strength)
    if arguments.strength is not None:
        raise InputError("--strength is that of the supervision; add --supervised")
    return None


def rule_from(arguments: Namespace, usual: Batch | Online) -> Batch | Online:
    radius = Decay(arguments.radius, arguments.final_radius, arguments.radius_decay)
    rate = Decay(arguments.rate, arguments.final_rate, arguments.rate_decay)
    options: dict[str, Any] = {"radius": radius, "neighbourhood": arguments.neighbourhood}
    if arguments.epochs is not None:
        options["epochs"] = arguments.epochs
    if arguments.rule == "online" or (arguments.rule is None and isinstance(usual, Online)):
        return Online(rate=rate, **options)
    if rate != Decay():
        raise InputError("the batch rule has no rate; add --rule online, or leave the rate out")
    return Batch(**options)


def mu_from(arguments: Namespace) -> Mu:
    mu = arguments.mu
    if squared := arguments.mu_squared:
        if len(squared) == 1 and squared[0] > 1:
            raise InputError(f"a single --mu-squared A means A,1-A, so it must be from 0 to 1; got {squared[0]:g}")
        mu = mu_from_squared(squared if len(squared) > 1 else (squared[0], 1 - squared[0]))
    if not arguments.adaptive_mu and arguments.final_mu is None:
        return mu
    if arguments.mu_squared or len(mu or ()) > 1 or (mu is None and not arguments.adaptive_mu):
        raise InputError("--adaptive-mu and --final-mu start from one weight, given as --mu A")
    start = mu[0] if mu else None
    return AdaptiveMu(start) if arguments.adaptive_mu else Decay(start, arguments.final_mu, "exponential")


def context_from(arguments: Namespace, usual: str) -> Context | None:
    """`usual` is the name of the context that the data gets by default."""
    options = {
        name: getattr(arguments, name) for name in ("levels", "depth", "sweeps", "anchors", "parent_slots", "memory")
    }
    if arguments.context is not None or arguments.levels is not None or usual != "parents":
        return Context(arguments.context or usual, **options)
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} is for a contextual model; add --context or --levels")
    return None
