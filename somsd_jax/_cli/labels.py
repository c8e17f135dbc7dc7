"""The flags that say how labels are learned."""

from argparse import Namespace
from collections.abc import Callable
from typing import get_args

import numpy as np

from .._base.errors import InputError
from .._base.files import read_bytes, text_lines
from .._data.checks import error_in
from .._data.graphs import Graphs
from .._inputs.labels import Labels, Scale

Add = Callable[..., object]
"""Adds a flag, as `add_argument` does."""


def add_label_flags(add: Add) -> None:
    add("--scale", choices=get_args(Scale), default="auto", help="of the numbers (auto: standard unless all are alike)")
    add(
        "--max-categories",
        type=int,
        default=Labels.max_categories,
        metavar="N",
        help=f"default: {Labels.max_categories}",
    )
    add("--min-count", type=int, default=1, metavar="N", help="rarer categories share one entry (default: 1)")
    add("--vectors", metavar="FILE", help="word2vec or GloVe text, for the label's last column of categories")


def labels_from(arguments: Namespace, graphs: Graphs) -> Labels:
    vectors = {}
    if arguments.vectors:
        if not graphs.categories.size:
            raise error_in(graphs, "--vectors needs a label with categories; choose one with --label")
        vectors[graphs.categories.shape[1] - 1] = _read_vectors(arguments.vectors)
    limits = {"max_categories": arguments.max_categories, "min_count": arguments.min_count}
    return Labels(scale=arguments.scale, vectors=vectors, **limits)


def _read_vectors(path: str) -> dict[str, np.ndarray]:
    """A word and its numbers on each line. word2vec starts with a line that counts the words and the numbers."""
    lines = [(number, line) for number, line in enumerate(text_lines(read_bytes(path), path), 1) if line]
    rows = [(number, [cell for cell in line.replace("\t", " ").split(" ") if cell]) for number, line in lines]
    if len(rows) > 1 and rows[0][1] == [str(len(rows) - 1), str(len(rows[1][1]) - 1)]:
        rows = rows[1:]
    vectors: dict[str, np.ndarray] = {}
    for number, (word, *cells) in rows:
        try:
            if not cells or len(cells) != len(rows[0][1]) - 1:
                raise ValueError(f"it has {len(cells)} numbers, and line {rows[0][0]} has {len(rows[0][1]) - 1}")
            if word in vectors:
                raise ValueError(f"{word!r} already has a vector")
            vectors[word] = np.array(cells, float)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: expected a word and its vector, but {error}") from None
    if not vectors:
        raise InputError(f"{path}: there are no vectors in the file")
    return vectors
