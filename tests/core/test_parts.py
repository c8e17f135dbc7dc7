"""A neighbourhood, a distance, a lattice and a context of the user's own."""

import jax
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Context, Lattice, Online, core
from tests.parts import PARTS, Ring, cauchy, manhattan
from tests.reference import som as reference
from tests.support import assert_close_models, assert_same_model, every_epoch, interrupt_after, random_dags, refused

WIDE = Batch(epochs=3, radius=lambda _: 1.5)


def inputs_of(model, graphs):
    found = model.encode_levels(graphs)[-1]
    return np.asarray(core.build_inputs(found.packed, found.winners, model.lattice), float), found.winners


@pytest.mark.parametrize(
    ("options", "h"),
    [
        (
            {"grid": (5, 4), "rule": Batch(epochs=3, radius=WIDE.radius, neighbourhood=cauchy)},
            lambda i, r: 1 / (1 + reference.apart(i, r, (5, 4, True)) ** 2 / 1.5**2),
        ),
        ({"grid": Ring(20, 1), "rule": WIDE}, lambda i, r: np.exp(-(min(abs(i - r), 20 - abs(i - r)) ** 2) / 4.5)),
    ],
)
def test_a_neighbourhood_and_a_lattice_shape_both_rules(dags, options, h):
    before, after, _ = every_epoch(dags, seed=0, mu=0.6, recipe="papers", **options)
    inputs, winners = inputs_of(before, dags)
    pulls = np.array([[h(i, r) for r in winners] for i in range(20)])
    np.testing.assert_allclose(after.codebook, pulls @ inputs / pulls.sum(axis=1)[:, None], atol=2e-5)

    one = core.pack(somsd.Graphs.from_arrays(dags.labels[:1]), 3)
    moved, info = core.online_epoch(
        jax.random.key(0), before.som, one, 0.5, 1.5, neighbourhood=options["rule"].neighbourhood
    )
    pull = 0.5 * np.array([h(i, int(info.winners[0])) for i in range(20)])[:, None]
    x = np.r_[dags.labels[0], [-1] * 6]
    np.testing.assert_allclose(moved.codebook, before.codebook + pull * (x - before.codebook), atol=2e-5)


@pytest.mark.parametrize("rule", [WIDE, Online(epochs=2)])
def test_a_distance_chooses_the_winners(dags, rule):
    model, graphs = somsd.fit(dags, seed=0, grid=(5, 4), rule=rule, distance=manhattan), random_dags(1, 40).graphs
    inputs, winners = inputs_of(model, graphs)
    gaps = np.abs(inputs[:, None] - model.codebook) * np.asarray(model.som.weights)
    np.testing.assert_array_equal(winners, gaps.sum(axis=2).argmin(axis=1))
    assert (winners != (gaps**2).sum(axis=2).argmin(axis=1)).any()
    errors = np.sum((inputs - model.codebook[winners]) ** 2)
    assert somsd.evaluate(model, graphs)["levels"][0]["E_som"] == pytest.approx(errors, rel=1e-4)
    assert not np.allclose(model.codebook, somsd.fit(dags, seed=0, grid=(5, 4), rule=rule).codebook, atol=1e-3)


def test_a_context_reads_what_its_blocks_say():
    graphs, labels, children, _ = random_dags(0)
    *_, before, after, _ = every_epoch(graphs, seed=0, grid=(5, 4), rule=WIDE, context=PARTS["context"], mu=0.6)
    below, own = (found.winners for found in before.encode_levels(graphs))
    inputs = []
    for v, label in enumerate(labels):
        beside = [u for row in children for child in row if child == v for u in row if u not in (None, v)]
        places = np.reshape(reference.places(children[v], own, (5, 4, True)), (3, 2))
        inputs.append(np.r_[label, before.level(0).codebook[below[beside], :2].sum(axis=0), places.max(axis=0)])
        assert own[v] == reference.winner(inputs[v], before.codebook, np.asarray(before.som.weights))
    expected = reference.batch_update(inputs, own, before.codebook, (5, 4, True), 1.5, "gaussian")
    np.testing.assert_allclose(after.codebook, expected, atol=2e-5)


def test_a_built_in_context_is_its_blocks(dags, stack):
    own = Context(levels=3, blocks=[core.Block("parents", "level"), core.Block()])
    model = somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=5), context=own)
    np.testing.assert_array_equal(model.codebook, stack.codebook)


def test_all_parts_together_are_saved_resumed_swept_and_scanned(dags, tmp_path):
    rule, path = Batch(epochs=2, neighbourhood=cauchy), tmp_path / "model"
    model = somsd.fit(dags, seed=0, rule=rule, **PARTS)
    with pytest.raises(KeyboardInterrupt):
        somsd.fit(dags, seed=0, rule=rule, **PARTS, checkpoint=path, monitors=[interrupt_after(3)])
    assert_same_model(somsd.fit(dags, seed=0, rule=rule, **PARTS, checkpoint=path, resume=True), model)

    somsd.save(model, path)
    given = {"lattice": PARTS["grid"], "distance": manhattan, "context": PARTS["context"]}
    np.testing.assert_array_equal(somsd.load(path, **given).encode(dags), model.encode(dags))
    for role, name in {"lattice": "Ring", "distance": "manhattan", "context": "siblings"}.items():
        with refused(rf"{role}= \({name}\)"):
            somsd.load(path, **given | {role: None})
    with refused("manhattan"):
        somsd.load(path, **given | {"distance": lambda *given: 2 * manhattan(*given)})

    row = somsd.sweep(
        dags, seeds=[0], grids=[PARTS["grid"]], rules=[rule], contexts=[PARTS["context"]], distance=manhattan
    ).iloc[-1]
    assert row[["lattice", "distance", "context", "neighbourhood"]].tolist() == [
        "Ring",
        "manhattan",
        "siblings",
        "cauchy",
    ]
    assert row["E_som"] == pytest.approx(somsd.evaluate(model, dags)["levels"][-1]["E_som"])

    data = core.prepare(dags, PARTS["context"])
    state, history = core.train(core.trainer(PARTS["grid"], rule, distance=manhattan), jax.random.key(0), data)
    assert_close_models(somsd.Model.from_state(state, data, history), model)


@pytest.mark.parametrize(
    ("options", "obstacle"),
    [
        ({"distance": manhattan}, "a distance of your own"),
        ({"rule": Online(epochs=1, neighbourhood=cauchy)}, "the online rule with a neighbourhood of your own"),
        ({"rule": Online(epochs=1), "grid": Ring(20, 1)}, "the online rule on a lattice of your own"),
    ],
)
def test_what_the_kernel_cannot_run_falls_back_to_jax_or_is_named(dags, options, obstacle):
    options = {"seed": 0, "grid": (5, 4), "rule": WIDE} | options
    assert somsd.fit(dags, **options).settings["backend"] == "jax"
    with refused(f"the back end numba cannot run {obstacle}"):
        somsd.fit(dags, **options, backend="numba")


def test_the_back_end_is_recorded_and_an_argument_overrides_the_environment(dags, backend):
    for given, used in ("auto", backend), ("jax", "jax"), ("numba", "numba"):
        assert somsd.fit(dags, seed=0, grid=(5, 4), rule=WIDE, backend=given).settings["backend"] == used
        assert somsd.sweep(dags, seeds=[0], grids=[(5, 4)], rules=[WIDE], backend=given)["backend"][0] == used


class Flattened(Lattice):
    def coordinates(self, units):
        return units


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distance": lambda x, codebook, weights: x}, r"the distance's result must have the shape \(20,\)"),
        ({"rule": Batch(neighbourhood=lambda squares, radius: radius)}, "the neighbourhood's result must have the"),
        ({"grid": Flattened(5, 4)}, r"coordinates must be finite, of the shape \(units, m\)"),
        ({"context": Context(blocks=[core.Block(send=lambda som, winner, _: winner)])}, "the message of <lambda>"),
        ({"context": Context(blocks=[core.Block(gather=lambda messages, _: messages)])}, "the result of <lambda>"),
    ],
)
def test_a_part_of_the_wrong_shape_is_named(dags, options, message):
    with refused(message):
        somsd.fit(dags, seed=0, **{"grid": (5, 4)} | options)
