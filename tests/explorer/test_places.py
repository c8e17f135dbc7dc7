"""The page shows what was asked for, and keeps its reader's place."""

import numpy as np

import somsd_jax as somsd
from somsd_jax import Graphs
from tests.explorer.pages import cell, each, find, go_to, heading, is_within, middle_of, part, saved_table


def test_a_selection_and_a_clicked_unit_outlast_a_change_of_level(visit, report, marked, stack):
    winners = stack.encode(marked)
    unit = next(own for own in winners if own != winners[0])
    page = visit(report, "graph=0&vertex=" + str(marked.vertex_ids[0]))
    page.click(cell(unit))
    page.select_option("#level", "0")
    assert heading(page, "unit") == f"Unit ({unit % 5}, {unit // 5})"
    page.select_option("#level", "2")
    page.click("#unit .facts :text('select its')")
    page.select_option("#level", "0")
    page.reload()
    assert [int(row["graph"]) for row in saved_table(page)] == np.unique(marked.graph_index[winners == unit]).tolist()


def test_a_click_opens_the_point_under_it_beside_a_selected_one(visit, report, marked, stack):
    page, places = visit(report, "graph=0"), somsd.Atlas(stack, marked).places
    page.add_style_tag(content="#atlas-plot { flex: none; width: 110px; height: 90px }")
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    one, other = np.unravel_index(np.where(apart > 0.06 * apart.max(), apart, np.inf).argmin(), apart.shape)
    go_to(page, f"graph={one}")
    x, y = middle_of(page, "#atlas .chosen")
    go_to(page, f"graph={other}")
    way = np.array(middle_of(page, "#atlas .chosen")) - (x, y)
    go_to(page, f"find=id: {other}")
    page.mouse.click(*((x, y) + way * 0.3))
    assert 0.7 * np.linalg.norm(way) < 10, "the selected point must be within reach"
    assert heading(page, "graph") == f"Graph {one}"


def test_a_whole_id_opens_its_graph_in_any_case_and_outside_the_lasso(visit, prose):
    page = visit(prose, "lasso=900,900,901,900,901,901")
    assert find(page, "S2") == ["s2", "s2"]
    page.press("#find", "Enter")
    assert heading(page, "graph") == "Graph s2"


def test_a_label_in_brackets_stays_whole(explore):
    graphs = Graphs.from_nested([("a [x]", []), ("a [y]", [])])
    page = explore(somsd.fit(graphs, seed=0, grid=(1, 1), rule=somsd.Batch(epochs=1)), graphs, "unit=0,0")
    assert each(page, f"{part('Labels')} bdi") == ["a [x]", "a [y]"]


def test_a_zoomed_figure_moves_to_what_was_chosen_and_back_finds_the_list_as_it_was(visit, report, marked, stack):
    winners = stack.encode(marked)
    parent = next(
        own for own, child in zip(*winners[[marked.edges.parent, marked.edges.child]], strict=True) if own != child
    )
    page = visit(report, f"unit={parent % 5},{parent // 5}&mapZoom=20,0,0")
    page.click(f"{part('Children')} button:not(:has-text('({parent % 5}, {parent // 5})'))")
    x, y = map(int, heading(page, "unit")[len("Unit (") : -1].split(","))
    assert is_within(page, cell(5 * y + x), "#map-plot")

    go_to(page, "atlasZoom=40,99,99&find=target > 0")
    page.click("#graph .more")
    page.locator("#graph .card").last.scroll_into_view_if_needed()
    left = each(page, "#graph .scrolls", "[e.scrollTop, e.querySelectorAll('.card').length]")
    page.locator("#graph .card").last.click()
    assert is_within(page, "#atlas .chosen", "#atlas-plot")
    page.click("#graph .back")
    assert each(page, "#graph .scrolls", "[e.scrollTop, e.querySelectorAll('.card').length]") == left
