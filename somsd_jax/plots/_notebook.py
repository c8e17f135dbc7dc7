"""Graphs and models as HTML, for a notebook."""

import base64
import html
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._base.display import printable
from .._data.classes import are_of_vertices, voters
from .._data.graphs import Graphs
from .._data.joining import describe_label
from .._data.sketches import Sketcher
from .._model.model import Model

_SHOWN = 5


def graphs_html(graphs: Graphs) -> str:
    """The size, labels and classes of the set, and its first graphs."""
    of_vertices, sizes = are_of_vertices(graphs), np.diff(graphs.offsets)
    names = graphs.vertex_classes if of_vertices else graphs.classes
    classes = Counter(name for name in names if name is not None)
    commonest = [f"{name} ({count:,})" for name, count in classes.most_common(_SHOWN)]
    if len(classes) > _SHOWN:
        commonest.append(f"… {len(classes):,} in all")
    depth = "with cycles" if graphs.depth is None else f"depth {graphs.depth:,}"
    label = describe_label(graphs.label_width, graphs.label_names, graphs.categories.shape[1], graphs.category_names)
    facts = [
        ("vertices", f"{sizes.min():,} to {sizes.max():,} a graph, with {label}"),
        ("edges", f"{len(graphs.edges.child):,}, {depth}" if graphs.directed else "undirected"),
        ("vertex classes" if of_vertices else "classes", ", ".join(commonest) or "none"),
    ]
    head = graphs[:_SHOWN]
    sketch, tops = Sketcher(head), voters(head)
    tops = tops[np.searchsorted(tops, head.offsets[:-1])]
    rows = zip(head.graph_ids, head.classes, sizes, map(sketch, tops), strict=False)
    return _card(graphs, _table(facts), _table(rows, ["graph", "class", "vertices", "from its first root"]))


def model_html(model: Model) -> str:
    """The weights and training of each level, and the top one's U-matrix."""
    from .. import plots  # matplotlib is slow to import.

    rows = []
    for number, level in enumerate(model.levels):
        errors = level.history.get("label_error", np.empty(0))
        mu = ", ".join(f"{weight:.3g}" for weight in level.mu)
        error = f"{errors[-1]:.4g}" if len(errors) else None
        rows.append((number, level.som.codebook.shape[1], mu, len(errors) or None, error))
    figure, ax = plots.subplots(size=(4.6, 3))
    plots.u_matrix(ax, model.som)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", bbox_inches="tight", dpi=90)
    image = f'<img alt="U-matrix" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
    return _card(model, _table(rows, ["level", "columns", "μ", "epochs", "mean label error"]), image)


def _card(value: Graphs | Model, *parts: str) -> str:
    # The classes keep MathJax from reading a user's dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(repr(value))}</b>{"".join(parts)}</div>'


def _table(rows: Iterable[Sequence[Any]], header: Sequence[str] = ()) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        texts = ("" if cell is None else html.escape(printable(cell)) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts) + "</tr>"

    return f"<table>{line('th', header) if header else ''}{''.join(line('td', row) for row in rows)}</table>"
