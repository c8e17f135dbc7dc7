"""Data and checks that several test files use."""

import os
import pkgutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import chex
import jax
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs, InputError

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
BATCH_UPDATE, ONLINE_UPDATE = "somsd_jax.core._fast.batch.means_or", "somsd_jax.core._fast.online.as_columns"
"""Each is called once in a trace of its rule's epoch."""

enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64  # It moved in JAX 0.8.


def real(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs other people's data, which is not in the repository: ../shared/data/{name}")
    return path


class Sample(NamedTuple):
    """The same data for the package and, as plain lists, for the reference."""

    graphs: Graphs
    labels: np.ndarray
    children: list
    members: list


def as_table(children):
    return [[-1 if child is None else child for child in row] for row in children]


def random_dags(seed, n_graphs=8, slots=3, width=2, largest=7, offset=0.0):
    """With shared vertices, several roots, gaps among the slots and rows in no particular order."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, largest + 1, n_graphs)
    members = [range(start, end) for start, end in pairwise([0, *np.cumsum(sizes)])]
    children = [None] * sizes.sum()
    for vertices in members:
        order = rng.permutation(vertices).tolist()
        for i, v in enumerate(order):
            children[v] = [order[rng.integers(i)] if i and rng.random() < 0.45 else None for _ in range(slots)]
    labels = offset + rng.normal(0, 3, (len(children), width)).astype(np.float32).astype(float)
    classes = ["ab"[g % 2] for g in range(n_graphs)]
    graphs = Graphs.from_arrays(labels, as_table(children), sizes=sizes, classes=classes)
    return Sample(graphs, labels, children, members)


def tagged(graphs, seed=0):
    """The same graphs, with two columns of categories beside their numbers."""
    rng = np.random.default_rng(seed)
    columns = {name: rng.choice(list(values), graphs.n_vertices) for name, values in (("tag", "abcd"), ("side", "lr"))}
    return graphs.with_labels({"place": graphs.labels, **columns})


def grid_of(lattice):
    return lattice.width, lattice.height, lattice.topology == "hexagonal", lattice.periodic


def assert_nearest(distances, chosen):
    """Trained units can be equal to within rounding, and float32 may then choose either."""
    assert distances[chosen] <= min(distances) * (1 + 1e-5) + 1e-6


def assert_same_graphs(a, b):
    for name in ("labels", "categories", "offsets", "edges", "n_slots", "graph_ids", "vertex_ids", "vertex_classes"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name), name)
    for name in ("edge_labels", "edge_categories", "targets", "vertex_targets"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name), name)


def assert_same_model(a, b):
    assert (a.context, a.lattice, a.settings) == (b.context, b.lattice, b.settings)
    for one, other in zip(a.levels, b.levels, strict=True):
        assert one.codebook.tobytes() == other.codebook.tobytes()
        assert one.mu == other.mu
        np.testing.assert_array_equal(one.som.weights, other.som.weights)
        np.testing.assert_equal(one.history, other.history)


def assert_close_models(a, b):
    """The same but for the order of their sums."""
    assert (a.context, a.lattice, a.label_columns, a.n_slots) == (b.context, b.lattice, b.label_columns, b.n_slots)
    for one, other in zip(a.levels, b.levels, strict=True):
        np.testing.assert_allclose(one.codebook, other.codebook, atol=1e-4)
        assert list(one.history) == list(other.history)
        np.testing.assert_allclose(list(one.history.values()), list(other.history.values()), 1e-4)


def every_epoch(graphs, **options):
    """The model after each epoch of a run."""
    seen = []
    somsd.fit(graphs, **options, monitors=[lambda model: seen.append(model) or {}])
    return seen


def online_order(members, epoch, seed=0, level=0):
    """The graphs as `fit` presents them."""
    key = jax.random.fold_in(jax.random.split(jax.random.fold_in(jax.random.key(seed), level))[1], epoch)
    return [members[g] for g in jax.random.permutation(key, len(members))]


def interrupt_after(epochs):
    calls = count()

    def monitor(_):
        if next(calls) == epochs:
            raise KeyboardInterrupt
        return {}

    return monitor


def refused(message):
    return pytest.raises(InputError, match=message)


@contextmanager
def traced_at_most(times, name):
    """Limits the traces of a function of the package, and so those of the jitted function that calls it."""
    chex.clear_trace_counter()
    with patch(name, wraps=chex.assert_max_traces(pkgutil.resolve_name(name), n=times)) as counted:
        yield
    assert counted.called


@contextmanager
def two_processes(arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{free.getsockname()[1]}"
    # A proxy would stand between the processes.
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    options = {"env": environment | {"JAX_PLATFORMS": "cpu"}, "stderr": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        processes = [
            stack.enter_context(subprocess.Popen([sys.executable, *arguments(rank, address)], **options))
            for rank in (0, 1)
        ]
        for process in processes:
            stack.callback(process.kill)
        yield processes
