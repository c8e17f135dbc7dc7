"""The default map reads all that the data says and no more, and uses its units."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Context, Graphs, Labels, core
from somsd_jax._cli import main
from tests.parts import manhattan
from tests.support import DATA, assert_close_models, refused

CASES = DATA / "defaults"
SMALL = {"seed": 0, "grid": (5, 4)}
KINDS = np.tile(np.arange(20), 10)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("graphs", "grid"),
    [
        (Graphs.from_arrays([f"c{kind}" for kind in KINDS]), (5, 4)),
        (Graphs.from_arrays(np.eye(20)[KINDS]), (5, 4)),
        (Graphs.from_nested([("root", [f"c{kind}"]) for kind in KINDS]), (12, 8)),
    ],
    ids=["categories", "one-hot numbers", "leaves"],
)
def test_equally_frequent_labels_get_a_unit_each(graphs, grid, seed):
    winners = somsd.fit(graphs, seed=seed, grid=grid).encode(graphs)
    assert len(set(winners[graphs.out_degrees == 0])) == 20


def test_a_scan_and_a_sharded_run_split_the_units_that_fit_does():
    graphs = somsd.read(CASES / "two_cats.csv")
    model, data = somsd.fit(graphs, **SMALL), core.prepare(graphs)
    state, _ = core.train(core.trainer((5, 4)), jax.random.key(0), data)
    for other in somsd.Model.from_state(state, data), somsd.fit(graphs, **SMALL, shard=True), model:
        assert len(set(other.encode(graphs))) == 12


def test_labels_on_edges_are_read_and_matched_by_name():
    graphs = somsd.read(CASES / "edge_labels.csv", ordered=True)
    model = somsd.fit(graphs, **SMALL)
    assert somsd.Predictor(model, graphs).predict(graphs).tolist() == graphs.classes.tolist()
    with refused("these edges have sign; they lack rel"):
        model.encode(graphs.with_edge_labels({"sign": graphs.edge_categories}))


def test_a_label_that_all_edges_share_changes_nothing(dags, model):
    weighted = dags.with_edge_labels({"weight": np.ones(len(dags.edges.child))})
    assert_close_models(somsd.fit(weighted, **SMALL, rule=somsd.Batch(epochs=5)), model)


@pytest.mark.parametrize("context", [None, Context(levels=2)])
def test_the_order_of_an_edge_lists_rows_changes_nothing(context, tmp_path):
    header, *rows = (CASES / "edge_order.csv").read_text().splitlines()
    (tmp_path / "turned.csv").write_text("\n".join([header, *rows[::-1]]))
    graphs, turned = somsd.read(CASES / "edge_order.csv"), somsd.read(tmp_path / "turned.csv")
    somsd.save(somsd.fit(graphs, **SMALL, context=context), tmp_path / "model")
    model = somsd.load(tmp_path / "model")

    def units(own):
        return dict(
            zip(zip(own.graph_ids[own.graph_index], own.vertex_ids, strict=True), model.encode(own), strict=True)
        )

    assert units(graphs) == units(turned)
    assert [units(graphs)["g1", vertex] for vertex in "rabcde"] == [units(graphs)["g2", vertex] for vertex in "rabcde"]
    assert units(graphs)["g1", "c"] != units(graphs)["g3", "c"]
    twins = graphs[:2]
    assert somsd.indices.graph_purity(twins, np.zeros(twins.n_vertices, int), 1).value == 1


def test_a_map_from_the_core_never_loses_its_distance(dags):
    packed = core.pack(dags, distance=manhattan)
    som = core.init_som(jax.random.key(0), packed, somsd.Lattice(5, 4), np.array([0.5, 0.5]))
    som, _ = jax.jit(core.batch_epoch)(som, packed, 0.5)
    with refused("give from_som the same distance="):
        somsd.Model.from_som(som, label_width=2)
    own = somsd.Model.from_som(som, label_width=2, distance=manhattan).encode(dags)
    np.testing.assert_array_equal(own, core.encode(som, packed))
    assert (own != core.encode(som, core.pack(dags))).any()


def test_a_map_takes_its_distance_and_its_scaling_from_the_data_that_it_is_like(dags):
    data = core.prepare(dags, labels=Labels(scale="standard"))
    state, _ = core.train(core.trainer((5, 4), somsd.Batch(epochs=2), distance=manhattan), jax.random.key(0), data)
    model = somsd.Model.from_state(state, data)
    assert type(model.som) is core.Som
    with refused("give from_som the same distance="):
        somsd.Model.from_som(state.maps[0], like=data)
    for like in {"like": model}, {"like": data, "distance": manhattan}:
        np.testing.assert_array_equal(somsd.Model.from_som(state.maps[0], **like).encode(dags), model.encode(dags))


def test_a_rate_above_1_is_refused_or_gives_nan_on_each_back_end(dags, model, backend):
    def epoch(rate):
        return core.online_epoch(jax.random.key(0), model.som, core.pack(dags), rate, 1.0, backend=backend)[0].codebook

    with refused("the rate must be from 0 to 1; got 1.5"):
        epoch(1.5)
    assert jnp.isnan(jax.jit(epoch)(1.5)).all()
    np.testing.assert_allclose(jax.jit(epoch)(1.0), epoch(1.0), atol=1e-5)


def test_a_few_unseen_categories_get_a_note_and_many_a_warning(tmp_path, capsys):
    somsd.save(somsd.fit(somsd.read(CASES / "two_cats.csv"), **SMALL), tmp_path / "model")
    for n_known, word in (200, "note"), (20, "warning"):
        rows = (f"{g},0,,{label}" for g, label in enumerate(["new", *["c0"] * n_known]))
        (tmp_path / "query.csv").write_text("\n".join(["graph,id,parent,label", *rows]))
        assert main(["map", str(tmp_path / "model"), str(tmp_path / "query.csv"), "-o", "-"]) == 0
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith(f"somsd: {word}: ")
        assert "such as 'new', on 1 vertices" in line


def test_a_map_whose_inputs_all_choose_one_unit_parts_again(backend):
    graphs, far = Graphs.from_arrays([0.0, 1.0, 2.0, 3.0]), np.arange(-300.0, 300, 30)[:, None]
    model = somsd.fit(graphs, **SMALL, start=far, backend=backend)
    assert len(set(model.encode(graphs))) == 4


@pytest.mark.parametrize("grid", [(5, 4), (12, 8)])
def test_trees_that_mirror_each_other_get_a_unit_each(grid):
    pair = Graphs.from_nested([("NP", ["DT", "NN"]), ("NP", ["NN", "DT"])])
    assert [len(set(somsd.fit(pair, seed=seed, grid=grid).encode(pair))) for seed in range(6)] == [4] * 6
