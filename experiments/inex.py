"""Classify INEX 2005 by map features and by the roots' units. Settings are chosen on held-out training graphs."""

import itertools
import warnings
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import somsd_jax as somsd
from somsd_jax import Graphs, plots
from somsd_jax.estimators import SomTransformer

from .common import Experiment, Setup, spread, tags_of

PENALTIES = 1, 10, 100
DEFAULT = 0, 1
"""(slots, levels), where 0 slots are the data's."""


def _accuracies(rows: list[Any], train: Graphs, test: Graphs) -> dict[str, float]:
    """For each C of a linear SVM, on the training and the test set's rows."""
    fitted = {c: LinearSVC(C=c, dual=False).fit(rows[0], train.classes.tolist()) for c in PENALTIES}
    return {f"svm_{c}": svm.score(rows[1], test.classes.tolist()) for c, svm in fitted.items()}


def _by_map(setup: Setup, train: Graphs, test: Graphs, seed: int, slots: int, levels: int) -> dict[str, Any]:
    settings = {"grid": setup.grid(60, 40), "rule": somsd.Batch(epochs=setup.epochs(somsd.Batch.epochs))}
    features = SomTransformer(seed=seed, slots=slots or None, context=somsd.Context(levels=levels), **settings)
    rows = [features.fit_transform(train), features.transform(test)]
    root = somsd.classify(features.model_, train, test).accuracy
    name = f"{slots or 'all'} slots, {levels} {'levels' if levels > 1 else 'level'}"
    return {"method": name, "slots": slots, "levels": levels, "seed": seed, "root": root} | _accuracies(
        rows, train, test
    )


def _by_tags(train: Graphs, test: Graphs) -> dict[str, Any]:
    counter = CountVectorizer(analyzer=list).fit(tags_of(train))
    rows = [normalize(counter.transform(tags_of(part)).sqrt()) for part in (train, test)]
    return {"method": "counts of tags", "seed": 0} | _accuracies(rows, train, test)


def compute(setup: Setup) -> pd.DataFrame:
    source, train, test = setup.inex
    assert test is not None
    is_held = np.random.default_rng(0).permutation(len(train)) % 4 == 0
    candidates = [DEFAULT, (3, 1)] if setup.quick else list(itertools.product((0, 3, 4, 6), (1, 2)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*(folded into the last|rare or unseen)")
        split = train[~is_held], train[is_held]
        runs = [_by_map(setup, *split, seed, *settings) for settings in candidates for seed in setup.seeds(3, 100)]
        held = pd.DataFrame([*runs, _by_tags(*split)])
        svms = [f"svm_{c}" for c in PENALTIES]
        means = held.groupby(["slots", "levels"])[["root", *svms]].mean()
        chosen = dict.fromkeys([DEFAULT, means["root"].idxmax(), means[svms].max(axis=1).idxmax()])
        runs = [_by_map(setup, train, test, seed, *map(int, best)) for best in chosen for seed in setup.seeds(10)]
    table = pd.concat(
        [held.assign(scored="held out"), pd.DataFrame([*runs, _by_tags(train, test)]).assign(scored="test")]
    )
    best = table["method"].map(held.groupby("method")[svms].mean().idxmax(axis=1))
    svm = [row[column] for (_, row), column in zip(table.iterrows(), best, strict=True)]
    table = table.assign(c=best.str.removeprefix("svm_"), svm=svm, source=source)
    return table.drop(columns=svms[1:])


def draw(table: pd.DataFrame) -> Figure:
    figure, axes = plots.subplots(1, 2, size=(5.6, 3.8))
    names = {"svm": "features and a linear SVM", "root": "the root's unit"}
    long = table.melt(["scored", "method"], list(names), "by", "accuracy").replace({"by": names}).dropna()
    for ax, (scored, rows) in zip(axes, long.groupby("scored"), strict=True):
        plots.sweep_curves(ax, rows, "method", "accuracy", by="by").set(title=scored, xlabel="")
    axes[0].get_legend().remove()
    figure.suptitle(f"Classification. Data: {table['source'][0]}")
    return figure


EXPERIMENTS = [Experiment("inex", compute, draw, spread(["scored", "method", "c"], ["svm", "svm_1", "root"]))]
