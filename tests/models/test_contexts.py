"""The contextual models."""

from dataclasses import replace

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Graphs, Online, core
from tests.reference import contextual
from tests.reference import som as reference
from tests.support import (
    BATCH_UPDATE,
    assert_nearest,
    assert_same_model,
    every_epoch,
    online_order,
    random_dags,
    real,
    refused,
    traced_at_most,
)

GRID = (5, 4, True)


def read_by_reference(name, sample, model, below, own):
    up = contextual.parents(sample.children, sample.graphs.in_degrees.max())
    return [
        contextual.weighted_input(name, v, sample.labels, sample.children, up, below, own, GRID, model.mu)
        for v in range(len(sample.labels))
    ]


def pulls_of(name, sample):
    return 1 if "pooled" in name else reference.emphasis(sample.children)


def context_named(name):
    return Context(name, anchors=3 if "pooled" in name else None, sweeps=4 if "single" in name else None)


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("name", ["parents", "all-levels", "ancestors", "pooled"])
def test_a_stack_encodes_and_trains_as_the_reference_does(name):
    sample = random_dags(5, slots=2, largest=5)
    rule = Batch(epochs=2, radius=somsd.Decay(1.5, 0.8))
    options = {"seed": 0, "grid": (5, 4), "rule": rule, "context": context_named(name), "mu": (0.5, 0.3, 0.2)}
    seen = every_epoch(sample.graphs, **options)

    assert [len(model.levels) for model in seen] == [1, 1, 2, 2, 3, 3]
    for before, after in zip(seen[::2], seen[1::2], strict=True):
        *below, own = (found.winners.tolist() for found in before.encode_levels(sample.graphs))
        read = read_by_reference(name, sample, before, below, own)
        for (x, weights), winner in zip(read, own, strict=True):
            assert_nearest(reference.distances(x, before.codebook, weights), winner)
        expected = reference.batch_update(
            [x for x, _ in read], own, before.codebook, GRID, 0.8, "gaussian", pulls_of(name, sample)
        )
        np.testing.assert_allclose(after.codebook, expected, atol=2e-5)


@pytest.mark.usefixtures("backend")
def test_the_papers_stack_trains_online_as_the_reference_does():
    sample = random_dags(0)
    rule = Online(epochs=2, radius=lambda _: 1.2, rate=lambda _: 0.3)
    options = {"seed": 0, "grid": (5, 4), "rule": rule, "context": Context(levels=2), "mu": (0.5, 0.3, 0.2)}
    seen = every_epoch(sample.graphs, **options)

    below = seen[1].encode(sample.graphs).tolist()
    read = read_by_reference("parents", sample, seen[2], [below], below)
    fixed, n = [x[:-6] for x, _ in read], len(read)
    order = online_order(sample.members, epoch=1, level=1)
    pulls = np.array(reference.emphasis(sample.children))
    turns = [v for members in order for v in reference.bottom_up(members, sample.children)]
    rates = 1 - 0.7 ** (pulls[turns] / pulls.mean())
    expected, _ = reference.online_epoch(
        fixed, sample.children, order, seen[2].codebook, read[0][1], GRID, rates, [1.2] * n, "gaussian"
    )
    np.testing.assert_allclose(seen[3].codebook, expected, atol=2e-5)


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("name", ["single-map", "pooled-single-map"])
def test_a_single_map_sweeps_and_trains_as_the_reference_does(name):
    sample = random_dags(5, slots=2, largest=5)
    rule = Batch(epochs=2, radius=somsd.Decay(0.9, 0.8))
    options = {"seed": 0, "grid": (5, 4), "rule": rule, "context": context_named(name), "mu": (0.5, 0.3, 0.2)}
    seen = every_epoch(sample.graphs, **options)

    model, n = seen[0], len(sample.labels)
    sweeps, inputs = [[0] * n], [None] * n
    for sweep in range(4):
        own = [0] * n
        for v in reference.bottom_up(range(n), sample.children):
            x, weights = read_by_reference(name, sample, model, sweeps[-1:], own)[v]
            inputs[v] = x = (inputs[v] + x) / 2 if "pooled" in name and sweep > 1 else x
            if sweep == 0:
                weights[2 : len(x) if "pooled" in name else -4] = 0
            own[v] = reference.winner(x, model.codebook, weights)
        sweeps.append(own)
    (found,) = model.encode_levels(sample.graphs)
    assert found.winners.tolist() == sweeps[-1]
    assert found.unsettled == seen[1].history["unsettled_at_start"][1] == np.mean(np.not_equal(*sweeps[-2:]))
    expected = reference.batch_update(inputs, sweeps[-1], model.codebook, GRID, 0.8, "gaussian", pulls_of(name, sample))
    np.testing.assert_allclose(seen[1].codebook, expected, atol=2e-5)


def test_vertices_that_do_not_settle_are_reported():
    # A vertex that reads itself, on two units that each expect the other, can never settle.
    graphs = Graphs.from_edges([0, 0], [(0, 0)], directed=False)
    model = somsd.fit(graphs, seed=0, grid=(2, 1), rule=Batch(epochs=1), context=Context("pooled-single-map"))
    codebook = model.som.codebook.at[:].set(np.array([[0, 0.6, 1], [0, 1, 0.6]]))
    model = replace(model, som=model.som._replace(codebook=codebook))
    for use in somsd.Model.encode, somsd.embed, somsd.SearchIndex, somsd.describe_units, somsd.find_outliers:
        with pytest.warns(UserWarning, match="50.00% of the vertices had not settled after 10 sweeps"):
            use(model, graphs)


@pytest.mark.parametrize("rule", [Batch(epochs=2), Online(epochs=2)])
@pytest.mark.parametrize("name", ["parents", "all-levels", "ancestors", "single-map", "pooled", "pooled-single-map"])
def test_every_model_trains_saves_maps_and_evaluates(name, rule, tmp_path):
    graphs = Graphs.from_sequences([[1, 2, 3], [4, 5], [6, 2, 1]], classes="aba")
    context = replace(context_named(name), levels=1 if "single" in name else 2)
    model = somsd.fit(graphs, seed=0, grid=(5, 4), rule=rule, context=context)
    somsd.save(model, tmp_path / "model")
    loaded = somsd.load(tmp_path / "model")
    assert_same_model(loaded, model)
    report = somsd.evaluate(loaded, graphs, graphs)
    assert report == somsd.evaluate(model, graphs, graphs)
    assert len(report["levels"]) == context.levels


@pytest.mark.parametrize("name", ["parents", "all-levels", "ancestors"])
def test_a_diamond_and_its_unfolded_tree_part_only_with_context(name):
    d = (3, [])
    graphs = Graphs.from_nested([(0, [(1, [d]), (2, [d])]), (0, [(1, [3]), (2, [3])])])
    diamond, tree = [0, 1, 2, 3, 2], [4, 5, 6, 7, 8]
    model = somsd.fit(graphs, seed=0, grid=(12, 8), context=Context(name, levels=2))
    plain, contextual = (found.winners for found in model.encode_levels(graphs))
    np.testing.assert_array_equal(plain[diamond], plain[tree])
    assert contextual[2] not in contextual[[6, 8]]


def test_equal_subtrees_part_when_the_context_reaches_them():
    graphs = Graphs.from_nested([(0, [(5, [(6, [7])])]), (12, [(5, [(6, [7])])])])
    model = somsd.fit(graphs, seed=0, grid=(12, 8), mu=(0.3, 0.3, 0.4), context=Context(levels="auto"))
    shared = [(found.winners[:4] == found.winners[4:]).tolist() for found in model.encode_levels(graphs)]
    assert len(shared) == 4
    assert shared[0] == [False, True, True, True]
    assert shared[1] == [False, False, True, True]
    assert shared[3] == [False] * 4


def test_the_first_level_is_the_plain_map(model, stack):
    assert stack.level(0).codebook.tobytes() == model.codebook.tobytes()


def test_levels_of_one_shape_share_a_compilation(dags):
    with traced_at_most(2, BATCH_UPDATE):
        somsd.fit(dags, seed=0, grid=(2, 3), rule=Batch(epochs=1), context=Context(levels=5), backend="jax")


@pytest.mark.filterwarnings("ignore:.*listed both ways")
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", ["pooled", "pooled-single-map"])
def test_renumbering_does_not_change_how_a_pooled_model_maps(name, directed):
    rng = np.random.default_rng(0)
    labels, edges = rng.integers(3, size=40), rng.integers(40, size=(70, 2))
    graphs = Graphs.from_edges(labels, edges, directed=directed)
    model = somsd.fit(graphs, seed=0, grid=(5, 4), rule=Batch(epochs=8), context=context_named(name))
    winners = model.encode_levels(graphs)[-1].winners
    assert len(set(winners)) > 6
    for _ in range(5):
        old_rows = rng.permutation(40)
        renumbered = Graphs.from_edges(
            labels[old_rows], rng.permutation(np.argsort(old_rows)[edges]), directed=directed
        )
        np.testing.assert_array_equal(model.encode_levels(renumbered)[-1].winners, winners[old_rows])


def test_pooling_keeps_incoming_and_outgoing_edges_apart_and_takes_any_degree():
    graphs = Graphs.from_edges([0, 0], [(0, 1)])
    model = somsd.fit(graphs, seed=0, grid=(4, 4), context=Context("pooled", levels=2, anchors=3))
    source, sink = model.encode(graphs)
    assert source != sink
    star = Graphs.from_edges([0] * 601, [(0, leaf) for leaf in range(1, 601)])
    found = model.encode_levels(star)[-1]
    assert set(found.winners[1:]) == {sink}
    sums = core.build_inputs(found.packed, found.winners, model.lattice).sum(axis=1).tolist()
    assert sums[0] == pytest.approx(600 * sums[1], rel=1e-5)


def test_the_authors_circles_need_pooling():
    graphs = somsd.read(real("somsd-misc/circles.txt"))
    with refused(r"graph Acircle_2_10_1, .*the cycle 2 -> 1 -> 0 -> 2\..*--context pooled"):
        somsd.fit(graphs, seed=0, context=Context("parents"))
    report = somsd.evaluate(somsd.fit(graphs, seed=0, context=Context("pooled")), graphs, graphs)
    assert report["accuracy"] > 0.5
    assert report["levels"][-1]["e"] is None
    assert "cycle" in report["levels"][-1]["undefined"]["e"]


def test_a_strict_model_refuses_more_parents_than_slots(dags, stack):
    leaf = ((0, 0), [])
    crowded = Graphs.from_nested([[((1, i), [leaf]) for i in range(20)]])
    with refused("graph 0, vertex 1: it has a parent at position 4, but the model has 3 parent slots"):
        stack.with_strict().encode(crowded)
    assert len(stack.level(0).encode(crowded)) == 21
    with refused("the model has 1 parent slots"):
        somsd.fit(
            dags, seed=0, context=Context(parent_slots=1), strict=True, monitors=[lambda _: pytest.fail("it trained")]
        )


def test_a_level_that_does_not_exist_is_refused(model, stack):
    with refused("there is no level 3: the model has levels 0 to 2"):
        stack.level(3)
    with refused("only level 0"):
        model.level(1)


@pytest.mark.parametrize(
    ("context", "message"),
    [
        (lambda: Context("cousins"), "the context must be one of"),
        (lambda: Context(levels=0), "levels must be a whole number from 1"),
        (lambda: Context("single-map", levels=2), "has one level"),
        (lambda: Context("pooled", depth=2), "has no option depth"),
        (lambda: Context("pooled", levels="auto"), "a cycle has none"),
        (lambda: Context("single-map"), "0 -> 1 -> 0.*--context pooled"),
    ],
)
def test_bad_contexts_are_refused(context, message):
    with refused(message):
        somsd.fit(Graphs.from_edges([0, 1], [(0, 1), (1, 0)]), seed=0, context=context())


def test_a_depth_that_explodes_is_refused(dags):
    with refused("3 slots to the depth 9 are more than the limit"):
        somsd.fit(dags, seed=0, context=Context("ancestors", depth=9))
