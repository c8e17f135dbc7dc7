"""Predictions from trees, words, molecules and plain tables, each beside the strongest simple method."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

import somsd_jax as somsd
from somsd_jax import Graphs, plots
from somsd_jax.estimators import SomClassifier, SomTransformer

from . import baselines
from .bonds import TABLES
from .common import Experiment, Setup, spread

Split = tuple[np.ndarray, np.ndarray]


class Task(NamedTuple):
    """A method takes the positions of the training and of the test graphs. One of the `maps` takes a seed first."""

    name: str
    measure: str
    splits: list[Split]
    maps: dict[str, Callable[[int, np.ndarray, np.ndarray], float]]
    controls: dict[str, Callable[[np.ndarray, np.ndarray], float]]


def _by_default(
    setup: Setup, name: str, graphs: Graphs, splits: list[Split], control: str, counts: list[csr_array]
) -> Task:
    """`learn` beside these counts."""
    is_number = not np.isnan(graphs.targets).all()
    measure, outcomes = ("rmse", graphs.targets) if is_number else ("accuracy", graphs.classes.astype(object))

    def by_map(seed: int, train: np.ndarray, test: np.ndarray) -> float:
        return somsd.learn(graphs[train], seed=seed, progress=False, **setup.tiny()).score(graphs[test])[measure]

    def by_counts(train: np.ndarray, test: np.ndarray) -> float:
        own = baselines.Control(counts, train, outcomes[train])
        return own.readout.score(own.rows[test], outcomes[test])[measure]

    return Task(name, measure, splits, {"map": by_map}, {control: by_counts})


def _svm() -> LinearSVC:
    return LinearSVC(C=10, dual=False)


def _by_svm(rows: csr_array, classes: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """As a `SomTransformer` weights hits by default."""
    return _accuracy(_svm(), normalize(rows.sqrt()), classes.astype(str), train, test)


def _given_split(train: Graphs, test: Graphs) -> tuple[Graphs, list[Split]]:
    positions = np.arange(len(train) + len(test))
    return somsd.concatenate([train, test]), [(positions[: len(train)], positions[len(train) :])]


def _trees(setup: Setup) -> Iterator[Task]:
    source, train, test = setup.inex
    assert test is not None
    graphs, splits = _given_split(train, test)
    patterns = baselines.tag_patterns(graphs)
    yield _by_default(setup, source, graphs, splits, "tag patterns", [patterns])


def _words(setup: Setup) -> Iterator[Task]:
    """With a linear SVM, which is quicker on so many rows."""
    assert setup.real
    files = (setup.real / "ud-english-ewt" / f"en_ewt-ud-{part}.conllu" for part in ("dev", "test"))
    train, test = (somsd.read(file, label="upos", class_="deprel") for file in files)
    words, splits = _given_split(train, test)

    def by_tags(seed: int, *_: Any) -> float:
        features = SomTransformer.suiting(train, "vertex").set_params(seed=seed)
        return SomClassifier(features, _svm(), per="vertex").fit(train).score(test, test.vertex_classes)

    def by_neighbours(*_: Any) -> float:
        rows = np.split(np.arange(words.n_vertices), [train.n_vertices])
        return _by_svm(baselines.neighbours_tags(words), words.vertex_classes, *rows)

    yield Task("English treebank", "accuracy", splits, {"map": by_tags}, {"neighbours' tags": by_neighbours})

    read = (somsd.read(setup.real / "sst" / f"{part}.txt", label="word", class_="tag") for part in ("train", "test"))
    known, asked = (part.with_classes(part.classes) for part in read)
    reviews, splits = _given_split(known, asked)

    def by_words(seed: int, *_: Any) -> float:
        return SomClassifier(SomTransformer(seed=seed), _svm()).fit(known).score(asked, asked.classes)

    by_bags = partial(_by_svm, baselines.subtree_counts(reviews, 0)[0], reviews.classes)
    yield Task("sentiment treebank", "accuracy", splits, {"map": by_words}, {"words": by_bags})


def _molecules(setup: Setup) -> Iterator[Task]:
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    assert setup.real
    graphs = somsd.read(setup.real / "moleculenet" / TABLES["ESOL"][0], target=TABLES["ESOL"][1])
    scaffolds = [MurckoScaffoldSmiles(smiles) for smiles in graphs.graph_attributes["smiles"]]
    splits = list(GroupKFold(5, shuffle=True, random_state=0).split(graphs.graph_ids, groups=scaffolds))
    yield _by_default(setup, "ESOL", graphs, splits, "Morgan counts", baselines.morgan_counts(graphs))

    graphs = somsd.read(setup.real / "ENZYMES")
    counts = baselines.near_and_far(baselines.subtree_counts(graphs, 4))
    yield _by_default(setup, "ENZYMES", graphs, setup.fair_folds("ENZYMES", len(graphs)), "Weisfeiler-Lehman", counts)


def _tables(_: Setup) -> Iterator[Task]:
    for name, load in ("iris", load_iris), ("wine", load_wine), ("breast cancer", load_breast_cancer):
        rows, classes = load(return_X_y=True)
        splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(rows, classes))
        control = partial(_accuracy, make_pipeline(StandardScaler(), KNeighborsClassifier(5)), rows, classes)
        yield Task(name, "accuracy", splits, {"map": partial(_by_vectors, rows, classes)}, {"five neighbours": control})


def _by_vectors(rows: np.ndarray, classes: np.ndarray, seed: int, train: np.ndarray, test: np.ndarray) -> float:
    return _accuracy(SomClassifier().set_params(features__seed=seed), rows, classes, train, test)


def _accuracy(classifier: Any, rows: Any, classes: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    return float(classifier.fit(rows[train], classes[train]).score(rows[test], classes[test]))


def _runs(setup: Setup, task: Task) -> Iterator[dict[str, Any]]:
    for number, split in enumerate(task.splits):
        fold = {"fold": number, "tested": len(split[1])}
        for method, by_map in task.maps.items():
            for seed in setup.seeds(3):
                yield {"method": method, "seed": seed, **fold, "score": by_map(seed, *split)}
        for method, control in task.controls.items():
            yield {"method": method, **fold, "score": control(*split)}


def compute(setup: Setup) -> pd.DataFrame:
    groups = (_trees, _words, _molecules, _tables) if setup.real else (_trees,)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        tasks = (task for group in groups for task in group(setup))
        return pd.DataFrame(
            {"task": own.name, "measure": own.measure} | run for own in tasks for run in _runs(setup, own)
        )


def _by_seed(table: pd.DataFrame) -> pd.DataFrame:
    """Over all the tested rows at once, as scaffold folds differ widely in size."""
    runs = table.groupby(["task", "measure", "method", "seed"], sort=False, dropna=False)
    return pd.DataFrame([(*run, _pooled(folds)) for run, folds in runs], columns=[*runs.keys, "score"])


def _pooled(folds: pd.DataFrame) -> float:
    if folds["measure"].iloc[0] == "rmse":
        return float(np.sqrt(np.average(folds["score"] ** 2, weights=folds["tested"])))
    return float(np.average(folds["score"], weights=folds["tested"]))


def summary(table: pd.DataFrame) -> pd.DataFrame:
    return spread(["task", "measure", "method"], ["score"])(_by_seed(table))


def draw(table: pd.DataFrame) -> Figure:
    tasks = _by_seed(table).groupby(["task", "measure"], sort=False)
    figure, _ = plots.subplots(-(-len(tasks) // 4), min(len(tasks), 4), size=(2.9, 3.3))
    for ax, ((task, measure), rows) in zip(figure.axes, tasks, strict=True):
        plots.sweep_curves(ax, rows, "method", "score").set(title=task, xlabel=None, ylabel=measure)
    return figure


EXPERIMENTS = [Experiment("prediction", compute, draw, summary)]
