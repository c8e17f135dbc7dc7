"""Search by the map, against counts of tags and tree edit distance. Test graphs query the training set."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

import somsd_jax as somsd
from somsd_jax import Graphs, plots

from .common import Experiment, Setup, spread, tags_of

K = 10
SPREADS = 0.5, 1, 2

Search = Callable[[Graphs], list[list[int]]]
"""From queries to the positions of each one's K best matches."""


def by_map(model: somsd.Model, spread: float, graphs: Graphs) -> Search:
    index = somsd.SearchIndex(model, graphs, spread=spread)
    return lambda queries: [[match.position for match in matches] for matches in index.similar(queries, K)]


def by_tags(graphs: Graphs, *, weighted: bool) -> Search:
    """The cosine of the counts, as they are or weighted as the map's hits are."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    damping = FunctionTransformer(np.sqrt if weighted else None)
    pipeline = make_pipeline(CountVectorizer(analyzer=list), damping, TfidfTransformer(use_idf=weighted))
    vectors = pipeline.fit_transform(tags_of(graphs))

    def best(query: np.ndarray) -> list[int]:
        scores = np.round(vectors @ query, 9)
        places = np.flatnonzero(scores >= np.partition(scores, -K)[-K])
        return places[np.argsort(-scores[places], kind="stable")[:K]].tolist()

    return lambda queries: [best(query) for query in pipeline.transform(tags_of(queries)).toarray()]


def by_edit_distance(graphs: Graphs) -> Search:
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
    return lambda queries: [best(*query) for query in trees(queries)]


def precision(graphs: Graphs, queries: Graphs, found: list[list[int]]) -> float:
    return float(np.mean(graphs.classes[np.array(found)] == queries.classes[:, None]))


def _timed(function: Callable[[Graphs], Any], graphs: Graphs) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(graphs), time.perf_counter() - start


def _measure(build: Callable[[Graphs], Search], graphs: Graphs, queries: Graphs, timed: int) -> dict[str, float]:
    """The first `timed` queries are asked and timed one at a time, and any others all at once."""
    search, seconds = _timed(build, graphs)
    singles, times = zip(*(_timed(search, query) for query in queries[:timed]), strict=True)
    found = [matches for (matches,) in singles] + (search(queries[timed:]) if timed < len(queries) else [])
    return {
        "indexed": len(graphs),
        "queries": len(queries),
        "precision": precision(graphs, queries, found),
        "index_s": seconds,
        "query_ms": 1000 * np.median(times),
        "query_ms_95": 1000 * np.percentile(times, 95),
    }


def _choose_spread(model: somsd.Model, train: Graphs, most: int, rng: np.random.Generator) -> float:
    """No test graph is read: a quarter of the training graphs query the others, or `most` of them."""
    held, others = np.split(rng.permutation(len(train)), [len(train) // 4])
    graphs, queries = train[others[:most]], train[held]
    return max(SPREADS, key=lambda sigma: precision(graphs, queries, by_map(model, sigma, graphs)(queries)))


def compute(setup: Setup) -> pd.DataFrame:
    source, train, test = setup.inex
    assert test is not None
    timed, sample, sample_queries, large = (2, 12, 2, 24) if setup.quick else (60, 250, 20, 50_000)
    rows = []
    for seed in setup.seeds(3):
        rule, rng = somsd.Batch(epochs=setup.epochs(somsd.Batch.epochs)), np.random.default_rng(seed)
        model = somsd.fit(train, seed=seed, grid=setup.grid(60, 40), rule=rule, progress=False)
        few, few_queries = (
            train[rng.permutation(len(train))[:sample]],
            test[rng.permutation(len(test))[:sample_queries]],
        )
        for_all, for_few = (_choose_spread(model, train, len(graphs), rng) for graphs in (train, few))
        tasks = [
            ("all", train, test, for_all),
            ("sample", few, few_queries, for_few),
            ("repeated", train[np.arange(large) % len(train)], test[:timed], for_all),
        ]
        for task, graphs, queries, sigma in tasks:
            methods = {
                "map": partial(by_map, model, sigma),
                "tags": partial(by_tags, weighted=False),
                "weighted tags": partial(by_tags, weighted=True),
            }
            for method, build in (methods | ({"edit distance": by_edit_distance} if task == "sample" else {})).items():
                settings = {"task": task, "method": method, "seed": seed, "spread": sigma if method == "map" else None}
                rows.append(settings | _measure(build, graphs, queries, timed))
    table = pd.DataFrame(rows).assign(source=source)
    # Copies of one match fill the list, so only the times mean anything there.
    return table.assign(precision=table["precision"].where(table["task"] != "repeated"))


def draw(table: pd.DataFrame) -> Figure:
    figure, (left, right) = plots.subplots(1, 2, size=(5.6, 3.4))
    rows = table.assign(graphs=[f"{count:,}" for count in table["indexed"]]).sort_values("indexed", kind="stable")
    plots.sweep_curves(left, rows.dropna(subset="precision"), "graphs", "precision", by="method").get_legend().remove()
    plots.sweep_curves(right, rows, "graphs", "query_ms", by="method", band=None)
    left.set(xlabel="graphs indexed", ylabel=f"precision at {K}, by class")
    right.set(xlabel="graphs indexed", ylabel="one query (ms)", yscale="log")
    right.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator(), major_formatter="{x:g}")
    figure.suptitle(f"Search. Data: {table['source'][0]}")
    return figure


COLUMNS = ["precision", "index_s", "query_ms", "query_ms_95"]
EXPERIMENTS = [Experiment("search", compute, draw, spread(["task", "method"], COLUMNS))]
