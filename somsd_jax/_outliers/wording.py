"""What the owner of the data calls its graphs, vertices, categories and edges."""

from functools import cached_property

import numpy as np

from .._data.chemistry import AROMATIC, ELEMENTS, as_molecules
from .._data.columns import CONSTANT, KEY
from .._data.graphs import Graphs
from .._data.legends import shown_categories, shown_edge_categories
from .._data.notes import has_fields
from .._data.sketches import categories_text
from .._drawing.depiction import words_of

_ELEMENT_NAMES = (  # noqa: SIM905
    "hydrogen helium lithium beryllium boron carbon nitrogen oxygen fluorine neon sodium magnesium aluminium silicon "
    "phosphorus sulfur chlorine argon potassium calcium scandium titanium vanadium chromium manganese iron cobalt "
    "nickel copper zinc gallium germanium arsenic selenium bromine krypton rubidium strontium yttrium zirconium "
    "niobium molybdenum technetium ruthenium rhodium palladium silver cadmium indium tin antimony tellurium iodine "
    "xenon caesium barium lanthanum cerium praseodymium neodymium promethium samarium europium gadolinium terbium "
    "dysprosium holmium erbium thulium ytterbium lutetium hafnium tantalum tungsten rhenium osmium iridium platinum "
    "gold mercury thallium lead bismuth polonium astatine radon francium radium actinium thorium protactinium uranium"
).split()
_NAME_OF = dict(zip(ELEMENTS[1:], _ELEMENT_NAMES, strict=False))
_BONDS = {1: "a single", AROMATIC: "an aromatic", 2: "a double", 3: "a triple"}


class Wording:
    """Phrases for the rows of one set of graphs. A vertex's *kind* is its first category.

    Attributes:
        categories: (V, c) as they are shown; no column if there is only the constant one.
        child, children: what is at the other end of a vertex's edges.
    """

    def __init__(self, graphs: Graphs) -> None:
        self.graphs, self._molecules, self._words = graphs, as_molecules(graphs), words_of(graphs)
        self.categories = shown_categories(graphs)[:, : 0 if graphs.category_names == (CONSTANT,) else None]
        self.child, self.children = ("child", "children") if graphs.directed else ("neighbour", "neighbours")
        self.is_record = has_fields(graphs) and graphs.category_names[:1] == (KEY,)

    def nouns(self, is_one_graph: bool) -> tuple[str, str]:
        """For one and for several of the things that are counted."""
        if is_one_graph:
            return "vertex", "vertices"
        if self._molecules:
            return "molecule", "molecules"
        if self.is_record:
            return "record", "records"
        if self._words is not None:
            return "sentence", "sentences"
        return ("row", "rows") if len(self.graphs) == self.graphs.n_vertices else ("graph", "graphs")

    def kind(self, row: int) -> str:
        if not self.categories.size:
            return "a vertex"
        kind = self.categories[row, 0]
        if self.is_record:
            return kind or "the record"
        if kind.lstrip("-").isdecimal() or not kind:
            return self._named(row, 0)
        return _NAME_OF.get(kind, kind) if self._molecules else kind

    def category(self, row: int, column: int) -> str:
        """Such as "iodine", "the field coupon" or "status paid"."""
        if column:
            return self._named(row, column)
        return f"the field {self.kind(row)}" if self.is_record and self.categories[row, 0] else self.kind(row)

    def kind_with(self, row: int, column: int) -> str:
        """Such as "nitrogen with charge -1" or "qty as text"."""
        if self.is_record and column == 1:
            return f"{self.kind(row)} as {self.categories[row, column]}"
        return f"{self.kind(row)} with {self._named(row, column)}"

    def edge(self, edge: int) -> str:
        """Such as "VB under NP" or "a double bond between nitrogen and sulfur"."""
        parent, child = self.kind(self.graphs.edges.parent[edge]), self.kind(self.graphs.edges.child[edge])
        if self._molecules:
            return f"{_BONDS[self._molecules.orders[edge]]} bond between {parent} and {child}"
        label = categories_text(self._edge_categories[edge])
        if self.graphs.directed:
            return f"an edge {label} from {parent} to {child}" if label else f"{child} under {parent}"
        return f"an edge {label} between {parent} and {child}" if label else f"{child} next to {parent}"

    def part(self, row: int, sketch: str) -> str:
        """The vertex with exactly these surroundings."""
        if not self.graphs.out_degrees[row]:
            return f"{sketch} without {self.children}"
        return f"{self.kind(row)} bonded as in {sketch}" if self._molecules else sketch

    def number(self, row: int, column: int) -> str:
        """Such as "price" or "length of NP"."""
        names = self.graphs.label_names
        name = names[column] if names else f"label {column}"
        if self.is_record or not self.categories.size or name == self.kind(row):
            return name
        return self.kind(row) if not names and self.graphs.label_width == 1 else f"{name} of {self.kind(row)}"

    def place(self, row: int) -> str:
        """To follow a reason: the word that it is about, if there is one."""
        return f", at “{self._words[row]}”" if self._words is not None and self._words[row] else ""

    @cached_property
    def edge_kinds(self) -> np.ndarray:
        """(E, c) all that `edge` says of the edge itself."""
        return self._molecules.orders.astype(str)[:, None] if self._molecules else self._edge_categories

    @cached_property
    def _edge_categories(self) -> np.ndarray:
        return shown_edge_categories(self.graphs)

    def _named(self, row: int, column: int) -> str:
        names, category = self.graphs.category_names, self.categories[row, column]
        name = names[column] if names else "category"
        return f"{name} {category}" if category else f"no {name}"


def outside(value: float, low: float, high: float) -> str:
    """Such as "9999, usually 5 to 80", with digits enough to tell them apart, as timestamps need."""
    numbers = {value, low, high}
    digits = next(n for n in range(4, 18) if len({f"{number:.{n}g}" for number in numbers}) == len(numbers))
    own, *ends = (f"{number:.{digits}g}" for number in (value, *sorted({low, high})))
    return f"{own}, usually {' to '.join(ends)}"
