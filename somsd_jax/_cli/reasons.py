"""Why `somsd predict` predicts what it does: in words, as each vertex's share, and as a picture."""

import sys
from argparse import Namespace

import numpy as np

from .._base.display import printable
from .._base.errors import InputError
from .._base.tables import write_csv
from .._data.chemistry import SDF_ATOM, SMILES_ATOM
from .._data.classes import Per
from .._data.graphs import Graphs
from .._data.legends import as_texts
from .._drawing.depiction import kind_of
from .._prediction.predictor import Predictor, ids_of
from .arguments import Parser
from .output import print_lines

_MOST_PANELS = 12
_LEAST_LIMIT = 0.05
"""Of the outcome's standard deviation: where the colours end at least, so that rounding gets none."""


def add_reason_flags(parser: Parser) -> None:
    add = parser.add_argument_group("the reasons").add_argument
    add("--reasons", metavar="FILE.csv", help="in words: what is new, what counts most, the nearest training graphs")
    add("--why", metavar="FILE.csv", help="graph,vertex,share: each vertex's part in its graph's prediction")
    add("--picture", metavar="FILE.png", help=f"those shares on the first {_MOST_PANELS} graphs; or .svg or .pdf")


def check_reasons(arguments: Namespace, per: Per, answers: list[str]) -> None:
    """Before the work."""
    flag = "--why" if arguments.why else "--picture" if arguments.picture else None
    if flag and per == "vertex":
        raise InputError(f"{flag} explains the predictions for graphs; for vertices, use Predictor.explain in Python")
    if flag and len(answers) > 1:
        raise InputError(f"{flag} explains one answer; choose with --answer among {', '.join(answers)}")
    if arguments.picture:
        from ..plots._saving import check_picture_name  # matplotlib is slow to import.

        check_picture_name(arguments.picture)


def write_reasons(arguments: Namespace, predictor: Predictor, query: Graphs) -> None:
    if arguments.reasons:
        _in_words(arguments.reasons, predictor, query)
    if arguments.why:
        columns = ids_of(query, "vertex") | {"share": predictor.explain(query).shares.tolist()}
        columns |= {
            name: as_texts(query.attributes[name]) for name in (SMILES_ATOM, SDF_ATOM) if name in query.attributes
        }
        write_csv(arguments.why, list(columns), zip(*columns.values(), strict=True))
    if arguments.picture:
        _draw(arguments.picture, predictor, query[:_MOST_PANELS])
        if len(query) > _MOST_PANELS:
            print_lines(
                f"somsd: note: the picture has the first {_MOST_PANELS} of {len(query):,} graphs", file=sys.stderr
            )


def _in_words(path: str, predictor: Predictor, query: Graphs) -> None:
    """With several answers, a row for each of them."""
    ids, has_several, by_answer = ids_of(query, predictor.per), len(predictor.answers) > 1, []
    for name in predictor.answers:
        columns = ids | ({"answer": [name] * len(ids["graph"])} if has_several else {})
        columns |= {"prediction": predictor[name].predict(query).tolist(), "reason": predictor[name].reasons(query)}
        by_answer.append(zip(*columns.values(), strict=True))
    write_csv(path, list(columns), (row for rows in zip(*by_answer, strict=True) for row in rows))


def _draw(path: str, predictor: Predictor, graphs: Graphs) -> None:
    """All the panels have one scale, so that a graph with no strong reason stays pale."""
    from .. import plots

    shares, predicted = predictor.explain(graphs).shares, predictor.predict(graphs)
    held_out = predictor.held_out
    deviation = held_out["trivial_brier"] ** 0.5 if predictor.classes else held_out["trivial_rmse"]
    limit = max(np.abs(shares).max(), _LEAST_LIMIT * deviation)
    is_wide = kind_of(graphs) == "sentence"
    columns = 1 if is_wide else min(len(graphs), 3)
    figure, _ = plots.subplots(-(-len(graphs) // columns), columns, size=(11, 3.6) if is_wide else (4.4, 4))
    panels = list(figure.axes)
    for ax in panels[len(graphs) :]:
        ax.remove()
    for ax, graph, own, value in zip(panels, graphs, np.split(shares, graphs.offsets[1:-1]), predicted, strict=False):
        plots.shares(ax, graph, own, limit=limit)
        title = f"graph {str(graph.graph_ids[0])[:30]}: {value:{'' if predictor.classes else '.4g'}}"
        ax.set_title(printable(title), fontsize="medium", parse_math=False)
    plots.save(figure, path)
