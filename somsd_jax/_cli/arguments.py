"""What the commands' arguments have in common."""

import argparse
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn, TypeAlias, get_args

from .._base.errors import InputError
from .._base.files import check_writable, is_stream, read_bytes
from .._data.graphs import Graphs
from .._inputs.table import Backend
from .._model.files.storage import is_archive, parse, read_stored
from .._model.model import Model
from .._readers import READERS, read
from .._readers.folders import is_read_with
from .sharding import team_of

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"  # noqa: SLF001


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str) -> None:
        # An abbreviation that works today would stop working when a flag like it is added.
        super().__init__(prog, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def add_data(self, *, is_optional: bool = False, several_answers: bool = False) -> None:
        meaning = "a file of graphs, or a folder of such files"
        self.add_argument("data", metavar="DATA", nargs="?" if is_optional else None, help=meaning)
        answers: dict[str, Any] = {"metavar": "A"}
        if several_answers:
            answers = {"metavar": "A[,B]", "type": names, "action": "extend"}
        remembered = "A model remembers its labels, --categorical, --code-names and --reverse, but no class or target."
        add = self.add_argument_group("reading the data", remembered).add_argument
        add("--format", choices=READERS, help="by default the name or the content tells")
        add("--label", type=names, action="extend", metavar="A[,B]", help="the attributes that are the label")
        add("--edge-label", type=names, action="extend", metavar="A[,B]", help="those that are the edges' label")
        add("--categorical", type=names, action="extend", metavar="A[,B]", help="those whose numbers are categories")
        add("--class", dest="class_", **answers, help="the attribute that is the class, or 'folder'")
        add("--target", **answers, help="the attribute that is a number to predict")
        add(
            "--code-names",
            type=_coded,
            action="append",
            metavar="A=X,Y",
            help="name the codes 0, 1, ... of A; or A=-1:X,1:Y",
        )
        add("--vertex-table", metavar="FILE.csv", help="a table of the vertices, where DATA is a list of edges")
        add("--smiles", metavar="COLUMN", help="of a table of molecules; by default its name or content tells")
        add("--sheet", metavar="NAME", help="of a workbook; by default the first that holds a table")
        add(
            "--decimal",
            choices=(".", ","),
            metavar=".|,",
            help="a table's decimal mark; the other one then parts thousands",
        )
        add("--undirected", action="store_true", default=None, help="read every edge as undirected")
        add(
            "--ordered",
            action=argparse.BooleanOptionalAction,
            help="whether the file's order of children counts (default: in trees, and not in lists of edges)",
        )
        add("--reverse", action=argparse.BooleanOptionalAction, help="turn every edge around")
        add("--skip-broken", action="store_true", help="list the broken files or molecules, and read the others")
        add("--encoding", metavar="NAME", help="of text that is not UTF-8, such as cp1252")

    def add_model(self) -> None:
        self.add_argument("model", metavar="MODEL", help="a model file, or a map of the authors' C program")
        self.add_argument("--label-width", type=int, metavar="P", help="for the authors' maps; by default the data's")
        self.add_argument("--strict", action="store_true", help="refuse children beyond the slots; do not fold")
        self.add_backend()

    def add_backend(self) -> None:
        meaning = "the CPU kernel, or plain JAX (default: auto, the kernel where it can run)"
        self.add_argument("--backend", choices=get_args(Backend), default="auto", help=meaning)

    def add_level(self) -> None:
        self.add_argument("--level", type=int, default=-1, metavar="L", help="counted from 0 (default: the last)")

    def add_output(self, metavar: str, meaning: str) -> None:
        self.add_argument("-o", "--output", required=True, type=_output, metavar=metavar, help=meaning)


def add_command(commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str) -> Parser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(run=run)
    return parser


def _output(text: str) -> str:
    return "/dev/stdout" if text == "-" else text


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _coded(text: str) -> tuple[str, dict[str, str]]:
    column, _, listed = text.partition("=")
    if not (column and listed):
        raise argparse.ArgumentTypeError(f"expected a column and its names, such as node_labels=C,N,O; got {text!r}")
    cells = [name.strip() for name in listed.split(",")]
    if all(":" in cell for cell in cells):
        return column, {code: name for code, _, name in (cell.partition(":") for cell in cells)}
    return column, {str(code): name for code, name in enumerate(cells)}


def grid(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*([0-9]+)\s*[xX×]\s*([0-9]+)\s*", text)
    if sides is None:
        raise argparse.ArgumentTypeError(f"expected WxH, such as 24x16; got {text!r}")
    return int(sides[1]), int(sides[2])


def numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected numbers with commas between them; got {text!r}") from None


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Before the work: every output can be written, and replaces neither an input nor another output."""
    sources = [Path(path).resolve() for path in inputs if path is not None]
    taken = set(sources)
    for path in outputs:
        if path is not None:
            check_writable(path)
            target = Path(path).resolve()
            if (target in taken or any(is_read_with(target, given) for given in sources)) and not is_stream(path):
                raise InputError(f"{path}: the command already reads or writes this file; choose another name")
            taken.add(target)


def read_data(
    path: str,
    arguments: argparse.Namespace,
    like: Model | None = None,
    *,
    classes: bool = True,
    aside: Iterable[str] = (),
) -> Graphs:
    """Any data of a command, read with the options of `add_data`."""
    return read(
        path,
        like=like,
        format=arguments.format,
        label=arguments.label,
        edge_label=arguments.edge_label,
        categorical=arguments.categorical or (),
        class_=arguments.class_ if classes else None,
        target=arguments.target if classes else None,
        aside=aside,
        names=dict(arguments.code_names) if arguments.code_names else None,
        vertex_table=arguments.vertex_table if path == (arguments.data or arguments.query) else None,
        smiles=arguments.smiles,
        sheet=arguments.sheet if path == (arguments.data or arguments.query) else None,
        decimal=arguments.decimal,
        undirected=arguments.undirected,
        ordered=arguments.ordered,
        reverse=arguments.reverse,
        skip_broken=arguments.skip_broken,
        encoding=arguments.encoding,
        shard=team_of(arguments).shard,
    )


def _refuse_model_as_data(path: str) -> None:
    if Path(path).is_file() and is_archive(read_bytes(path, 2)):
        raise InputError(f"{path}: this is a model, and stands in the place of the data; the order is MODEL DATA")


def model_and_data(arguments: argparse.Namespace) -> tuple[Model, Graphs]:
    """A model file says how to read the data. A map of the authors' program takes its label width from the data."""
    if arguments.data.endswith(".npz") and not arguments.model.endswith(".npz"):
        _refuse_model_as_data(arguments.data)
    given, content = arguments.label_width, read_stored(arguments.model)
    model = parse(content, arguments.model) if is_archive(content) else None
    graphs = read_data(arguments.data, arguments, model)
    model = model or parse(content, arguments.model, graphs.label_width if given is None else given)
    if given is None and model.settings.get("lacks_label_width") and model.n_slots != graphs.n_slots:
        warnings.warn(
            f"{arguments.model} does not record its label width; it is taken as the data's {graphs.label_width}, "
            f"which leaves {model.n_slots} child slots, and the data has {graphs.n_slots}; set --label-width",
            stacklevel=1,
        )
    model = model.with_backend(arguments.backend)
    return model.with_strict() if arguments.strict else model, graphs
