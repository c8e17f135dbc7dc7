"""What a predictor says of graphs that it may have learned from, without flattering it."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy.sparse
from jaxtyping import Bool, Float, Int, Shaped
from scipy.sparse import csr_array

from .._base.conversion import as_text
from .._base.progress import tracked
from .._data.classes import class_numbers
from .._data.graphs import Graphs
from .._data.notes import names_of_answers, spellings_of, with_notes
from .familiarity import Pool
from .features import Features
from .holdout import owners_of
from .kernels import chunks, distinct_rows
from .predictor import Predictor
from .reasons import names_of
from .task import outcomes_of, with_answer

if TYPE_CHECKING:
    import pandas

_CLIFF_NEIGHBOURS, _CLIFF_SIMILARITY = 3, 0.7
_MOST_CLIFFS, _MOST_CLIFFS_EACH = 100, 2
_EXPLAINED_AT_ONCE = 500


class Review(NamedTuple):
    """Of n graphs or vertices, and one answer.

    Attributes:
        table: the columns of `Predictor.table`, less the ids. What it learned from has its held-out values, or NaN.
        truth: (n,) numbers with NaN, or places in the predictor's classes: -1 for none, and C for any other class.
        is_learned: (n,) whether it was learned from.
        new_scores: as `Predictor.score` gives them, of those that are new and measured; empty if none is.
        shares: (V,) as `explain` gives them: of two classes for the second, and of more for the one in `table`. None
            for predictions of vertices.
        rows: (n, F) the hits by which they are compared.
    """

    table: "pandas.DataFrame"
    truth: Shaped[np.ndarray, " n"]
    is_learned: Bool[np.ndarray, " n"]
    new_scores: dict[str, float]
    shares: Float[np.ndarray, " V"] | None
    rows: csr_array


def with_measured(predictor: Predictor, graphs: Graphs) -> Graphs:
    """With the predictor's one answer as their class or target, if they hold it as an attribute."""
    answer = next(iter(spellings_of(graphs, *predictor.answers)), None)
    if answer is None or _is_read_as_own(predictor, graphs):
        return graphs
    field = "class_names" if predictor.of == "classes" else "target_names"
    return with_answer(with_notes(graphs, **{field: ("", answer)}), predictor.of, answer)


def _is_read_as_own(predictor: Predictor, graphs: Graphs) -> bool:
    return predictor.answers[0].casefold() in map(str.casefold, names_of_answers(graphs, predictor.of)[:1])


def review(predictor: Predictor, graphs: Graphs) -> Review:
    """For graphs from `with_measured`."""
    features, truth, own = predictor._features(graphs), _truth(predictor, graphs), predictor._only
    twins = _twins(predictor, graphs, features.rows, truth)
    is_learned = twins >= 0
    table = _table(predictor, graphs, twins)

    is_scored, scores = ~is_learned & are_known(truth), {}
    if is_scored.any():
        # The data may spell a class as a number, where the predictor has its text.
        outcomes = outcomes_of(graphs, predictor.of, predictor.per)[0].copy()
        if own.classes:
            is_its_own = (truth >= 0) & (truth < len(own.classes))
            outcomes[is_its_own] = own.named(truth[is_its_own])
        scores = own.score(features.rows[is_scored], outcomes[is_scored])
    shares = _shares(predictor, features, table) if predictor.per == "graph" else None
    return Review(table, truth, is_learned, scores, shares, features.rows)


def are_known(truth: Shaped[np.ndarray, " n"]) -> Bool[np.ndarray, " n"]:
    """Of a review's `truth`."""
    return truth >= 0 if truth.dtype.kind == "i" else ~np.isnan(truth)


def _truth(predictor: Predictor, graphs: Graphs) -> Shaped[np.ndarray, " n"]:
    """Answers that were read under another name are those to another question."""
    outcomes, known = outcomes_of(graphs, predictor.of, predictor.per)
    are_named = names_of_answers(graphs, predictor.of) and predictor.answers[0] not in ("class", "target")
    if are_named and not _is_read_as_own(predictor, graphs):
        known = np.zeros_like(known)
    if predictor.classes is None:
        return np.where(known, outcomes, np.nan)
    places = {as_text(name): place for place, name in enumerate(predictor.classes)}
    return np.where(known, [places.get(as_text(name), len(places)) for name in outcomes.tolist()], -1)


def _twins(predictor: Predictor, graphs: Graphs, rows: csr_array, truth: np.ndarray) -> Int[np.ndarray, " n"]:
    """The place of each among the rows that the read-out learned from, or -1.

    A twin has the same hits and the same name. Data may have been renamed or renumbered since, so the same answer will
    do for the name, unless that training row has been found under its own.
    """
    own, n = predictor._only, rows.shape[0]
    kinds = distinct_rows(scipy.sparse.vstack([rows, own.pool.rows], format="csr"))[1]
    kinds, learned_kinds = kinds[:n].tolist(), kinds[n:][own.pool.groups].tolist()
    named = {
        (kind, predictor._names[item]): k for k, (kind, item) in enumerate(zip(learned_kinds, own.items, strict=True))
    }
    names = names_of(graphs, predictor.per, np.arange(n))
    if predictor._names == predictor.anonymous()._names:
        names = [f"{predictor.per} {item}" for item in range(n)]
    twins = np.array([named.get(key, -1) for key in zip(kinds, names, strict=True)])

    left = np.setdiff1d(np.arange(len(own.items)), twins)
    answered = {(learned_kinds[k], own.truth[k].item()): k for k in left}
    renamed = np.array([answered.get(key, -1) for key in zip(kinds, truth.tolist(), strict=True)])
    # A vertex is like many in any data, so it counts only where all the measured ones of its graph do.
    owners, is_known = owners_of(graphs, predictor.per, np.arange(n)), are_known(truth)
    is_new = np.bincount(owners, is_known & (twins < 0) & (renamed < 0)) > 0
    return np.where((twins >= 0) | is_new[owners], twins, renamed)


def _table(predictor: Predictor, graphs: Graphs, twins: np.ndarray) -> "pandas.DataFrame":
    import pandas  # It is slow to import.

    own, is_new = predictor._only, twins < 0
    parts = []
    if not is_new.all():
        held = predictor.held_out_table().drop(columns="truth").astype({"prediction": object})
        if own.classes and "supervised" in predictor.model.settings:
            held = held[:0]  # The map has seen these very classes.
        parts.append(held.reindex(predictor._items[own.items[twins[~is_new]]]).set_axis(np.flatnonzero(~is_new)))
    if is_new.any():
        new = predictor.table(graphs).drop(columns=["graph", "vertex"], errors="ignore")
        parts.append(new.astype({"prediction": object})[is_new])
    return pandas.concat(parts).sort_index()


def predicted_places(predictor: Predictor, table: "pandas.DataFrame") -> Int[np.ndarray, " n"]:
    """Of the predicted classes among the predictor's; -1 for none."""
    return class_numbers(
        table["prediction"].where(table["prediction"].notna(), None).to_numpy(), predictor.classes or []
    )


def _shares(predictor: Predictor, features: Features, table: "pandas.DataFrame") -> Float[np.ndarray, " V"]:
    n_classes, rows = len(predictor.classes or ()), features.rows
    outputs = predicted_places(predictor, table) if n_classes > 2 else np.full(len(table), int(n_classes == 2))
    parts = tracked(list(chunks(len(table), _EXPLAINED_AT_ONCE)), "explaining the predictions", "part")
    cells = scipy.sparse.vstack([predictor._only.shares(rows[part], outputs[part]) for part in parts], format="csr")
    return np.where(outputs[features.graphs.graph_index] < 0, np.nan, features.vertex_shares(cells))


def activity_cliffs(found: Review, identities: Shaped[np.ndarray, " G"]) -> list[tuple[int, int, float]]:
    """Near neighbours whose measured answers differ: the higher, the lower and their similarity.

    The largest differences of a target come first, and of classes the most similar. Graphs with one identity are
    replicates. No graph is in more than two, or one outlier would fill the list.
    """
    are_classes = found.truth.dtype.kind == "i"
    known = np.flatnonzero(are_known(found.truth))
    if len(known) < 2:
        return []
    places, truth = np.arange(len(known)), found.truth[known]
    folds = np.unique(identities[known], return_inverse=True)[1]
    nearest = Pool(found.rows[known], places, folds, False).nearest_held_out(places, _CLIFF_NEIGHBOURS)
    one, rank = np.nonzero((nearest.similarities >= _CLIFF_SIMILARITY) & (truth[nearest.places] != truth[:, None]))
    other, similarities = nearest.places[one, rank], nearest.similarities[one, rank]
    sizes = similarities if are_classes else np.abs(truth[one] - truth[other])
    cliffs, uses = dict[tuple[int, int], float](), Counter[int]()
    for k in np.argsort(-sizes, kind="stable"):
        low, high = sorted(known[[one[k], other[k]]].tolist(), key=found.truth.__getitem__)
        if (high, low) not in cliffs and max(uses[high], uses[low]) < _MOST_CLIFFS_EACH:
            cliffs[high, low] = float(similarities[k])
            uses.update((high, low))
    return [(*pair, similarity) for pair, similarity in cliffs.items()][:_MOST_CLIFFS]
