"""A data frame, an array or a list of SMILES as `Graphs`."""

import warnings
from typing import Any

from .._base.errors import check_choice
from .._base.files import PathLike
from .._data.graphs import Graphs
from .._labels.building import Choices, builder
from .single_file import Options, check_table
from .tables import frames, kinds


def read_in_memory(data: Any, vertex_table: PathLike | None, choices: Choices, options: Options) -> Graphs:
    check_choice("the format of a table", options.format or "csv", kinds.FORMATS)
    is_array = not (frames.is_frame(data) or frames.are_texts(data))
    if is_array and not (options.format or choices.label or choices.categorical or choices.class_ or choices.target):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*a number is missing")  # It is said once, of the finished graphs.
            return Graphs.from_arrays(data)
    sheet = frames.load(data, options.hints, vertex_table)
    table = kinds.build(sheet, options.format or ("vectors" if is_array else "csv"))
    check_table(table, sheet.source, options)
    return builder([table], choices, str(sheet.source.path))(table)
