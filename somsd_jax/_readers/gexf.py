"""GEXF, as Gephi writes it. networkx's reader would regroup parallel edges, refuse mixed graphs and name no lines."""

import warnings
from collections.abc import Iterator
from typing import Any

from .._labels.table import Edge, Table, Vertex
from .._labels.values import shown
from .graphml import Key, required, typed
from .source import Source
from .xml_trees import local_name, parse_xml

_DIRECTED = {"directed": True, "undirected": False, "mutual": False}


def parse(source: Source) -> Table:
    root = parse_xml(source)
    if local_name(root.tag) != "gexf":
        raise source.error(root.sourceline, f"expected <gexf>, found <{local_name(root.tag)}>")
    table = Table.of_networks(str(source.path))
    for graph in root.iterfind("{*}graph"):
        if graph.get("mode") == "dynamic":
            cause = "the graph is dynamic; all its times are read as one, with each attribute's last value"
            warnings.warn(str(source.error(graph.sourceline, cause)), stacklevel=1)
        keys, directed = _keys(graph), _is_directed(source, graph, "defaultedgetype", False)
        table.open_graph(graph.get("name") or None)
        vertices = [
            Vertex(node.sourceline, required(source, node, "id"), _attributes(source, node, keys))
            for node in graph.iter("{*}node")
        ]
        edges = list(_edges(source, graph, keys, directed))
        directed = edges[0].directed if len({edge.directed for edge in edges}) == 1 else directed
        table.fill_graph(graph.sourceline, Table.without_names(vertices), edges, directed)
    return table


def _keys(graph: Any) -> dict[tuple[str, str], Key]:
    keys = {}
    for group in graph.iterfind("{*}attributes"):
        domain = group.get("class", "node")
        for key in group.iterfind("{*}attribute"):
            name, kind = key.get("title", key.get("id")), key.get("type", "string").lower()
            keys[domain, key.get("id")] = Key(name, kind, domain, key.findtext("{*}default"))
    return keys


def _edges(source: Source, graph: Any, keys: dict[tuple[str, str], Key], directed: bool) -> Iterator[Edge]:
    for edge in graph.iter("{*}edge"):
        ends = required(source, edge, "source"), required(source, edge, "target")
        attributes = {"weight": typed(edge.get("weight", ""), "float"), "kind": edge.get("kind")}
        attributes |= _attributes(source, edge, keys)
        attributes["key"] = attributes.pop("networkx_key", None)
        yield Edge(edge.sourceline, *ends, _is_directed(source, edge, "type", directed), attributes)


def _is_directed(source: Source, element: Any, name: str, default: bool) -> bool:
    if (kind := element.get(name)) is not None and kind.lower() not in _DIRECTED:
        raise source.error(element.sourceline, f"{name} must be one of {', '.join(_DIRECTED)}; got {shown(kind)}")
    return default if kind is None else _DIRECTED[kind.lower()]


def _attributes(source: Source, element: Any, keys: dict[tuple[str, str], Key]) -> dict[str, Any]:
    domain = local_name(element.tag)
    texts = {key: key.default for key in keys.values() if key.default and key.domain == domain}
    for value in element.iterfind("{*}attvalues/{*}attvalue"):
        if (key := keys.get((domain, name := value.get("for", value.get("id"))))) is None:
            raise source.error(value.sourceline, f"no <attribute> declares {shown(name)}")
        texts[key] = value.get("value", "")
    own = {key.name: typed(text.strip(), key.type) for key, text in texts.items() if key.name}
    return {"label": element.get("label") or None} | own
