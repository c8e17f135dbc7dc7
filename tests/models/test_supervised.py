import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Batch, Graphs, Online, Supervised
from tests.reference import supervised as reference
from tests.support import as_table, assert_same_model, every_epoch, online_order, random_dags, refused

GRID, MU = (5, 4, True), (0.6, 0.4)
CLASSES = ["a", "b", None, "c"] * 5


def partly_classed():
    _, labels, children, members = random_dags(1, n_graphs=20)
    graphs = Graphs.from_arrays(labels, as_table(children), sizes=list(map(len, members)), classes=CLASSES)
    is_root = [not any(v in row for row in children) for v in range(len(labels))]
    own = [name and "abc".index(name) for name, vertices in zip(CLASSES, members, strict=True) for _ in vertices]
    return graphs, labels, children, members, [c if root else None for c, root in zip(own, is_root, strict=True)]


def class_weight(strength, labels):
    """The strength's share of an input's weighted variance: the label's, and o·S for the children."""
    return strength * (MU[0] ** 2 * labels.var(axis=0).sum() + MU[1] ** 2 * 3 * ((4 / 4) ** 2 + (3 / 4) ** 2))


@pytest.fixture
def start():
    return np.random.default_rng(0).uniform(-2, 4, (20, 8)).astype(np.float32)


@pytest.mark.usefixtures("backend")
def test_an_appended_class_trains_in_batches_as_the_reference_does(start):
    graphs, labels, children, _, classes = partly_classed()
    options = {"seed": 0, "grid": (5, 4), "mu": MU, "start": start, "rule": Batch(epochs=4, radius=lambda _: 0.7)}
    options["recipe"] = "papers"
    codebook, held, strength = start, np.full((20, 3), 1 / 3), class_weight(2, labels)
    models = every_epoch(graphs, **options, supervised=Supervised(strength=2))
    for model in models[:3]:
        weights = np.asarray(model.som.weights)
        codebook, held = reference.append_batch(labels, children, classes, codebook, weights, held, strength, GRID, 0.7)
        np.testing.assert_allclose(model.codebook, codebook, atol=1e-4)
    assert not np.allclose(somsd.fit(graphs, **options).codebook, models[-1].codebook, atol=0.1)


@pytest.mark.parametrize("form", ["append", "repel"])
def test_both_forms_train_online_as_the_reference_does(form, start):
    graphs, labels, children, members, classes = partly_classed()
    rule = Online(epochs=4, radius=lambda _: 1.1, rate=lambda _: 0.2)
    options = {"seed": 0, "grid": (5, 4), "mu": MU, "start": start, "rule": rule, "recipe": "papers"}
    codebook, held = start, np.full((20, 3), (form == "append") / 3)
    strength = class_weight(0.8, labels) if form == "append" else 0.8
    models = every_epoch(graphs, **options, supervised=Supervised(form, 0.8))
    for epoch, model in enumerate(models[:3]):
        data = labels, children, classes, online_order(members, epoch)
        weights = np.asarray(model.som.weights)
        codebook, held = reference.online_epoch(form, *data, codebook, weights, held, strength, GRID, 0.2, 1.1)
        np.testing.assert_allclose(model.codebook, codebook, atol=1e-4)
    assert not np.allclose(somsd.fit(graphs, **options).codebook, models[-1].codebook, atol=0.1)


def test_mapping_reads_no_class(dags, tmp_path):
    model = somsd.fit(dags, seed=0, grid=(5, 4), rule=Batch(epochs=5), supervised=True)
    somsd.save(model, tmp_path / "model")
    assert_same_model(somsd.load(tmp_path / "model"), model)
    unclassed = Graphs.from_arrays(dags.labels, as_table(random_dags(0).children), sizes=np.diff(dags.offsets))
    np.testing.assert_array_equal(somsd.load(tmp_path / "model").encode(unclassed), model.encode(dags))
    table = somsd.sweep(dags, seeds=[0], grids=[(5, 4)], rules=[Batch(epochs=5)], supervised=True)
    assert (table["supervised"][0], table["strength"][0]) == ("append", 0.3)
    assert table["E_som"][0] == pytest.approx(somsd.evaluate(model, dags)["levels"][0]["E_som"])


def test_supervision_that_cannot_work_is_refused(dags):
    with refused("needs the online rule"):
        somsd.fit(dags, seed=0, supervised=Supervised("repel"))
    with refused("no graph has one"):
        somsd.fit(Graphs.from_sequences([[1, 2]]), seed=0, supervised=True)
    with refused("the strength of the form repel must be from 0 to 1"):
        Supervised("repel", 2)
