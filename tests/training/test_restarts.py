import numpy as np
import pytest

import somsd_jax as somsd
from tests.support import refused

OPTIONS = {"seed": 3, "grid": (5, 4), "rule": somsd.Batch(epochs=5)}


def kept(model):
    return model.settings["kept"]["restart"], model.settings["kept"]["values"]


def codebooks(model):
    return [np.asarray(level.som.codebook).tolist() for level in model.levels]


def index_of(model, graphs, name):
    return somsd.Monitor(graphs, [name])(model)[name]


@pytest.mark.parametrize(("index", "best"), [("E_somsd", min), ("C_pi_1", min), ("e", max)])
def test_the_best_restart_is_kept_and_the_first_is_the_seed_alone(dags, index, best):
    model = somsd.fit(dags, **OPTIONS, restarts=somsd.Restarts(4, index))
    restart, values = kept(model)
    assert len(set(values)) > 1
    assert values[restart] == best(values) == pytest.approx(index_of(model, dags, index))
    assert values[0] == pytest.approx(index_of(somsd.fit(dags, **OPTIONS), dags, index))


def test_more_restarts_begin_with_the_same_ones_and_one_is_a_plain_run(dags):
    few, more = (kept(somsd.fit(dags, **OPTIONS, restarts=count))[1] for count in (2, 3))
    assert few == more[:2]
    single, plain = somsd.fit(dags, **OPTIONS, restarts=1), somsd.fit(dags, **OPTIONS)
    assert (single.settings, codebooks(single)) == (plain.settings, codebooks(plain))


def test_the_default_index_takes_the_path_lengths_that_the_data_has():
    trees = somsd.datasets.policemen(24, seed=0, domains=["policeman"])
    model = somsd.fit(trees, **OPTIONS, restarts=2)
    restart, values = kept(model)
    variances = [index_of(model, trees, f"C_pi_{length}") for length in range(1, 5)]
    assert values[restart] == pytest.approx(np.prod(variances) ** (1 / 4))

    rows = np.random.default_rng(0).normal(size=(40, 2)).tolist()
    vectors = somsd.Graphs.from_nested((row, []) for row in rows)
    model = somsd.fit(vectors, **OPTIONS, restarts=2)
    assert min(kept(model)[1]) == pytest.approx(index_of(model, vectors, "E_som"))


def test_monitors_watch_the_kept_run_of_a_stack_and_change_nothing(dags, tmp_path):
    options = OPTIONS | {"context": somsd.Context(levels=2), "restarts": 3}
    model = somsd.fit(dags, **options)
    watched = somsd.fit(dags, **options, monitors=[somsd.Monitor(dags, ["E_somsd"])])
    assert codebooks(watched) == codebooks(model)
    assert watched.history["E_somsd"][-1] == pytest.approx(index_of(model, dags, "E_somsd"))
    somsd.save(model, tmp_path / "model.npz")
    loaded = somsd.load(tmp_path / "model.npz")
    assert [kept(level) for level in loaded.levels] == [kept(model)] * 2


def test_a_checkpoint_holds_only_the_kept_run(dags, tmp_path):
    def stop(model):
        if len(model.history["epoch"]) == 3:
            raise KeyboardInterrupt
        return {}

    options = OPTIONS | {"restarts": somsd.Restarts(4, "E_somsd"), "checkpoint": tmp_path / "run"}
    with pytest.raises(KeyboardInterrupt):
        somsd.fit(dags, **options, monitors=[stop])
    resumed = somsd.fit(dags, **options, resume=True)
    whole = somsd.fit(dags, **options)
    assert (kept(resumed), codebooks(resumed)) == (kept(whole), codebooks(whole))
    assert codebooks(somsd.fit(dags, **options, resume=True)) == codebooks(whole)
    with refused("differs in: restarts"):
        somsd.fit(dags, **options | {"restarts": 2}, resume=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [((0,), "number of restarts"), ((2.5,), "number of restarts"), ((2, "accuracy"), "no index 'accuracy'")],
)
def test_bad_restarts_are_refused(settings, message):
    with refused(message):
        somsd.Restarts(*settings)
