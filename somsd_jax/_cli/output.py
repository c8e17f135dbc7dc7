"""Tables, for the terminal and as CSV files."""

import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from .._base.display import printable
from .._base.progress import line_wiped
from .._drawing.symbols import meaning_of
from .._evaluation import flatten

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_MOST_MISTAKES = 20
_KEY = """
How unlike a unit's vertices are, so lower is better: in label (E_somsd), children (C_pi_1) and grandchildren (C_pi_2).
How alike, up to 1: in the shape of their subtrees (e) and of their graphs (E). docs/indices.md defines them all."""


def print_text(text: str, file: TextIO | None = None) -> None:
    """All that a command prints passes here, so that it does not run into the line of progress."""
    with line_wiped():
        print(text, file=file, flush=file is not None)


def print_lines(*lines: object, file: TextIO | None = None) -> None:
    """Ids, labels and paths are the user's text, and must not steer the terminal."""
    print_text("\n".join(map(printable, lines)), file)


def print_json(value: Any) -> None:
    """An id that JSON has no type for is written as text."""
    print_text(json.dumps(value, default=str))


def print_table(rows: Sequence[Sequence[Any]], *, ends_in_text: bool = False) -> None:
    """Names on the left, and the other columns aligned on the right. A last column of text may be of any length."""
    cells = [[_shown(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if ends_in_text:
        widths[-1] = 0
    for name, *values in cells:
        print_text("  ".join([name.ljust(widths[0]), *map(str.rjust, values, widths[1:])]).rstrip())


def _shown(cell: Any) -> str:
    if cell is None:
        return "-"
    return f"{cell:.7g}" if isinstance(cell, float) else printable(cell)


def print_report(report: dict[str, Any]) -> None:
    """What `evaluate` returns, with a column for each level."""
    columns = [flatten(level) for level in report["levels"]]
    print_table(
        [["index", *(f"level {i}" for i in range(len(columns))), "meaning"]]
        + [[name, *(column[name] for column in columns), meaning_of(name) or ""] for name in columns[0]],
        ends_in_text=True,
    )
    print_text(_KEY)
    for name, reason in report["levels"][0]["undefined"].items():
        print_lines(f"{name} is undefined: {reason}")
    if "targets" in report:
        print_scores("the test set's targets", report["targets"])
    if "per" in report:
        print_text("the accuracy is that of the vertices")
    if "confusion" in report:
        _print_confusion(report["accuracy"], **report["confusion"])


def print_meanings(names: Iterable[str], mark: str = "") -> None:
    """Of those of a table's columns that are indices. `mark` begins each line."""
    if lines := [f"{mark}{name}: {meaning_of(name)}" for name in dict.fromkeys(names) if meaning_of(name)]:
        print_lines("", *lines)


def print_scores(title: str, scores: dict[str, float], *, to_error: bool = False) -> None:
    """Those of a `Predictor`, each beside the trivial guess's."""
    guess, lines = "the commonest class" if "accuracy" in scores else "the mean", []
    for name, value in scores.items():
        if f"trivial_{name}" in scores and not math.isnan(value):
            form = ".2%" if name.endswith("accuracy") else ".4g"
            lines.append(f"  {name} {value:{form}}, against {scores[f'trivial_{name}']:{form}} for guessing {guess}")
    print_lines(f"{title}:", *lines, file=sys.stderr if to_error else None)


def _print_confusion(
    accuracy: float, classes: list[Any], counts: list[list[int]] | None, pairs: list[list[int]]
) -> None:
    if counts is not None:
        print_text(f"\naccuracy {accuracy:.2%}; rows are the true classes, columns the predicted ones")
        heads = sides = classes
        # Numbering keeps the columns narrow, but beside classes that are numbers it would be taken for them.
        if not all(_NUMBER.fullmatch(str(name)) for name in classes):
            heads, sides = list(range(1, len(classes) + 1)), [f"{i} {name}" for i, name in enumerate(classes, 1)]
        print_table([["", *heads], *([side, *row] for side, row in zip(sides, counts, strict=True))])
        return
    mistakes = sorted((pair for pair in pairs if pair[0] != pair[1]), key=lambda pair: -pair[2])[:_MOST_MISTAKES]
    headline = f"\naccuracy {accuracy:.2%} over {len(classes):,} classes"
    if not mistakes:
        print_text(headline)
        return
    print_text(f"{headline}; the commonest mistakes are")
    print_table([["true", "predicted", "graphs"], *([classes[a], classes[b], count] for a, b, count in mistakes)])
