"""Search by the map, against patterns of tags and tree edit distance. Test graphs query the training set."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.preprocessing import normalize

import somsd_jax as somsd
from somsd_jax import Graphs, plots

from . import baselines
from .common import Experiment, Setup, spread, tags_of

K = 10

Matches = list[list[int]]
"""The positions of each query's K best."""


def by_map(model: somsd.Model, graphs: Graphs, queries: Graphs) -> Matches:
    return [[match.position for match in matches] for matches in somsd.SearchIndex(model, graphs).similar(queries, K)]


def by_patterns(graphs: Graphs, queries: Graphs) -> Matches:
    """The cosine of the square roots of their counts."""
    rows = normalize(baselines.tag_patterns(somsd.concatenate([graphs, queries])).sqrt())
    scores = (rows[len(graphs) :] @ rows[: len(graphs)].T).toarray().round(6)
    return np.argsort(-scores, axis=1, kind="stable")[:, :K].tolist()


def by_edit_distance(graphs: Graphs, queries: Graphs) -> Matches:
    """Exact, at unit costs. A tree is skipped if its tags alone already differ by more than the K-th best."""
    from apted import APTED
    from apted.helpers import Tree

    def trees(graphs: Graphs) -> list[tuple[Tree, Counter[str]]]:
        vertices = [Tree(tag) for tag in graphs.categories[:, 0]]
        for parent, child in zip(graphs.edges.parent, graphs.edges.child, strict=True):
            vertices[parent].children.append(vertices[child])
        return [(vertices[root], Counter(tags)) for root, tags in zip(graphs.roots, tags_of(graphs), strict=True)]

    def best(query: Tree, tags: Counter[str]) -> list[int]:
        bounds = [max((tags - others).total(), (others - tags).total()) for _, others in indexed]
        found: list[tuple[int, int]] = []
        distances: dict[str, int] = {}
        for candidate in sorted(zip(bounds, range(len(bounds)), strict=True)):
            if len(found) == K and candidate > found[-1]:
                break
            tree = indexed[candidate[1]][0]
            if (text := tree.bracket()) not in distances:
                distances[text] = APTED(query, tree).compute_edit_distance()
            found = sorted([*found, (distances[text], candidate[1])])[:K]
        return [position for _, position in found]

    indexed = trees(graphs)
    return [best(*query) for query in trees(queries)]


def compute(setup: Setup) -> pd.DataFrame:
    """Edit distance is too slow for the whole set, so all methods also meet on samples."""
    source, train, test = setup.inex
    assert test is not None
    n_sampled, n_asking, rows = *((12, 2) if setup.quick else (250, 20)), []
    for seed in setup.seeds(3):
        model, rng = somsd.fit(train, seed=seed, progress=False, **setup.tiny()), np.random.default_rng(seed)
        sample = train[rng.permutation(len(train))[:n_sampled]], test[rng.permutation(len(test))[:n_asking]]
        methods: dict[str, Callable[..., Matches]] = {"map": partial(by_map, model), "tag patterns": by_patterns}
        tasks = [("all", (train, test), methods), ("samples", sample, methods | {"edit distance": by_edit_distance})]
        for task, (graphs, queries), own in tasks:
            for method, search in own.items():
                precision = np.mean(graphs.classes[np.array(search(graphs, queries))] == queries.classes[:, None])
                rows.append({"source": source, "task": task, "method": method, "seed": seed, "precision": precision})
    return pd.DataFrame(rows)


def draw(table: pd.DataFrame) -> Figure:
    figure, ax = plots.subplots(size=(5, 3.4))
    plots.sweep_curves(ax, table, "method", "precision", by="task")
    ax.set(title=f"Search. Data: {table['source'][0]}", xlabel=None, ylabel=f"precision at {K}, by class")
    return figure


EXPERIMENTS = [Experiment("search", compute, draw, spread(["task", "method"], ["precision"]))]
