"""GraphML. networkx's reader would regroup parallel edges, refuse mixed graphs and name no lines."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .._labels.table import Edge, Table, Vertex
from .._labels.values import Numeral, shown, to_number
from .source import Source
from .xml_trees import local_name, parse_xml

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


class Key(NamedTuple):
    name: str | None
    """None for drawing instructions, such as yEd's."""
    type: str
    domain: str
    default: str | None


def parse(source: Source) -> Table:
    root = parse_xml(source)
    if local_name(root.tag) != "graphml":
        raise source.error(root.sourceline, f"expected <graphml>, found <{local_name(root.tag)}>")
    keys = {key.get("id"): _key(key) for key in root.iterfind("{*}key")}
    table = Table.of_networks(str(source.path))
    for graph in root.iterfind("{*}graph"):
        table.open_graph(graph.get("id"), _attributes(source, graph, keys))
        vertices = (
            Vertex(node.sourceline, required(source, node, "id"), _attributes(source, node, keys))
            for node in graph.iter("{*}node")
        )
        table.fill_graph(graph.sourceline, vertices, _edges(source, graph, keys), _is_directed(source, graph))
    return table


def _key(key: Any) -> Key:
    name = key.get("attr.name", None if key.get("yfiles.type") else key.get("id"))
    return Key(name, key.get("attr.type", "string").lower(), key.get("for", "all"), key.findtext("{*}default"))


def _edges(source: Source, graph: Any, keys: dict[str, Key]) -> Iterator[Edge]:
    for edge in graph.iter("{*}edge", "{*}hyperedge"):
        if local_name(edge.tag) == "hyperedge":
            raise source.error(edge.sourceline, "a hyperedge cannot be read; an edge has two ends")
        directed = _TRUTH.get(edge.get("directed", "").lower(), _is_directed(source, edge.getparent()))
        ends = required(source, edge, "source"), required(source, edge, "target")
        yield Edge(edge.sourceline, *ends, directed, _attributes(source, edge, keys))


def _is_directed(source: Source, graph: Any) -> bool:
    default = graph.get("edgedefault", "undirected").lower()
    if default not in ("directed", "undirected"):
        raise source.error(graph.sourceline, f"edgedefault must be directed or undirected; got {shown(default)}")
    return bool(default == "directed")


def required(source: Source, element: Any, name: str) -> str:
    if element.get(name) is None:
        raise source.error(element.sourceline, f"the {local_name(element.tag)} has no {name}")
    return str(element.get(name))


def _attributes(source: Source, element: Any, keys: dict[str, Key]) -> dict[str, Any]:
    domains = local_name(element.tag), "all"
    texts = {key: key.default for key in keys.values() if key.default and key.domain in domains}
    for data in element.iterfind("{*}data"):
        if data.get("key") not in keys and domains[0] == "edge":  # Edges' attributes never refuse a file.
            keys[data.get("key")] = Key(data.get("key"), "string", "edge", None)
        if data.get("key") not in keys:
            raise source.error(data.sourceline, f"no <key> declares {shown(data.get('key'))}")
        texts[keys[data.get("key")]] = "".join(data.itertext())
    values = {key.name: typed(text.strip(), key.type) for key, text in texts.items() if key.name}
    return {"label": _drawn_label(element), **values}


def _drawn_label(element: Any) -> str | None:
    """yEd keeps a label among its drawing instructions. A group's members have their own."""
    labels = (
        label for data in element.iterfind("{*}data") for label in data.iter("{*}NodeLabel", "{*}EdgeLabel", "{*}Label")
    )
    texts = (label.get("Text") or label.findtext("{*}Label.Text") or label.text or "" for label in labels)
    return next(filter(None, map(str.strip, texts)), None)


def typed(text: str, kind: str) -> Any:
    if kind in ("int", "integer", "long", "float", "double"):
        return None if text.lower() in ("", "nan") else Numeral(text, to_number(text))
    return _TRUTH.get(text.lower(), text) if kind == "boolean" else text
