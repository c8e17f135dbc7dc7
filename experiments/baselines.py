"""Features that need no map, as sparse rows of counts. They use no class or target, so one table serves every fold."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
import scipy.sparse
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer

from somsd_jax import Graphs
from somsd_jax._prediction.kernels import Kernel
from somsd_jax._prediction.readout import best_readout


def counted(bags: Iterable[Iterable[Any]]) -> csr_array:
    rows = DictVectorizer(dtype=np.float32).fit_transform(Counter(map(repr, bag)) for bag in bags)
    return csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)


def _tags_and_children(graphs: Graphs) -> tuple[list[str], list[list[int]]]:
    children = np.split(graphs.edges.child, np.cumsum(graphs.out_degrees)[:-1])
    return ["/".join(row) for row in graphs.categories], [own.tolist() for own in children]


def _by_graph(graphs: Graphs, items: list[list[Any]]) -> csr_array:
    spans = zip(graphs.offsets[:-1], graphs.offsets[1:], strict=True)
    return counted((item for own in items[start:end] for item in own) for start, end in spans)


def tag_patterns(graphs: Graphs) -> csr_array:
    """Tags, (parent, child) and (parent, child, next sibling)."""
    tags, children = _tags_and_children(graphs)
    below = [[tags[child] for child in own] for own in children]
    items = [
        [tag, *((tag, child) for child in own), *((tag, *pair) for pair in zip(own, own[1:], strict=False))]  # noqa: RUF007
        for tag, own in zip(tags, below, strict=True)
    ]
    return _by_graph(graphs, items)


def subtree_counts(graphs: Graphs, rounds: int) -> list[csr_array]:
    """Weisfeiler-Lehman's, on the categories: the tags', and then those after each round."""
    colours: list[Any]
    (colours, children), tables = _tags_and_children(graphs), []
    for _ in range(rounds + 1):
        tables.append(_by_graph(graphs, [[colour] for colour in colours]))
        known: dict[Any, int] = {}
        seen = ((own, *sorted(colours[c] for c in below)) for own, below in zip(colours, children, strict=True))
        colours = [known.setdefault(view, len(known)) for view in seen]
    return tables


def morgan_centres(graphs: Graphs) -> list[csr_array]:
    """For each atom, Morgan's environments around it, unfolded and with chirality: up to radius 2, then up to 4."""
    from rdkit import Chem
    from rdkit.Chem.rdFingerprintGenerator import AdditionalOutput, GetMorganGenerator

    generator, found = GetMorganGenerator(radius=4, includeChirality=True), []
    for smiles, start, end in zip(graphs.graph_attributes["smiles"], graphs.offsets, graphs.offsets[1:], strict=False):
        molecule, output = Chem.MolFromSmiles(smiles), AdditionalOutput()
        assert molecule.GetNumAtoms() == end - start
        output.AllocateBitInfoMap()
        generator.GetSparseCountFingerprint(molecule, additionalOutput=output)
        found += [(start + atom, bit, radius) for bit, own in output.GetBitInfoMap().items() for atom, radius in own]
    atoms, bits, radii = np.transpose(found)
    return [_incidence(atoms[own], bits[own], graphs.n_vertices) for own in (radii <= 2, radii > 2)]


def morgan_counts(graphs: Graphs) -> list[csr_array]:
    return [summed_by_graph(graphs, table) for table in morgan_centres(graphs)]


def summed_by_graph(graphs: Graphs, rows: csr_array) -> csr_array:
    return _incidence(graphs.graph_index, np.arange(graphs.n_vertices), len(graphs)) @ rows


def _incidence(rows: np.ndarray, kinds: np.ndarray, n_rows: int) -> csr_array:
    distinct, columns = np.unique(kinds, return_inverse=True)
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), (n_rows, len(distinct)))


def neighbours_tags(graphs: Graphs) -> csr_array:
    """For each vertex, its own tag, its children's and its parent's, and its own paired with each of those."""
    (parent, _, child), tags = graphs.edges, _tags_and_children(graphs)[0]
    bags: list[list[Any]] = [[tag] for tag in tags]
    for above, below in zip(parent.tolist(), child.tolist(), strict=True):
        bags[above] += [("child", tags[below]), (tags[above], "over", tags[below])]
        bags[below] += [("parent", tags[above]), (tags[below], "under", tags[above])]
    return counted(bags)


def near_and_far(tables: list[csr_array]) -> list[csr_array]:
    """Five tables of `subtree_counts` as two: up to round 2, then up to round 4."""
    return [side_by_side(tables[:3]), side_by_side(tables[3:])]


def side_by_side(tables: list[csr_array]) -> csr_array:
    return scipy.sparse.hstack(tables, format="csr")


class Control:
    """A `Predictor`'s read-out on counts. It chooses the kernel, the penalty and how many of the tables to read.

    Attributes:
        readout: as learned from the `train` rows, which `outcomes` are of.
        rows: all of them, as far as it reads them.
    """

    def __init__(
        self, tables: list[csr_array], train: np.ndarray, outcomes: np.ndarray, kernel: Kernel | None = None
    ) -> None:
        rows, widths = side_by_side(tables), np.cumsum([table.shape[1] for table in tables])[::-1].tolist()
        self.readout = best_readout(rows[train], outcomes, [kernel] if kernel else get_args(Kernel), widths)
        self.rows = rows[:, : self.readout.width]
