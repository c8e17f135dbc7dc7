"""`learn` at its defaults on public benchmarks of molecules, beside counts that need no map under the same read-out.

A control has no seed, so it runs once. Neither method sees a test molecule before it predicts it.
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import rankdata

import somsd_jax as somsd
from somsd_jax import Graphs, plots

from .baselines import (
    Control,
    morgan_centres,
    morgan_counts,
    near_and_far,
    side_by_side,
    subtree_counts,
    summed_by_graph,
)
from .common import Experiment, Setup, spread

Row = dict[str, Any]
MAP, MORGAN = "map", "Morgan counts"

GIN_ON_NCI1 = 0.800
BEST_NETWORKS = {"logic7": 0.774, "logic10": 0.760}
"""Both as their authors' repositories give them; docs/results.md has the sources."""
THIRDS = "low", "middle", "high"


def _stand_in() -> pd.DataFrame:
    """Without the real data: chains, with all the columns that the benchmarks have. Nitrogen makes them active."""
    smiles = pd.Series(["C" + "".join(atoms) for atoms in itertools.product("CNO", "C", "CNO", "C", "COS")])
    places = [" ".join(str(k) for k, atom in enumerate(own) if atom == "N") for own in smiles]
    answers = {"y": smiles.str.count("O") + smiles.index / 50, "active": smiles.str.contains("N").astype(int)}
    others = {"cliff_mol": smiles.index % 2, "split": np.where(smiles.index % 3 == smiles.index // 9, "test", "train")}
    return pd.DataFrame({"smiles": smiles, **answers, **others, "true_atoms": places})


def _files(setup: Setup, folder: str) -> Iterator[tuple[str, Any]]:
    if not setup.real:
        return iter([("generated chains", _stand_in())])
    return ((path.stem, path) for path in sorted((setup.real / folder).glob("*.csv")))


def _split(graphs: Graphs) -> tuple[np.ndarray, np.ndarray]:
    is_test = graphs.graph_attributes["split"] == "test"
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _predictors(setup: Setup, train: Graphs, **settings: Any) -> Iterator[tuple[Row, somsd.Predictor]]:
    for seed in setup.seeds(3):
        yield {"method": MAP, "seed": seed}, somsd.learn(train, seed=seed, progress=False, **setup.tiny(), **settings)


def _rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def potency(setup: Setup) -> Iterator[Row]:
    """MoleculeACE. The thirds are those of each set's test molecules, by familiarity and by the interval's width."""
    published = pd.read_csv(setup.real / "moleculeace-published.csv", index_col="set") if setup.real else None
    for name, file in _files(setup, "moleculeace"):
        graphs = somsd.read(file, target="y")
        train, test = _split(graphs)
        truth, is_cliff = graphs.targets[test], graphs.graph_attributes["cliff_mol"][test].astype(float) == 1
        for run, predictor in _predictors(setup, graphs[train]):
            table = predictor.table(graphs[test])
            errors = table["prediction"].to_numpy() - truth
            row = {"set": name, **run, "rmse": _rmse(errors), "cliff_rmse": _rmse(errors[is_cliff])}
            row["held_out_rmse"] = predictor.held_out["rmse"]
            row["coverage"] = np.mean((table["low"] <= truth) & (truth <= table["high"]))
            for by, values in ("familiarity", table["familiarity"]), ("width", table["high"] - table["low"]):
                thirds = np.array_split(errors[np.argsort(values.to_numpy(), kind="stable")], 3)
                row |= {f"rmse_{level}_{by}": _rmse(own) for level, own in zip(THIRDS, thirds, strict=True)}
            yield row
        control = Control(morgan_counts(graphs), train, graphs.targets[train])
        errors = control.readout.predict(control.rows[test]) - truth
        yield {"set": name, "method": MORGAN, "rmse": _rmse(errors), "cliff_rmse": _rmse(errors[is_cliff])}
        if published is not None:
            for method, column in ("CheMeleon, published", "chemeleon"), ("SVM on ECFP, published", "svm_ecfp"):
                figures = {measure: published.loc[name, f"{column}_{measure}"] for measure in ("rmse", "cliff_rmse")}
                yield {"set": name, "method": method, **figures}


def fair_folds(setup: Setup) -> Iterator[Row]:
    """NCI1. Each fold trains its own maps. The kernel is given, since choosing it forty times would double the cost."""
    if setup.real:
        name, graphs = "NCI1", somsd.read(setup.real / "NCI1")
        folds = setup.fair_folds(name, len(graphs))
    else:
        name, graphs = "generated chains", somsd.read(_stand_in(), class_="active")
        folds = [_split(graphs)]
    counts, classes = near_and_far(subtree_counts(graphs, 4)), graphs.classes.astype(object)
    for fold, (train, test) in enumerate(folds):
        for run, predictor in _predictors(setup, graphs[train], kernel="minmax"):
            yield {"set": name, **run, "fold": fold, "accuracy": predictor.score(graphs[test])["accuracy"]}
        control = Control(counts, train, classes[train], "minmax")
        accuracy = control.readout.score(control.rows[test], classes[test])["accuracy"]
        yield {"set": name, "method": "Weisfeiler-Lehman counts", "fold": fold, "accuracy": accuracy}
    if setup.real:
        yield {"set": name, "method": "GIN, published", "accuracy": GIN_ON_NCI1}


def assays(setup: Setup) -> Iterator[Row]:
    """Tox21: twelve rare classes with gaps, learned at once. The control learns each alone. Every fifth is a test."""
    file = pd.read_csv(setup.real / "moleculenet" / "tox21.csv") if setup.real else _stand_in()[["active", "smiles"]]
    names = list(file.columns.drop(["mol_id", "smiles"], errors="ignore"))
    graphs = somsd.read(file, class_=names, skip_broken=True)
    is_test = np.arange(len(graphs)) % 5 == 0
    for run, predictor in _predictors(setup, graphs[~is_test]):
        for name in names:
            yield {"set": name, **run, **_of_assay(predictor[name].score(graphs[is_test]))}
    counts, answers = morgan_counts(graphs), file.drop_duplicates("smiles").set_index("smiles")
    for name in names:
        classes = answers.loc[graphs.graph_attributes["smiles"], name].to_numpy(object)
        train, test = (np.flatnonzero(part & pd.notna(classes)) for part in (~is_test, is_test))
        control = Control(counts, train, classes[train])
        yield {"set": name, "method": MORGAN, **_of_assay(control.readout.score(control.rows[test], classes[test]))}


def _of_assay(scores: dict[str, float]) -> Row:
    kept = {measure: scores[measure] for measure in ("auc", "balanced_accuracy")}
    return kept | {"brier_over_base_rate": scores["brier"] / scores["trivial_brier"]}


def true_atoms(setup: Setup) -> Iterator[Row]:
    """The control gives an environment's share to the atom at its centre, as the map does with a unit's."""
    for name, file in _files(setup, "attribution"):
        graphs = somsd.read(file, class_="active")
        train, test = _split(graphs)
        classes = graphs.classes.astype(object)
        active = max(classes)
        test = test[classes[test] == active]
        asked = graphs[test]
        for run, predictor in _predictors(setup, graphs[train]):
            yield {"set": name, **run, "auc": _auc_of_atoms(asked, predictor.explain(asked, active).shares)}
        centres = morgan_centres(graphs)
        control = Control([summed_by_graph(graphs, table) for table in centres], train, classes[train])
        counts = control.rows[test]
        of_one = control.readout.shares(counts, np.ones(len(test), int)).multiply(counts.power(-1)).tocsr()
        around = side_by_side(centres)[np.isin(graphs.graph_index, test)][:, : counts.shape[1]]
        shares = around.multiply(of_one[asked.graph_index]).sum(axis=1)
        yield {"set": name, "method": MORGAN, "auc": _auc_of_atoms(asked, shares)}
        if name in BEST_NETWORKS:
            yield {"set": name, "method": "best network, published", "auc": BEST_NETWORKS[name]}


def _auc_of_atoms(molecules: Graphs, shares: np.ndarray) -> float:
    """The benchmark's score: the mean over the molecules, each against the set of true atoms that fits it best."""

    def auc(ranks: np.ndarray, atoms: str) -> float:
        true = ranks[list(map(int, atoms.split()))]
        return (true.mean() - (len(true) + 1) / 2) / (len(ranks) - len(true))

    ranks, sets = map(rankdata, np.split(shares, molecules.offsets[1:-1])), molecules.graph_attributes["true_atoms"]
    best = [max(auc(own, atoms) for atoms in str(text).split("|")) for own, text in zip(ranks, sets, strict=True)]
    return float(np.mean(best))


def _table(rows: Callable[[Setup], Iterator[Row]], setup: Setup) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Test sets hold unseen elements.
        return pd.DataFrame(rows(setup))


def _by_seed(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return table.groupby([*by, "seed"], sort=False, dropna=False, as_index=False).mean(numeric_only=True)


def _summary(by: list[str], table: pd.DataFrame) -> pd.DataFrame:
    measures = table.columns.drop(["set", "method", "seed", "fold", "backend", "commit"], errors="ignore")
    return spread(by, list(measures))(_by_seed(table, by))


def _draw(measure: str, label: str, table: pd.DataFrame) -> Figure:
    figure, ax = plots.subplots(size=(4.5 + 0.25 * table["set"].nunique(), 3.8))
    plots.sweep_curves(ax, _by_seed(table, ["set", "method"]), "set", measure, by="method", band="sd")
    ax.set(xlabel="", ylabel=label)
    return figure


EXPERIMENTS = [
    Experiment(name, partial(_table, rows), partial(_draw, measure, label), partial(_summary, by))
    for name, rows, measure, label, by in (
        ("moleculeace", potency, "rmse", "RMSE", ["method"]),
        ("nci1", fair_folds, "accuracy", "accuracy, ten folds", ["method"]),
        ("tox21", assays, "auc", "AUC", ["method"]),
        ("attribution", true_atoms, "auc", "AUC of the atoms' shares", ["set", "method"]),
    )
]
