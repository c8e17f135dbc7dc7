"""From the flags of `somsd train` to the settings of `fit`."""

from argparse import Namespace
from typing import Any

from .._base.errors import InputError
from .._formats.storage import load
from .._inputs.lattice import Lattice, default_grid
from .._models.model import Model
from ..core._contexts.context import Context, kind_of
from ..core._run.adaptive import AdaptiveMu
from ..core._run.examples import Supervised
from ..core._run.mu_plan import Mu
from ..core._run.rules import Batch, Online, Rule
from ..core._run.schedules import Decay
from ..core._run.weights import mu_from_squared


def start_from(arguments: Namespace) -> Any:
    return arguments.start if arguments.start in (None, "pca") else load(arguments.start)


def lattice_from(arguments: Namespace, n_vertices: int, context: Context, like: Model | None) -> Lattice:
    usual = like.lattice if like else Lattice(*default_grid(n_vertices, kind_of(context).most_units))
    topology, periodic = arguments.lattice or usual.topology, arguments.periodic or usual.periodic
    even = usual.width + (usual.width % 2 if periodic and topology == "hexagonal" else 0)
    width, height = arguments.grid or (even, usual.height)
    return Lattice(width, height, topology, periodic=periodic)


def supervised_from(arguments: Namespace) -> Supervised | None:
    if arguments.supervised is None and arguments.strength is not None:
        raise InputError("--strength is that of the supervision; add --supervised")
    return arguments.supervised and Supervised(arguments.supervised, arguments.strength)


def rule_from(arguments: Namespace, usual: Rule) -> Rule:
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
