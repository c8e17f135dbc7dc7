"""The names by which a header says what its table is."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Roles: TypeAlias = Mapping[str, tuple[str, ...]]
"""For each part that a column can play, its usual names in the order of preference."""

OF_PARENTS: Roles = {
    "graph": ("graph", "graph_id", "tree", "tree_id"),
    "id": ("id", "vertex_id", "node_id", "vertex", "node"),
    "parent": ("parent", "parent_id"),
}
OF_EDGES: Roles = {
    "graph": ("graph", "graph_id"),
    "source": (
        *("source", "source_id", "from", "from_id", "fromnode_id", "src"),
        *("node1", "node_1", "id_1", "sender", "parent", "u"),
    ),
    "target": (
        *("target", "target_id", "to", "to_id", "tonode_id", "dst"),
        *("node2", "node_2", "id_2", "receiver", "child", "v"),
    ),
}
OF_VERTICES: Roles = {"graph": ("graph", "graph_id"), "id": ("id", "vertex_id", "node_id", "vertex", "node", "name")}
OF_SERIES: Roles = {
    "series": ("series", "series_id", "sequence", "sequence_id", "graph", "graph_id", "unique_id"),
    "time": ("time", "t", "timestamp", "datetime", "date", "ds", "step", "year"),
}
SMILES_NAMES = "smiles", "canonical_smiles", "isomeric_smiles"
"""In the order of preference."""

_ENDS_IN_ID = re.compile("[ _-]?id$")


def find_roles(names: Iterable[str], roles: Roles) -> dict[str, int]:
    """The position of the column for each role that has one."""
    spelled = [_ENDS_IN_ID.sub("_id", name.lower()).removeprefix("_") for name in names]
    found = {role: [spelled.index(name) for name in aliases if name in spelled] for role, aliases in roles.items()}
    return {role: places[0] for role, places in found.items() if places}


def names_parents(names: list[str]) -> bool:
    return find_roles(names, OF_PARENTS).keys() >= {"id", "parent"}


def names_edges(names: list[str]) -> bool:
    return find_roles(names, OF_EDGES).keys() >= {"source", "target"}


def names_a_kind(names: list[str], smiles: str | None) -> bool:
    """Whether this is surely a header. `smiles` is the user's name for that column."""
    words = [name.lower() for name in names if name[:1].isalpha() or name[:1] == "_"]
    of_smiles = {*SMILES_NAMES, (smiles or "smiles").lower()}
    return names_parents(words) or names_edges(words) or not of_smiles.isdisjoint(words)
