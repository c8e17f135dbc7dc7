"""What the page says is what the library says."""

from collections import Counter

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax import Graphs
from somsd_jax._page import document, findings, sampling
from tests.explorer.pages import (
    cell,
    dotted_units,
    each,
    fills,
    find,
    go_to,
    heading,
    part,
    saved,
    saved_table,
    saved_texts,
)
from tests.support import ROOT

IDLE = "#eceef2"


def test_the_map_has_every_colouring_on_every_level(visit, report, marked, stack):
    page = visit(report)
    boxes = np.array(each(page, ".cells > *", "['x', 'y', 'width', 'height'].map(key => e.getBBox()[key])"))
    np.testing.assert_allclose(boxes[:, :2] + boxes[:, 2:] / 2, stack.lattice.positions, atol=1e-3)
    keys = each(page, "#map-colour option", "e.value")
    assert set(keys) >= {"hits", "class", "root_class", "u_matrix", "C_pi_1", "e", "target:graph", "graph:batch"}
    for key in dict.fromkeys(keys + each(page, "#atlas-colour option", "e.value")):
        go_to(page, f"colour={key}&atlasColour={key}")
    for number, level in enumerate(stack.levels):
        page.select_option("#level", str(number))
        page.select_option("#map-colour", "hits")
        assert [fill == IDLE for fill in fills(page)] == (np.bincount(level.encode(marked), minlength=20) == 0).tolist()
        page.select_option("#map-colour", "cluster")
        found, expected = fills(page), somsd.cluster(level, marked)
        assert [[*dict.fromkeys(found)].index(fill) for fill in found] == expected.units.tolist()
        assert each(page, "#unit .card b") == [f"{k} · {region.name}" for k, region in enumerate(expected.regions)]


def test_a_unit_has_its_share_of_a_class_and_its_mean_target(visit, report, marked, stack):
    page, winners = visit(report, "colour=share:4"), stack.encode(marked)
    is_four, holders = marked.classes == "4", {unit: np.unique(marked.graph_index[winners == unit]) for unit in winners}
    assert f"the base rate is {is_four.mean():.0%}" in page.inner_text("#map-legend")
    shares = {unit: is_four[own].mean() for unit, own in holders.items()}
    for unit, fill in enumerate(fills(page)):
        if abs(shares.get(unit, is_four.mean()) - is_four.mean()) > 0.3:
            red, _, blue = map(int, fill[4:-1].split(","))
            assert (red > blue) == (shares[unit] > is_four.mean())
    page.hover(cell(winners[0]))
    assert page.inner_text("#map .tip > span") == f"Share of class 4: {shares[winners[0]]:.0%}"
    page.select_option("#map-colour", "target:graph")
    page.hover(cell(winners[0]), position={"x": 25, "y": 25})
    mean = marked.targets[holders[winners[0]]].mean()
    assert page.inner_text("#map .tip > span") == f"Target: {mean:.3g}"


def test_a_graph_has_its_score_place_target_and_nearest_graphs(visit, report, marked, stack):
    page, found = visit(report), somsd.find_outliers(stack, marked)
    table = saved_table(page)
    assert [row["unusual vertex"] for row in table] == [str(name) for name in marked.vertex_ids[found.causes]]
    np.testing.assert_allclose([float(row["outlier score"]) for row in table], found.scores)
    places = [[float(row["x"]), float(row["y"])] for row in table]
    np.testing.assert_allclose(places, somsd.Atlas(stack, marked).places, atol=1e-4)
    for g, matches in enumerate(somsd.SearchIndex(stack, marked).similar(marked[:3], k=7)):
        go_to(page, f"graph={g}")
        assert f"Target {marked.targets[g]:.3g}" in page.inner_text("#graph .facts")
        scores = [float(text.split()[-1]) for text in each(page, f"{part('Nearest')} small")]
        np.testing.assert_allclose(scores, [match.score for match in matches[1:]], atol=0.0051)
        assert each(page, f"{part('Nearest')} b")[0] == str(matches[1].graph)


def test_lists_say_what_they_leave_out_and_show_where_one_came_from(explore):
    """Unit k has the label k, and unit 0 takes the leaves, which differ."""
    graphs = Graphs.from_nested([(k, [copy / 100]) for k in range(1, 10) for copy in range(10 - k)])
    codebook = np.c_[np.arange(10), np.zeros((10, 2))].astype(np.float32)
    som = somsd.core.Som(codebook, np.float32([1, 0, 0]), somsd.Lattice(10, 1))
    page = explore(somsd.Model.from_som(som, label_width=1), graphs, "unit=9,0")
    page.click(f"{part('Children')} button")
    assert each(page, f"{part('Parents')} bdi") == [f"({k}, 0)" for k in (9, 1, 2, 3, 4, 5)]
    assert "you came from here" in page.inner_text(f"{part('Parents')} .row")
    assert page.inner_text(f"{part('Parents')} .more") == page.inner_text(f"{part('Labels')} .more") == "3 more…"
    page.click(f"{part('Labels')} .more")
    counts = each(page, f"{part('Labels')} .row > span")
    assert counts == [text for copy in range(9) for text in (f"{copy / 100:g}", str(9 - copy))]


def test_only_an_unusual_graph_is_ringed_and_its_card_says_why(visit, prose, sentences, grammar):
    page, found = visit(prose), somsd.find_outliers(grammar, somsd.concatenate([sentences[:20], sentences]))
    reason = found.reason(found.causes[-1])
    assert (heading(page, "graph"), each(page, "#graph .why")) == ("1 unusual graph", [reason])
    page.click("#graph .card")
    assert each(page, "#drawing .vertex:has(.cause)", "Number(e.dataset.row)") == [found.causes[-1]]
    assert page.inner_text("#graph .reason") == reason
    go_to(page, "graph=s0")
    assert each(page, "#graph :is(.cause, .reason)") == []


def test_a_search_finds_what_it_says_or_says_that_it_cannot(visit, report, marked):
    page, ids = visit(report), np.array([str(name) for name in marked.graph_ids])
    targets, is_four, batches = marked.targets, marked.classes == "4", marked.graph_attributes["batch"]
    for text, is_found in [
        ("class 4", is_four),
        ("Target >= 2", targets >= 2),
        ("1 < target <= 2", (targets > 1) & (targets <= 2)),
        ("target > 1 batch: B1", (targets > 1) & (batches == "b1")),
        ("not class 4 and b2 or id: 4", ~is_four & (batches == "b2") | (ids == "4")),
        ("1, 3 5", np.isin(ids, ["1", "3", "5"])),
        ("4", ids == "4"),
    ]:
        assert sorted(find(page, text)) == sorted(ids[is_found]), text
    page.click("#also button")
    assert sorted(each(page, "#graph-list bdi")) == sorted(ids[is_four])
    for text, told in ("cost > 3", "It can test Id, "), ("target > high", "needs a number"), ("batch: c", "are b0, b1"):
        assert (find(page, text), page.inner_text("#found")) == ([], "Not understood")
        assert told in page.inner_text("#meaning")


def test_the_map_and_the_atlas_mark_each_other(visit, report, marked, stack):
    page, winners = visit(report), stack.encode(marked)
    page.click(cell(winners[0]))
    holders = np.unique(marked.graph_index[winners == winners[0]])
    assert saved(page, "#atlas [data-tool=svg]").count(b'fill-opacity="1" stroke=') == len(holders)
    page.click("#unit .facts :text('select its')")
    assert [int(row["graph"]) for row in saved_table(page)] == holders.tolist()
    page.click("#clear")

    box = page.locator("#atlas-plot").bounding_box()
    page.keyboard.down("Shift")
    for k, (across, down) in enumerate([(0, 0), (0.55, 0), (0.55, 1), (0, 1)]):
        page.mouse.move(box["x"] + 2 + across * box["width"], box["y"] + 2 + down * (box["height"] - 4))
        if k == 0:
            page.mouse.down()
    page.mouse.up()
    page.keyboard.up("Shift")
    chosen, xs = [int(row["graph"]) for row in saved_table(page)], somsd.Atlas(stack, marked).places[:, 0]
    assert xs[chosen].max() < np.delete(xs, chosen).min()
    assert dotted_units(page, "selected") == np.unique(winners[np.isin(marked.graph_index, chosen)]).tolist()


def test_a_marker_is_titled_by_its_part_shown_once_and_has_one_share(visit, prose, sentences, grammar):
    page, graphs = visit(prose, "tab=markers"), somsd.concatenate([sentences[:20], sentences])
    surest, *alike = [marker for marker in somsd.find_markers(grammar, graphs) if marker.class_ == "b"]
    page.select_option("#marked", "class b")
    page.click("#marker-list .copyable")
    assert page.evaluate("String(getSelection())").strip() == surest.sketch
    (card,) = each(page, "#marker-list button")
    assert "class b: 100% of 20 graphs, against 50% of all" in card
    assert f"{len(alike)} more with nearly the same graphs" in card
    page.click("#marker-list button")
    assert (heading(page, "unit"), page.input_value("#map-colour")) == (f"Unit ({surest.x}, {surest.y})", "share:b")
    assert each(page, f"{part('Classes')} .row") == ["b 100%, base 50%20"]
    assert saved_texts(page, "unit")[0] == f"{surest.sketch} · unit ({surest.x}, {surest.y})"


def test_a_pair_of_measured_and_predicted_classes_selects_its_graphs(visit, prose):
    page = visit(prose)
    assert each(page, f"{part('Measured')} .row") == ["a, right 100%20", "b, right 100%20"]
    page.click(f"{part('Measured')} .row >> nth=1")
    assert set(each(page, "#graph-list bdi")) == {f"s{g}" for g in range(1, 20, 2)}


def test_too_many_classes_get_no_markers(sentences, grammar, monkeypatch):
    monkeypatch.setattr(findings, "_MOST_CLASSES", 1)
    overview = findings.Findings(grammar, somsd.concatenate([sentences[:20], sentences]), None).overview()
    assert (overview["hasFewClasses"], overview["markers"]) == (False, [])


def test_a_region_has_the_graphs_that_cluster_counts_and_its_name_lies_on_it(visit, report, marked, stack):
    page, found = visit(report), somsd.cluster(stack, marked)
    under = "document.elementFromPoint(...(b => [b.x + b.width / 2, b.y + b.height / 2])(e.getBoundingClientRect()))"
    units = each(page, ".names text", f"Number({under}.dataset.unit)")
    assert found.units[units].tolist() == list(range(len(found.regions)))
    number = np.argmax([own.graphs for own in found.regions] - np.bincount(found.graphs, minlength=len(units)))
    go_to(page, f"region={number}")
    page.click("#unit .facts button")
    assert page.inner_text("#found") == f"{found.regions[number].graphs} graphs"


def test_a_ramp_has_ticks_and_one_meaning_and_a_picture_says_what_is_selected(visit, report, marked):
    page = visit(report, "colour=target:graph&atlasColour=target:graph&find=class 4")
    light, ticks = fills(page), np.array(each(page, "#atlas-legend text"), float)
    assert len(ticks) > 2
    np.testing.assert_allclose(np.diff(ticks), ticks[1] - ticks[0])
    page.click("#theme")
    assert [fill for fill in fills(page) if "rgb" in fill] == [fill for fill in light if fill != IDLE]
    assert saved_texts(page, "atlas")[1] == f"Selected: {sum(marked.classes == '4')} graphs, Class 4"


def test_legends_are_free_of_noise_tell_regions_apart_and_fade_with_the_map(explore):
    numbers = np.arange(1, 31) / 10
    codebook = np.nextafter(numbers.astype(np.float32), np.float32(9))[:, None]
    som = somsd.core.Som(codebook, np.float32([1]), somsd.Lattice(6, 5))
    page = explore(somsd.Model.from_som(som, label_width=1), Graphs.from_arrays(numbers), n_clusters=24)
    assert len(set(fills(page))) == 24
    page.select_option("#map-colour", "E_somsd")
    assert each(page, "#map-legend > *") == ["0"]
    go_to(page, "graph=3")
    opacities = each(page, ".cells, #map-legend rect", "e.getAttribute('opacity')")
    assert Counter(opacities) == {"0.35": 25}
    assert "its root" in each(page, "#map-legend .mark")


def test_too_much_data_is_sampled_with_its_outliers(visit, tmp_path, sentences, grammar):
    found = findings.Findings(grammar, sentences, None)
    (tmp_path / "map.html").write_text(document.document(sampling.packed_within(found, 100)), "utf-8")
    page = visit(tmp_path / "map.html", "tab=markers")
    assert page.inner_text("#summary").startswith("21 graphs · 189 vertices")
    assert "a sample of 1 graph" in page.text_content("#sample")
    assert each(page, "#graph-list bdi") == ["s20"]
    for unit in somsd.describe_units(grammar, sentences)[::8]:
        go_to(page, f"unit={unit.x},{unit.y}")
        assert page.inner_text("#unit .facts span").split()[0] == str(unit.hits)


def test_the_file_keeps_to_its_megabytes(tmp_path, sentences, grammar):
    noise = [np.random.default_rng(g).bytes(60_000).hex() for g in range(len(sentences))]
    graphs, path = sentences.with_attributes({"noise": noise}, "graph"), tmp_path / "map.html"
    somsd.write_report(grammar, graphs, path, show="noise", megabytes=1)
    assert 800_000 < path.stat().st_size <= 1_000_000
    with pytest.raises(somsd.InputError, match="megabytes must be"):
        somsd.write_report(grammar, graphs, path, megabytes=0)


def test_the_long_ids_of_sentences_keep_their_ends(explore, tmp_path):
    text = (ROOT / "docs/data/sentences.conllu").read_text()
    (tmp_path / "a.conllu").write_text(text.replace("sent_id = ", "sent_id = weblog_20041117172713_ENG_172713-"))
    graphs = somsd.read(tmp_path / "a.conllu")
    page = explore(somsd.fit(graphs, seed=0, grid=(5, 4), rule=somsd.Batch(epochs=3)), graphs)
    assert {name[-4:] for name in each(page, "#graph-list bdi")} == {name[-4:] for name in graphs.graph_ids}
    assert not any(each(page, "#graph-list bdi, #graph .card b", "e.scrollWidth > e.clientWidth"))
