"""The estimators at their defaults, against the strongest simple features under the same read-out and folds."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import setp
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import somsd_jax as somsd
from somsd_jax import Context, Graphs, plots
from somsd_jax._prediction.readout import best_readout
from somsd_jax.estimators import SomClassifier, SomRegressor, SomTransformer

from . import baselines, search
from .bonds import TABLES
from .common import Experiment, Setup, spread

Split = tuple[np.ndarray, np.ndarray]
Method = Callable[[int, np.ndarray, np.ndarray], float]
"""From a seed and the positions of the training and the test graphs to a score."""


class Task(NamedTuple):
    name: str
    measure: str
    splits: Callable[[int], Any]
    methods: dict[str, Method]


def _score(measure: str, truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray) -> float:
    if measure == "RMSE":
        return float(np.sqrt(np.mean((predicted - truth) ** 2)))
    return float(roc_auc_score(truth.astype(str), scores[:, 1]) if measure == "AUC" else np.mean(predicted == truth))


def _outcomes(graphs: Graphs, measure: str) -> np.ndarray:
    return graphs.targets if measure == "RMSE" else graphs.classes.astype(object)


def _seeded(setup: Setup, estimator: Any, graphs: Graphs, seed: int) -> Any:
    """The default features, with this seed."""
    features = estimator.features or SomTransformer.suiting(graphs, estimator.per)
    quick = {"grid": setup.grid(0, 0), "rule": somsd.Batch(epochs=2)} if setup.quick else {}
    return estimator.set_params(features=features.set_params(seed=seed, **quick))


def _by_map(setup: Setup, graphs: Graphs, measure: str, seed: int, train: np.ndarray, test: np.ndarray) -> float:
    estimator = SomRegressor() if measure == "RMSE" else SomClassifier(kernel="minmax")
    predictor, held = _seeded(setup, estimator, graphs, seed).fit(graphs[train]).predictor_, graphs[test]
    return _score(measure, _outcomes(held, measure), predictor.predict(held), predictor.scores(held))


def _by_counts(
    rows: csr_array, widths: list[int], graphs: Graphs, measure: str, _: int, train: np.ndarray, test: np.ndarray
) -> float:
    outcomes = _outcomes(graphs, measure)
    readout = best_readout(rows[train], outcomes[train], ["minmax"], widths)
    held = rows[test][:, : readout.width]
    return _score(measure, outcomes[test], readout.predict(held), readout.scores(held))


def _by_svm(rows: csr_array, classes: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """As `SomClassifier` reads hits by default."""
    rows, classes = normalize(rows.sqrt()), classes.astype(str)
    return float(LinearSVC(C=10, dual=False).fit(rows[train], classes[train]).score(rows[test], classes[test]))


def _given_split(train: Graphs, test: Graphs) -> tuple[Graphs, Callable[[int], list[Split]]]:
    positions = np.arange(len(train) + len(test))
    return somsd.concatenate([train, test]), lambda _: [(positions[: len(train)], positions[len(train) :])]


def _trees(setup: Setup) -> Iterator[Task]:
    source, train, test = setup.inex
    assert test is not None
    (graphs, splits), auto = _given_split(train, test), partial(SomTransformer, slots="auto")
    patterns = baselines.tag_patterns(graphs)

    def linear(seed: int, *_: Any) -> float:
        return _seeded(setup, SomClassifier(auto()), train, seed).fit(train).score(test, test.classes)

    def by_search(levels: int, seed: int, *_: Any) -> float:
        model = (
            _seeded(setup, SomClassifier(auto(context=Context(levels=levels))), train, seed).features.fit(train).model_
        )
        return search.precision(train, test, search.by_map(model, 1, train)(test))

    def by_cosine(_: int, known: np.ndarray, asked: np.ndarray) -> float:
        rows = normalize(patterns.sqrt())
        best = np.argsort(-(rows[asked] @ rows[known].T).toarray().round(6), axis=1, kind="stable")[:, : search.K]
        return search.precision(train, test, best.tolist())

    methods: dict[str, Method] = {
        "map": partial(_by_map, setup, graphs, "accuracy"),
        "tag patterns": partial(_by_counts, patterns, [], graphs, "accuracy"),
        "map, linear SVM": linear,
        "tag patterns, linear SVM": lambda _, *split: _by_svm(patterns, graphs.classes, *split),
    }
    yield Task(source, "accuracy", splits, methods)
    methods = {"map": partial(by_search, 1), "map, two levels": partial(by_search, 2), "tag patterns": by_cosine}
    yield Task(f"{source}, search", "precision at 10", splits, methods)


def _words(setup: Setup) -> Iterator[Task]:
    assert setup.real
    files = (setup.real / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu" for part in ("dev", "test"))
    train, test = (somsd.read(file, label="upos", class_="deprel") for file in files)
    words, splits = _given_split(train, test)
    rows = np.split(np.arange(words.n_vertices), [train.n_vertices])
    methods: dict[str, Method] = {
        "map, linear SVM": lambda seed, *_: (
            _seeded(setup, SomClassifier(per="vertex"), train, seed).fit(train).score(test, test.vertex_classes)
        ),
        "neighbours' tags, linear SVM": lambda *_: _by_svm(
            baselines.neighbours_tags(words), words.vertex_classes, *rows
        ),
    }
    yield Task("English treebank", "accuracy", splits, methods)

    read = (somsd.read(setup.real / "sst" / f"{part}.txt", label="word", class_="tag") for part in ("train", "test"))
    known, asked = (part.with_classes(part.classes) for part in read)
    reviews, splits = _given_split(known, asked)
    bags = baselines.subtree_counts(reviews, 0)[0]
    methods = {
        "map, linear SVM": lambda seed, *_: (
            SomClassifier(SomTransformer(seed=seed)).fit(known).score(asked, asked.classes)
        ),
        "words, linear SVM": lambda _, *split: _by_svm(bags, reviews.classes, *split),
    }
    yield Task("sentiment treebank", "accuracy", splits, methods)


def _folds(kind: Any, count: int, graphs: Graphs, groups: Any, seed: int) -> Iterator[Split]:
    return kind(count, shuffle=True, random_state=seed).split(graphs.graph_ids, graphs.classes.astype(str), groups)


def _molecules(setup: Setup) -> Iterator[Task]:
    from rdkit import RDLogger
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    RDLogger.DisableLog("rdApp.warning")
    assert setup.real
    folder = setup.real / "moleculenet"
    tables = [
        ("ESOL", "RMSE", somsd.read(folder / TABLES["ESOL"][0], target=TABLES["ESOL"][1])),
        ("BBBP", "AUC", somsd.read(folder / "BBBP.csv", class_="p_np", skip_broken=True)),
        ("BACE", "AUC", somsd.read(folder / "bace.csv")),
    ]
    for name, measure, graphs in tables:
        methods: dict[str, Method] = {
            "map": partial(_by_map, setup, graphs, measure),
            "Morgan counts": partial(_by_counts, baselines.morgan_counts(graphs), [], graphs, measure),
        }
        scaffolds = [MurckoScaffoldSmiles(smiles) for smiles in graphs.graph_attributes["smiles"]]
        if name == "ESOL":
            yield Task(f"{name}, random", measure, partial(_folds, KFold, 5, graphs, None), methods)
        yield Task(f"{name}, scaffolds", measure, partial(_folds, GroupKFold, 5, graphs, scaffolds), methods)
    for name in "ENZYMES", "NCI1":
        graphs = somsd.read(setup.real / name)
        counts = baselines.subtree_counts(graphs, 4)
        widths = np.cumsum([table.shape[1] for table in counts])[[4, 2]].tolist()
        methods = {
            "map": partial(_by_map, setup, graphs, "accuracy"),
            "Weisfeiler-Lehman": partial(_by_counts, baselines.side_by_side(counts), widths, graphs, "accuracy"),
        }
        yield Task(name, "accuracy", partial(_folds, StratifiedKFold, 10, graphs, None), methods)


def compute(setup: Setup) -> pd.DataFrame:
    rows = []
    with warnings.catch_warnings(action="ignore", category=UserWarning), ThreadPoolExecutor(2) as pool:
        groups = (_trees, _words, _molecules) if setup.real else (_trees,)
        for task in (task for group in groups for task in group(setup)):
            runs = {
                (method, seed, fold): pool.submit(score, seed, *split)
                for method, score in task.methods.items()
                for seed in setup.seeds(3)
                for fold, split in enumerate(task.splits(seed))
            }
            for (method, seed, fold), run in runs.items():
                row = {"task": task.name, "measure": task.measure, "method": method, "seed": seed, "fold": fold}
                rows.append(row | {"score": run.result()})
    return pd.DataFrame(rows)


def _by_seed(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(["task", "measure", "method", "seed"], sort=False, as_index=False)["score"].mean()


def summary(table: pd.DataFrame) -> pd.DataFrame:
    return spread(["task", "measure", "method"], ["score"])(_by_seed(table))


def draw(table: pd.DataFrame) -> Figure:
    tasks = _by_seed(table).groupby(["task", "measure"], sort=False)
    figure, _ = plots.subplots(2, -(-len(tasks) // 2), size=(2.9, 3.3))
    for ax, ((task, measure), rows) in zip(figure.axes, tasks, strict=False):
        plots.sweep_curves(ax, rows, "method", "score").set(title=task, xlabel=None, ylabel=measure)
        setp(ax.get_xticklabels(), rotation=25, ha="right", rotation_mode="anchor")
    return figure


EXPERIMENTS = [Experiment("prediction", compute, draw, summary)]
