"""Features that need no map, as sparse rows of counts. They use no class or target, so one table serves every fold."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer

from somsd_jax import Graphs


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


def morgan_counts(graphs: Graphs) -> csr_array:
    """Of radius 2, unfolded."""
    from rdkit import Chem
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator, molecules = GetMorganGenerator(radius=2), map(Chem.MolFromSmiles, graphs.graph_attributes["smiles"])
    found = (generator.GetSparseCountFingerprint(molecule).GetNonzeroElements() for molecule in molecules)
    return counted(Counter(counts).elements() for counts in found)


def neighbours_tags(graphs: Graphs) -> csr_array:
    """For each vertex, its own tag, its children's and its parent's, and its own paired with each of those."""
    (parent, _, child), tags = graphs.edges, _tags_and_children(graphs)[0]
    bags: list[list[Any]] = [[tag] for tag in tags]
    for above, below in zip(parent.tolist(), child.tolist(), strict=True):
        bags[above] += [("child", tags[below]), (tags[above], "over", tags[below])]
        bags[below] += [("parent", tags[above]), (tags[below], "under", tags[above])]
    return counted(bags)


def side_by_side(tables: list[csr_array]) -> csr_array:
    return scipy.sparse.hstack(tables, format="csr")
