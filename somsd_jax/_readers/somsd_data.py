"""The data format of the SOM-SD authors' C program. docs/formats.md describes it."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._base.conversion import as_classes, as_text
from .._base.errors import InputError
from .._base.files import PathLike, write_bytes
from .._base.replacing import WRITTEN_DATA, check_output
from .._data.checks import FLOAT32_MAX, error_in
from .._data.graphs import Graphs, edge_columns
from .._data.selecting import is_blank
from .._labels.notices import warn_of_namesakes
from .._labels.outcomes import kept_attributes
from .._labels.values import untyped
from .source import Source

_COLUMNS = ("nodenumber", "nodelabel", "childstate", "parentstate", "target", "depth", "links", "label", "state")
_SIZES = "dim_label", "dim_target", "outdegree", "indegree"
_COMMENT = re.compile(r"(?<!\S)#.*")
_GRAPH_LINE = re.compile(r"graph\s*(?::\s*(.*))?", re.IGNORECASE)
_HEADER_LINE = re.compile(r"([a-z_]+)\s*=\s*([^#]*)(?:#.*)?", re.IGNORECASE)


class _LineError(Exception):
    """What is wrong with the line being read. `_graphs` adds the place."""


@dataclass(frozen=True)
class _Header:
    format: tuple[str, ...] = ("nodelabel", "childstate", "links", "label")
    dim_label: int = 0
    dim_target: int = 0
    outdegree: int = 0
    indegree: int = 0

    def updated(self, key: str, value: str) -> "_Header":
        if key == "format":
            columns = tuple(re.split(r"[\s,]+", value.lower()))
            if set(columns) - set(_COLUMNS) or len(set(columns)) < len(columns):
                raise _LineError(f"format takes each of {', '.join(_COLUMNS)} at most once; got {value!r}")
            return replace(self, format=columns)
        if key not in _SIZES:
            raise _LineError(f"unknown header key {key!r}; the keys are format, {', '.join(_SIZES)}")
        return _Header(self.format, **{size: getattr(self, size) for size in _SIZES} | {key: _count(key, value)})

    def split(self, cells: list[str]) -> dict[str, list[str]]:
        """The cells of a vertex's line, by column."""
        for widths in self._layouts:
            if len(cells) == sum(widths.values()):
                remaining = iter(cells)
                return {column: [next(remaining) for _ in range(width)] for column, width in widths.items()}
        widths = self._layouts[0]
        raise _LineError(
            f"expected {sum(widths.values())} cells ({', '.join(f'{n} {c}' for c, n in widths.items())}), "
            f"found {len(cells)}; the line is cut short or does not fit dim_label={self.dim_label} and "
            f"outdegree={self.outdegree}"
        )

    @cached_property
    def _layouts(self) -> list[dict[str, int]]:
        if self.dim_label and "nodelabel" not in self.format:
            raise _LineError(f"dim_label={self.dim_label}, but the format has no nodelabel")
        widths = {
            "nodelabel": self.dim_label,
            "childstate": 2 * self.outdegree,
            "parentstate": 2 * self.indegree,
            "target": self.dim_target,
            "links": self.outdegree,
        }
        # The format gives `state` no width: it may be absent, the vertex's own place or its neighbours'.
        states = (0, 2, 2 * self.outdegree) if "state" in self.format else (0,)
        return [{c: (widths | {"state": state}).get(c, 1) for c in self.format} for state in states]


class _Vertex(NamedTuple):
    line: int
    label: list[float]
    links: list[int | None]
    class_name: str | None
    target: list[str]


@dataclass
class _Graph:
    line: int
    id: str | int
    vertices: dict[int, _Vertex] = field(default_factory=dict)

    def add(self, line: int, columns: dict[str, list[str]]) -> None:
        number = _count("a vertex number", columns["nodenumber"][0]) if "nodenumber" in columns else len(self.vertices)
        if number in self.vertices:
            raise _LineError(f"graph {self.id} already has a vertex {number}, on line {self.vertices[number].line}")
        label = [_label_value(cell) for cell in columns.get("nodelabel", [])]
        links = [None if c == "-" else _count("a link other than '-'", c) for c in columns.get("links", [])]
        (class_name,) = columns.get("label", ["*"])
        self.vertices[number] = _Vertex(
            line, label, links, None if class_name == "*" else class_name, columns.get("target", [])
        )

    def signs_of_a_cut(self) -> set[str]:
        """A graph that lists its root last and loses it is still well formed, but shows these."""
        signs = {
            "has no class": not any(vertex.class_name for vertex in self.vertices.values()),
            "has gaps in its vertex numbers": max(self.vertices, default=0) >= len(self.vertices),
        }
        return {sign for sign, shown in signs.items() if shown}


def parse(source: Source) -> Graphs:
    path = source.path
    labels: list[list[float]] = []
    links: list[list[int]] = []
    targets: dict[int, Any] = {}
    sizes, graph_ids, vertex_ids, classes = [], [], [], []
    for graph in _graphs(source):
        if not graph.vertices:
            raise InputError(f"{path}, line {graph.line}: graph {graph.id} has no vertices; is the file truncated?")
        rows = {None: -1} | {number: len(labels) + i for i, number in enumerate(graph.vertices)}
        for number, vertex in graph.vertices.items():
            if unknown := [link for link in vertex.links if link not in rows]:
                raise InputError(
                    f"{path}, line {vertex.line}: vertex {number} links to vertex {unknown[0]}, "
                    f"which graph {graph.id} does not have"
                )
            if labels and len(vertex.label) != len(labels[0]):
                raise InputError(
                    f"{path}, line {vertex.line}: the label has width {len(vertex.label)}, "
                    f"but earlier graphs have width {len(labels[0])}"
                )
            if cells := [untyped(cell) for cell in vertex.target]:
                targets[len(labels)] = cells[0] if len(cells) == 1 else cells
            labels.append(vertex.label)
            links.append([rows[link] for link in vertex.links])
            vertex_ids.append(number)
            classes.append(vertex.class_name)
        sizes.append(len(graph.vertices))
        graph_ids.append(graph.id)
    if not sizes:
        raise InputError(f"{path}: the file holds no graphs; it is empty or truncated")
    warn_of_namesakes(graph_ids, str(path))
    slots = max(map(len, links))
    if not slots and not labels[0]:
        raise InputError(f"{path}: the vertices have neither labels nor links; set dim_label and outdegree")
    children = [row + [-1] * (slots - len(row)) for row in links]
    graphs = Graphs.from_arrays(labels, children, sizes=sizes, graph_ids=graph_ids, vertex_ids=vertex_ids)
    kept = kept_attributes({"target": targets}, len(labels))
    return replace(graphs, vertex_classes=as_classes(classes, len(classes)), attributes=kept, source=str(path))


def _graphs(source: Source) -> Iterator[_Graph]:
    header, graph, count = _Header(), None, 0
    path, lines = source.path, [line.strip() for _, line in source.lines()]
    usual_signs: set[str] = set()
    for number, whole_line in enumerate(lines, 1):
        try:
            if not (line := _COMMENT.sub("", whole_line).rstrip() if "#" in whole_line else whole_line):
                continue
            if opening := _GRAPH_LINE.fullmatch(line):
                if graph:
                    yield graph
                    usual_signs |= graph.signs_of_a_cut()
                graph, count = _Graph(number, opening[1] or count), count + 1
            elif setting := _HEADER_LINE.fullmatch(line):
                header = header.updated(setting[1].lower(), setting[2])
            elif graph:
                graph.add(number, header.split(line.split()))
            else:
                raise _LineError(f"expected 'key=value' or 'graph', found {line[:40]!r}")
        except _LineError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if graph:
        yield graph
        if count > 2 and not next(filter(None, reversed(lines))).startswith("#"):
            _report_cut(path, graph, graph.signs_of_a_cut() - usual_signs)


def _report_cut(path: PathLike, graph: _Graph, signs: set[str]) -> None:
    message = (
        f"{path}, line {graph.line}: the file looks truncated: unlike all the others, its last graph {graph.id} "
        f"{' and '.join(sorted(signs))}. If it is whole, end it with the line '# end'"
    )
    if len(signs) > 1:
        raise InputError(message)
    if signs:
        warnings.warn(message, stacklevel=1)


def _count(name: str, cell: str) -> int:
    if not (cell.isascii() and cell.isdigit() and len(cell) <= 18):
        raise _LineError(f"{name} must be a whole number from 0; got {cell[:40]!r}")
    return int(cell)


def _label_value(cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        hint = "; use a decimal point" if "," in cell else ""
        raise _LineError(f"the label value {cell[:40]!r} is not a number{hint}") from None
    if not abs(value) <= FLOAT32_MAX:
        raise _LineError(f"the label value {cell[:40]} is not finite in float32")
    return value


def write(graphs: Graphs, path: PathLike) -> None:
    """Write graphs in the SOM-SD authors' data format, atomically; gzipped if the name ends in `.gz`."""
    check_output(path, WRITTEN_DATA)
    if graphs.categories.size:
        names = f" ({', '.join(dict.fromkeys(graphs.category_names))})" if graphs.category_names else ""
        raise InputError(
            f"{path}: the authors' format takes only numbers as labels, and these graphs have categories{names}; "
            "give them numbers with Graphs.with_labels"
        )
    has_gap = np.isnan(graphs.labels).any(axis=1)
    if has_gap.any():
        cause = "the authors' format has no gaps; fill them, with Graphs.with_labels"
        raise error_in(graphs, cause, vertex=has_gap.argmax())
    beyond = {
        "edge labels": edge_columns(graphs).names,
        "targets": not (is_blank(graphs.targets) and is_blank(graphs.vertex_targets)),
    }
    if lost := [name for name, is_held in beyond.items() if is_held]:
        warnings.warn(f"{path}: the {' and '.join(lost)} are not written", stacklevel=2)
    if not graphs.directed:
        warnings.warn(f"{path}: the format has no undirected edges; each is written in both directions", stacklevel=2)
    elif not graphs.ordered and graphs.n_slots > 1:
        cause = "the format cannot say that children have no order; read it with ordered=False or --no-ordered"
        warnings.warn(f"{path}: {cause}", stacklevel=2)
    numbers = [as_text(vertex_id) for vertex_id in graphs.vertex_ids]
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,17}", number) for number in numbers):
        warnings.warn(f"{path}: the format takes only whole numbers as vertex ids; using positions", stacklevel=2)
        numbers = [str(position) for size in np.diff(graphs.offsets) for position in range(size)]
    lines = [
        "format=nodenumber,nodelabel,links,label",
        "indegree=0",
        f"outdegree={graphs.n_slots}",
        f"dim_label={graphs.label_width}",
    ]
    labels, children = graphs.labels.tolist(), graphs.children().tolist()
    for g, name in enumerate(map(str, graphs.graph_ids)):
        if not re.fullmatch(r"\S([^\r\n]*\S)?", name) or re.search(r"\s#", name):
            raise InputError(f"{path}: the graph id {name!r} must be one line, with no space around it or before a #")
        lines.append(f"graph:{name}")
        for v in range(graphs.offsets[g], graphs.offsets[g + 1]):
            links = ["-" if child < 0 else numbers[child] for child in children[v]]
            lines.append(" ".join([numbers[v], *map(repr, labels[v]), *links, _class_cell(graphs, v)]))
    write_bytes(path, "\n".join([*lines, "# end", ""]).encode())


def _class_cell(graphs: Graphs, vertex: int) -> str:
    if graphs.vertex_classes[vertex] is None:
        return "*"
    name = str(graphs.vertex_classes[vertex])
    if name == "*" or name.startswith("#") or name.split() != [name]:
        raise error_in(
            graphs, f"the format takes one word other than '*' or '#…' as a class; got {name!r}", vertex=vertex
        )
    return name
