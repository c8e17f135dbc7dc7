from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_hex
from matplotlib.image import imread
from scipy import stats

import somsd_jax as somsd
from somsd_jax import Graphs, Lattice, indices, plots
from tests.support import refused

MARKUP = ["PRP$", "$", "<b>", "=1+1", "$x^$", "_hidden", r"\$"]
SENTENCE = Graphs.from_edges([0] * 7, [(3, v) for v in (6, 5, 4, 2, 1, 0)]).with_attributes({"form": MARKUP})


@pytest.fixture
def ax():
    return plots.subplots()[1]


def centres(cells):
    return np.array([path.vertices[:-1].mean(axis=0) for path in cells.get_paths()])


def only(ax, kind):
    (found,) = [collection for collection in ax.collections if type(collection) is kind]
    return found


def shown_text(ax, tmp_path):
    """The strings of the figure as they are drawn."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plots.save(ax.figure, tmp_path / "figure.svg")
    return {"".join(text.itertext()) for text in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")}


@pytest.mark.parametrize("lattice", [Lattice(11, 7), Lattice(7, 11, "rectangular"), Lattice(1, 60)])
def test_the_hit_map_draws_each_unit_where_it_trains(ax, lattice):
    assert plots.hit_map(ax, lattice, [3, 3, 20]) is ax
    (cells,) = ax.collections
    np.testing.assert_allclose(centres(cells), lattice.positions, atol=1e-12)
    assert {unit: hits for unit, hits in enumerate(cells.get_array().tolist()) if hits} == {3: 2, 20: 1}
    for tick in ax.get_xticklabels():
        assert tick.get_position()[0] == pytest.approx(lattice.positions[int(tick.get_text()), 0])


def test_maps_of_values(dags, model):
    _, axes = plots.subplots(1, 3)
    index = indices.path_variance(dags, model.encode(dags), 20, 1)
    plots.unit_map(axes[0], model.lattice, index, label="var0")
    plots.u_matrix(axes[1], model.som)
    plots.component_plane(axes[2], model.som, 3)
    expected = (
        np.where(index.counts, index.per_unit, np.nan),
        indices.u_matrix(model.som).per_unit,
        model.codebook[:, 3],
    )
    for ax, values in zip(axes, expected, strict=True):
        np.testing.assert_array_equal(ax.collections[0].get_array().filled(np.nan), values)


@pytest.mark.parametrize(("roots_only", "units_of_b"), [(False, [0, 2]), (True, [2])])
def test_a_unit_has_the_colour_of_its_commonest_class(ax, roots_only, units_of_b):
    graphs, lattice = Graphs.from_nested([(0, [0]), (0, [0, 0]), 0], classes=["a", "b", None]), Lattice(4, 1)
    plots.class_map(ax, lattice, graphs, [1, 0, 2, 0, 0, 3], roots_only=roots_only)
    _, a, b = ax.collections
    np.testing.assert_allclose(centres(a), lattice.positions[[1]], atol=1e-12)
    np.testing.assert_allclose(centres(b), lattice.positions[units_of_b], atol=1e-12)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["a", "b"]


def test_many_classes_look_different_or_are_counted(ax):
    plots.class_map(ax, Lattice(8, 5), Graphs.from_arrays(range(40), classes=range(40)), np.arange(40))
    legend = ax.get_legend()
    assert len({(key.get_facecolor(), key.get_hatch()) for key in legend.legend_handles}) == 36
    assert legend.get_texts()[-1].get_text() == "5 rarer classes"


def test_the_activity_map_holds_each_units_best_match_in_its_cell(ax, dags, stack):
    plots.activity_map(ax, stack, dags)
    found = stack.encode_levels(dags)[-1]
    best = indices.best_matches(found.packed, found.winners, stack.som)
    dots = only(ax, EllipseCollection).get_offsets()
    nearest = np.linalg.norm(dots[:, None] - stack.lattice.positions, axis=-1).argmin(axis=1)
    assert nearest.tolist() == [unit for unit, v in best.items() for _ in range(dags.substructure(v).n_vertices)]


def test_a_trace_points_from_each_unit_to_its_childrens(ax):
    lattice, graph = Lattice(5, 4), Graphs.from_nested([(0, [1, 2, (3, [4])])])
    plots.trace(ax, lattice, graph, [0, 7, 7, 19, 19])
    assert [text.get_text() for text in ax.texts] == ["0", "1, 2", "3, 4"]
    assert len(ax.patches) == 2
    assert len(only(ax, LineCollection).get_segments()) == 4 + 0 + 1


def test_small_cells_of_a_trace_grow_until_they_touch():
    _, ax = plots.subplots(size=(2.75, 2))
    plots.trace(ax, Lattice(60, 40, "rectangular"), Graphs.from_sequences([[0, 1, 2]]), [0, 3, 2399])
    near, other, far = (2 * patch.radius for patch in ax.patches[:3])
    assert near == other == 3 < far
    assert min(text.get_fontsize() for text in ax.texts) > 8


@pytest.mark.parametrize(("child", "pieces"), [(1, 1), (5, 2), (18, 2), (23, 4)])
def test_a_trace_takes_the_short_way_round_a_torus(ax, child, pieces):
    plots.trace(ax, Lattice(6, 4, "rectangular", periodic=True), Graphs.from_sequences([[0, 1]]), [child, 0])
    assert len(ax.patches) == pieces
    assert all(np.hypot(*np.subtract(*arrow._posA_posB)) < 1 for arrow in ax.patches)
    assert (*ax.get_xlim(), *ax.get_ylim()) == pytest.approx((-0.5, 5.5, -0.5, 3.5))


def test_a_receptive_field_is_drawn_by_position():
    graphs, lattice = Graphs.from_nested([((0, 0), [(1, 2), None, (3, 4)]), ((0, 0), [(5, 6)])]), Lattice(3, 2)
    _, (left, right) = plots.subplots(1, 2)
    plots.receptive_field(left, graphs, [0, 1, 5, 0, 2], 0)
    plots.receptive_field_on_map(right, lattice, graphs, [0, 1, 5, 0, 2], 0)
    assert [marks.get_offsets().tolist() for marks in left.collections] == [[[1, 2], [5, 6]], [[3, 4]]]
    assert [text.get_text() for text in left.get_legend().get_texts()] == ["1", "3"]
    np.testing.assert_array_equal(right.collections[1].get_offsets(), lattice.positions[[1, 2]])


def test_a_receptive_field_of_categories_counts_them_by_position(ax):
    graphs = Graphs.from_nested([("S", ["NP", "VP"]), ("S", ["VP", "VP"]), ("S", [f"rare {k}" for k in range(30)])])
    plots.receptive_field(ax, graphs[:2], [0, 1, 1, 0, 1, 1], 0)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["VP", "NP"]
    assert ax.collections[0].get_offsets().tolist() == [[1, 0], [1, 1], [2, 0]]
    assert (ax.collections[0].get_sizes() / ax.collections[0].get_sizes()[0]).tolist() == [1, 1, 2]
    plots.receptive_field(ax, graphs, [0] * graphs.n_vertices, 0)
    assert ax.get_yticklabels()[-1].get_text() == "12 rarer"


def test_a_graph_has_parents_above_children_in_slot_order(ax):
    shared = (0, [])
    plots.graph(ax, Graphs.from_nested([(0, [(0, [shared]), (0, [shared, 0]), 0])]))
    x, y = np.array([text.get_position() for text in ax.texts]).T
    assert y.tolist() == [1, 0.5, 0, 0.5, 0, 0.5]
    assert x[1] < x[3] < x[5]
    assert len(ax.patches) == 6


def test_cycles_loops_and_deep_chains_are_drawn(tmp_path):
    figure, (left, right) = plots.subplots(1, 2)
    plots.graph(left, Graphs.from_edges([0, 0, 0], [(0, 1), (0, 1), (1, 2), (2, 0), (2, 2)], directed=False))
    plots.graph(right, Graphs.from_sequences([range(5001)]))
    plots.save(figure, tmp_path / "graphs.png")
    assert (len(left.patches), len(only(right, LineCollection).get_segments())) == (5, 5000)


def test_a_generated_figure_has_a_part_for_each_vertex(ax):
    graph = somsd.datasets.policemen(4, seed=3)[3]
    plots.generated_figure(ax, graph, seed=3)
    assert len(ax.collections[0].get_paths()) == graph.n_vertices
    np.testing.assert_array_equal([text.get_position() for text in ax.texts], graph.labels)
    with refused("was not generated with the seed 0"):
        plots.generated_figure(ax, graph, seed=0)


def test_curves_show_the_history_and_a_sweeps_mean(model):
    _, (left, right) = plots.subplots(1, 2)
    plots.training_curves(left, model.history, ["label_error", "radius"])
    np.testing.assert_array_equal(left.lines[1].get_xydata().T, [model.history["epoch"], model.history["radius"]])
    table = pd.DataFrame({"x": [2, 1, 1, 1, 1], "y": [7.0, 1, 3, 5, 9], "rule": list("aaaab")})
    plots.sweep_curves(right, table, "x", "y", by="rule")
    assert [line.get_xydata().tolist() for line in right.lines] == [[[1, 3], [2, 7]], [[1, 9]]]
    assert left.get_legend().get_texts()[0].get_text() == "mean label error"
    _, small = plots.subplots(size=(2.75, 2))
    legend = plots.sweep_curves(small, table, "x", "y", by="rule").get_legend().get_window_extent()
    assert not legend.overlaps(small.bbox)
    assert not legend.overlaps(small.xaxis.get_tightbbox())


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({}, stats.ttest_1samp([0, 0, 3], 0).confidence_interval()),
        ({"confidence": 0.5}, stats.ttest_1samp([0, 0, 3], 0).confidence_interval(0.5)),
        ({"band": "sd"}, (1 - 3**0.5, 1 + 3**0.5)),
    ],
)
def test_a_band_is_not_cut_at_the_values_seen(options, ends):
    table, (_, (left, right)) = pd.DataFrame({"x": [1, 2] * 3, "y": [0, 0, 0, 0, 3, 3]}), plots.subplots(1, 2)
    band = plots.sweep_curves(left, table, "x", "y", **options).collections[0].get_paths()[0].vertices[:, 1]
    bar = plots.sweep_curves(right, table.astype({"x": str}), "x", "y", **options).collections[0].get_segments()[0]
    assert (band.min(), band.max(), *bar[:, 1]) == pytest.approx([*ends] * 2)


def test_a_long_name_does_not_run_into_its_neighbour():
    _, ax = plots.subplots(size=(3.6, 3))
    plots.sweep_curves(ax, pd.DataFrame({"x": ["INEX 2005", "English treebank", "GUM", "BACE"], "y": 1.0}), "x", "y")
    assert all(name.get_rotation() for name in ax.get_xticklabels())


def test_axes_have_the_papers_symbols_and_levels_are_not_taken_for_seeds(ax):
    table = pd.DataFrame({"run": "r", "seed": 0, "level": [0, 1], "mu1": 0.1, "C_pi_1": [1, 2]})
    with refused("rows that differ in level would count as separate seeds"):
        plots.sweep_curves(ax, table, "mu1", "C_pi_1")
    plots.sweep_curves(ax, table, "mu1", "C_pi_1", by="level")
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"$\mu_1$", r"path variance $C_\pi(1)$")
    plots.unit_map(ax, Lattice(2, 1), [1, 2], label="C_0")
    assert ax.collections[-1].colorbar.ax.get_ylabel() == "receptive variance $C(0)$"


@pytest.mark.parametrize("log", [False, True])
def test_panels_share_their_colours(log):
    _, axes = plots.subplots(2, 2)
    for ax, values in zip(axes.flat, ([1, 3], [3, 3], [3, 40]), strict=False):
        plots.unit_map(ax, Lattice(2, 1), values, label="x", log=log)
    scales = [ax.collections[0] for ax in axes.flat[:3]]
    for limits, expected in (None, (1, 40)), ((2, 90), (2, 90)):
        plots.share_colours(axes, limits)
        np.testing.assert_allclose(
            [(own.get_clim(), own.colorbar.ax.get_ylim()) for own in scales], [[expected] * 2] * 3
        )
        assert len({tuple(tick.get_text() for tick in own.colorbar.ax.get_yticklabels()) for own in scales}) == 1
    with refused("a lower and a higher number"):
        plots.share_colours(axes, (3, 1))
    plots.unit_map(axes[1, 1], Lattice(2, 1), [1, 2], label="x", log=not log)
    with refused("logarithmic and linear"):
        plots.share_colours(axes)


@pytest.mark.parametrize("has_layout", [True, False])
def test_a_file_has_the_size_asked_for_and_nothing_is_cut_off(tmp_path, has_layout):
    figure, ax = plots.subplots(size=(7, 4.4))
    figure.set_layout_engine("constrained" if has_layout else "none")
    plots.region_map(ax, Lattice(9, 4), np.arange(36) % 2, ["a name that is as long as a third of the page"] * 2)
    for name in "a.png", "a.pdf", "a.svg", "b.png":
        plots.save(figure, tmp_path / name, dpi=100)
    pixels = imread(tmp_path / "a.png")
    assert pixels.shape[:2] == (440, 700)
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 1
    assert b"/MediaBox [ 0 0 504 316.8 ]" in (tmp_path / "a.pdf").read_bytes()
    assert 'width="504pt" height="316.8pt"' in (tmp_path / "a.svg").read_text()
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_file_grows_for_text_that_cannot_fit(tmp_path):
    figure, ax = plots.subplots(size=(2, 2))
    ax.set_title("wide " * 20)
    with pytest.warns(UserWarning, match="does not fit 2 x 2 inches"):
        plots.save(figure, tmp_path / "a.png", dpi=50)
    assert imread(tmp_path / "a.png").shape[1] > 200


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plots.class_map(ax, Lattice(7, 1), Graphs.from_arrays(range(7), classes=MARKUP), np.arange(7)),
        lambda ax: plots.graph(ax, Graphs.from_arrays(range(7), sizes=[7], vertex_ids=MARKUP)),
        lambda ax: plots.graph(ax, Graphs.from_arrays(MARKUP, sizes=[7])),
        lambda ax: plots.graph(ax, SENTENCE),
        lambda ax: plots.atlas(ax, np.zeros((7, 2)), MARKUP),
        lambda ax: plots.receptive_field(ax, Graphs.from_nested([("S", MARKUP)]), [0] * 8, 0),
        lambda ax: plots.trace(
            ax, Lattice(7, 1), Graphs.from_arrays(range(7), sizes=[7], vertex_ids=MARKUP), np.arange(7)
        ),
        lambda ax: plots.sweep_curves(ax, pd.DataFrame({"x": MARKUP, "y": 1.0}), "x", "y"),
        lambda ax: plots.sweep_curves(ax, pd.DataFrame({"x": 1, "y": 1.0, "by": MARKUP}), "x", "y", by="by"),
        lambda ax: plots.training_curves(ax, dict.fromkeys(["epoch", *MARKUP], np.arange(2)), MARKUP),
    ],
)
def test_users_text_stays_text(ax, tmp_path, draw):
    assert shown_text(draw(ax), tmp_path) >= set(MARKUP)


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_a_figure_is_saved_the_same_every_time(tmp_path, ending, start):
    for name in "ab":
        plots.save(plots.hit_map(plots.subplots()[1], Lattice(3, 2), [0, 1, 1]).figure, tmp_path / f"{name}.{ending}")
    assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)
    assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax: plots.unit_map(ax, Lattice(2, 2), [1, 2], label="x"), "each of the 4 units"),
        (lambda ax: plots.class_map(ax, Lattice(2, 2), Graphs.from_arrays([1]), [0]), "needs classes"),
        (lambda ax: plots.atlas(ax, [[0, 0]], [1, 2]), "each of the 1 graphs"),
        (lambda ax: plots.atlas(ax, [0, 0]), "must have the shape"),
        (lambda ax: plots.region_map(ax, Lattice(2, 1), [0, 1], ["a"]), "each of the 2 clusters"),
        (lambda ax: plots.graph(ax, Graphs.from_arrays([1, 2])), "expected one graph"),
        (lambda ax: plots.receptive_field(ax, Graphs.from_arrays([1]), [0], 0), "field is empty"),
        (lambda ax: plots.training_curves(ax, {"epoch": [1]}, ["e"]), "the history has no 'e'; it has epoch"),
        (lambda ax: plots.sweep_curves(ax, pd.DataFrame({"x": [1], "y": [np.nan]}), "x", "y"), "no numbers to draw"),
        (lambda ax: plots.generated_figure(ax, Graphs.from_arrays([1]), seed=0), "not a generated"),
    ],
)
def test_what_cannot_be_drawn_is_refused(ax, draw, message):
    with refused(message):
        draw(ax)


def test_a_molecule_is_a_skeletal_formula(ax):
    bonds = ["triple", "single", "double", "aromatic"]
    plots.graph(
        ax, Graphs.from_edges(list("NCCOC"), [(0, 1), (1, 2), (2, 3), (2, 4)], directed=False, edge_labels=bonds)
    )
    *_, solid, dashed = ax.collections
    assert (len(solid.get_segments()), len(dashed.get_segments()), ax.get_aspect()) == (3 + 1 + 2 + 1, 1, 1)
    assert [text.get_text() for text in ax.texts] == ["N", "O", *"01234"]


def test_a_sentence_has_its_words_in_order_on_one_line(ax):
    plots.graph(ax, SENTENCE)
    x, y = np.array([text.get_position() for text in ax.texts if text.get_text() in MARKUP]).T
    assert (len(x), len(set(y))) == (7, 1)
    assert np.diff(x).min() > 0


def test_members_mark_the_vertex_and_what_its_unit_sees(ax, model):
    trees = Graphs.from_nested([(0, [(0, [0]), 0]), (0, [(0, [0] * 20), (0, [0] * 20)])])
    plots.members(ax, model, trees, [1, 5])
    small, large = ([to_hex(text.get_bbox_patch().get_facecolor()) for text in own.texts] for own in ax.child_axes)
    own, seen = (to_hex(key.get_facecolor()) for key in ax.get_legend().legend_handles)
    assert [(colour == own) * 2 + (colour == seen) for colour in small] == [0, 2, 1, 0]
    assert large == [own] + [seen] * 20
    assert [text.get_text() for text in ax.texts] == ["graph 0\nvertex 1", "graph 1\nvertex 1, 21 of 43 drawn"]
    with refused("a vertex's row"):
        plots.members(ax, model, trees, [47])


def test_the_members_of_sentences_are_their_words(ax, model, tmp_path):
    assert shown_text(plots.members(ax, model, SENTENCE, [4]), tmp_path) >= {"PRP$ $ <b> =1+1", "$x^$", r"_hidden \$"}


def test_an_undirected_substructure_is_a_fragment(ax):
    path = Graphs.from_edges([0] * 9, [(v, v + 1) for v in range(8)], directed=False)
    plots.substructures(plots.substructures(ax, Lattice(2, 2), path, {0: 4}), Lattice(2, 2), path, {0: 4}, steps=2)
    assert [len(dots.get_offsets()) for dots in ax.collections[1::2]] == [3, 5]


def test_the_atlas_is_coloured_by_numbers_or_by_categories():
    _, (left, right) = plots.subplots(1, 2)
    places = np.arange(8).reshape(4, 2)
    plots.atlas(left, places, [0.5, np.nan, 2, 1], label="logS")
    assert [dots.get_offsets().tolist() for dots in left.collections] == [[[2, 3]], [[0, 1], [4, 5], [6, 7]]]
    assert left.collections[1].get_array().tolist() == [0.5, 2, 1]
    plots.atlas(right, places, ["b", None, "a", "b"])
    assert [text.get_text() for text in right.get_legend().get_texts()] == ["a", "b", "none"]
    assert [dots.get_offsets().tolist() for dots in right.collections] == [[[2, 3]], [[0, 1], [6, 7]], [[4, 5]]]


def test_each_of_24_regions_has_a_look_of_its_own(ax):
    plots.region_map(ax, Lattice(6, 4), np.arange(24), [f"name {k}" for k in range(24)])
    assert len({(key.get_facecolor(), key.get_hatch()) for key in ax.get_legend().legend_handles}) == 24
    assert ax.get_legend().get_texts()[-1].get_text() == "23: name 23"


@pytest.mark.parametrize(
    ("values", "tick"),
    [
        (indices.Index(0.0, np.array([0, 2.52e-14]), np.array([1, 1])), "all 0"),
        ([0.3, 0.1 + 0.2], "all 0.3"),
        ([0, 2.52e-14], None),
    ],
)
def test_a_legend_does_not_spread_rounding_noise(ax, values, tick):
    (cells,) = plots.unit_map(ax, Lattice(2, 1), values, label="x").collections
    low, high = cells.to_rgba(cells.get_array())
    assert (np.abs(low - high).max() < 0.01) == bool(tick)
    assert not tick or [text.get_text() for text in cells.colorbar.ax.get_yticklabels()] == [tick]
