"""What a run will need, so that one which cannot fit stops before it starts."""

from .._base.machine import free_bytes
from .._data.checks import error_in
from .._data.graphs import Graphs
from ..core._internal import Batch, Spec
from .run import Run

# Bytes at a run's peak, fitted to the measurements in docs/benchmarks.md.
_A_VERTEX, _A_LINK, _A_FEATURE, _ITS_COPIES, _A_MAP_ENTRY, _A_MESSAGE_ENTRY = 150, 90, 4.5, 16, 40, 12


def estimate(spec: Spec, graphs: Graphs) -> tuple[int, int]:
    """The bytes that training takes beyond the graphs themselves: for the inputs, and for the maps."""
    *below, top = spec.layouts
    # A one-hot block is stored as one number, and a live slot only where it is filled.
    features = len(top.feature_columns) + len(top.vocabularies)
    messages = top.message_width if spec.search.live else 0
    # A sum is written straight into the table. A label, a block by slot and a sweep's columns have copies beside it.
    sums = sum(width for block, width in spec.frozen_widths(len(below)) if block.gather == "sum")
    copied = features if spec.context.sweeps else features - sums
    inputs = graphs.n_vertices * (
        _A_VERTEX + _A_FEATURE * features + _ITS_COPIES * copied + _A_MESSAGE_ENTRY * messages
    )
    inputs += len(graphs.edges.child) * (spec.live.steps if spec.live else 1) * _A_LINK
    finished = 4 * sum(layout.n_columns for layout in below)
    return round(inputs), spec.lattice.n_units * (_A_MAP_ENTRY * top.n_columns + finished)


def check_memory(run: Run, runs: int = 1) -> None:
    spec, graphs = run.spec, run.graphs
    inputs, maps = estimate(spec, graphs)
    if isinstance(run.rule, Batch) and (run.rule.update or (spec.distance and not spec.search.live)):
        inputs += 4 * graphs.n_vertices * spec.layouts[-1].n_columns  # These build every input whole.
    if (needed := runs * (inputs + maps)) <= (free := free_bytes()):
        return
    lattice, top = spec.lattice, spec.layouts[-1]
    depth = "lower --depth, " if (spec.context.depth or 1) > 1 else ""
    if top.message_width >= lattice.n_units > 4:
        cause = f"the context {spec.context.name}, whose messages have a number for each of {lattice.n_units:,} units"
        remedy = "use a smaller --grid"
    elif maps > inputs:
        cause = f"a map of {lattice.width}x{lattice.height} units and {top.n_columns:,} columns"
        remedy = f"{depth}use a smaller --grid, fewer --slots or fewer --max-categories"
    else:
        cause = f"the inputs of {graphs.n_vertices:,} vertices"
        remedy = f"train on a sample, {depth}use a narrower label or context, or --shard over several machines"
    crowd = f", in each of {runs} runs at a time; use fewer workers, or" if runs > 1 else ";"
    raise error_in(
        graphs,
        f"training needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. "
        f"Most is for {cause}{crowd} {remedy}",
    )
