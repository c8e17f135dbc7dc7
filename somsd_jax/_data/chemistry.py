"""Graphs as molecules, whichever file they came from. Nothing here needs RDKit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Shaped
from scipy.sparse import csr_array, eye_array

from .._base.arrays import factorize
from .graphs import Graphs
from .legends import NAME_SUFFIX, as_texts, shown_categories, shown_edge_categories, text_column

ELEMENTS = (  # noqa: SIM905
    "* H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr "
    "Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt "
    "Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc "
    "Lv Ts Og"
).split()
"""By atomic number."""
AROMATIC = 1.5
SMILES_ATOM, SDF_ATOM = "smiles_atom", "sdf_atom"
"""Attributes of an atom: its index in its graph's SMILES, from 0, and its number in an SDF file, from 1."""

_ORDERS = {"single": 1, "double": 2, "triple": 3, "aromatic": AROMATIC}
_BOND_SIGNS = {2: "=", 3: "#"}
_BARE = {"*", "B", "C", "N", "O", "P", "S", "F", "Cl", "Br", "I", "b", "c", "n", "o", "p", "s"}
"""SMILES writes any other atom in brackets."""
_MOST_BONDS = 12


class Molecules(NamedTuple):
    """Each atom's symbol, and its charge as "", "+" or "-2"; each bond's order."""

    elements: Shaped[np.ndarray, " V"]
    charges: Shaped[np.ndarray, " V"]
    orders: Float[np.ndarray, " E"]


def as_molecules(graphs: Graphs) -> Molecules | None:
    """None unless the graphs are undirected, simple and sparse, and a column of theirs names elements."""
    if graphs.directed or graphs.out_degrees.max() > _MOST_BONDS or (elements := _elements(graphs)) is None:
        return None
    one, _, other = graphs.edges
    if (one == other).any() or not np.diff(np.sort(one.astype(np.int64) * graphs.n_vertices + other)).all():
        return None
    charges = text_column(graphs, "charge") if text_column(graphs, "element") is not None else None
    names, places = factorize(np.full(graphs.n_vertices, "", object) if charges is None else charges)
    return Molecules(elements, np.array([_charge(name) for name in names], object)[places], _orders(graphs))


def smiles_attribute(names: Iterable[str]) -> str | None:
    """Of the graphs' attributes, the one that is named as their SMILES."""
    named = [name for name in names if re.fullmatch(".*smiles.*|smi|mol", name, re.IGNORECASE)]
    return min(named, key=lambda name: (name != "smiles", "smiles" not in name.lower(), len(name)), default=None)


def atoms_within(graphs: Graphs, steps: int) -> Int[np.ndarray, " V"]:
    """How many lie within so many bonds. From inside, that is what tells a small ring from a chain."""
    n, (one, _, other) = graphs.n_vertices, graphs.edges
    within = eye_array(n, dtype=bool, format="csr")
    step = csr_array((np.ones(len(one), bool), (one, other)), (n, n)) + within
    for _step in range(steps):
        within = within @ step
    return np.diff(within.indptr)


def smiles(molecules: Molecules, branches: dict[int, list[tuple[int, int]]], rings: list[tuple[int, int, int]]) -> str:
    """A fragment without its hydrogens, from its first atom.

    Args:
        molecules: the data.
        branches: for each of its atoms, the (edge, atom) of those that hang on it in a spanning tree.
        rings: the (edge, atom, atom) of its other bonds.
    """
    bonds = [*rings, *((edge, one, other) for one, own in branches.items() for edge, other in own)]
    aromatic = {atom for edge, *ends in bonds if molecules.orders[edge] == AROMATIC for atom in ends}

    def sign(edge: int, one: int, other: int) -> str:
        order = molecules.orders[edge]
        return _BOND_SIGNS.get(order, "-" if order == 1 and {one, other} <= aromatic else "")

    closures: defaultdict[int, str] = defaultdict(str)
    for number, (edge, *ends) in enumerate(rings, 1):
        for atom in ends:
            closures[atom] += sign(edge, *ends) + (str(number) if number < 10 else f"%{number}")

    def write(atom: int) -> str:
        symbol = molecules.elements[atom].lower() if atom in aromatic else molecules.elements[atom]
        symbol += molecules.charges[atom]
        texts = (sign(edge, atom, other) + write(other) for edge, other in branches[atom])
        *sides, longest = sorted(texts, key=lambda text: (len(text), text)) or [""]
        brackets = "".join(f"({side})" for side in sides)
        return (symbol if symbol in _BARE else f"[{symbol}]") + closures[atom] + brackets + longest

    return write(next(iter(branches)))


def _elements(graphs: Graphs) -> Shaped[np.ndarray, " V"] | None:
    """Letters such as B and H may mean anything, so a column with another name must have carbon."""
    if (own := text_column(graphs, "element")) is not None:
        names, places = factorize(own)
        is_element = np.isin(names, ELEMENTS)
        # The others are R groups and queries, which a file may call anything.
        if is_element.all() or ("C" in names and is_element[places].mean() >= 0.5):
            return np.where(is_element, np.array(names, object), "*")[places]
    columns = shown_categories(graphs).T
    return next((column for column in columns if {"C"} <= set(column.tolist()) <= set(ELEMENTS)), None)


def _charge(name: str) -> str:
    """From "+1", or a number as a user's own column has it."""
    whole = name.removesuffix(".0")
    if not (whole.lstrip("+-").isdecimal() and int(whole.lstrip("+-"))):
        return ""
    size = int(whole.lstrip("+-"))
    sign = "-" if whole.startswith("-") else "+"
    return f"{sign}{size}" if size > 1 else sign


def _orders(graphs: Graphs) -> Float[np.ndarray, " E"]:
    others = (name for name in graphs.edge_attributes if name == "bond" or name.endswith(NAME_SUFFIX))
    for column in (*shown_edge_categories(graphs).T, *(as_texts(graphs.edge_attributes[name]) for name in others)):
        names, places = factorize(column)
        if any(name.lower() in _ORDERS for name in names):
            return np.array([_ORDERS.get(name.lower(), 1) for name in names], float)[places]
    return np.ones(len(graphs.edges.child))
