import pytest

from tests.formats.samples import links
from tests.support import assert_same_graphs, refused

SERIES = """\
series,date,level,flow,class
Rhône,2024-01-02,1.5,20,wide
Aare,2024-01-01,7,80,narrow
Rhône,2024-01-01,0.5,10,wide
Rhône,2024-01-10,2.5,30,wide
"""


def test_a_step_has_the_one_before_it_in_time_as_its_child(load):
    graphs = load("a.csv", SERIES, format="series")
    assert (graphs.graph_ids.tolist(), graphs.classes.tolist()) == (["Rhône", "Aare"], ["wide", "narrow"])
    assert graphs.label_names == ("level", "flow")
    assert graphs.labels.tolist() == [[1.5, 20], [0.5, 10], [2.5, 30], [7, 80]]
    assert graphs.vertex_ids.tolist() == ["2024-01-02", "2024-01-01", "2024-01-10", "2024-01-01"]
    assert links(graphs) == [[1], [], [0], []]


def test_one_column_is_one_series_in_the_files_order(load):
    graphs = load("a.csv", "x\n3\n1\n2\n", format="series")
    assert (graphs.labels.ravel().tolist(), links(graphs)) == ([3, 1, 2], [[], [0], [1]])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SERIES.replace("\n", "\r\n"),
        SERIES.replace(",", ";").replace(".", ","),
        "Rivers\n\n" + SERIES.replace(",", "\t") + "\t\t\t\t\n",
    ],
)
def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(load, saved):
    assert_same_graphs(load("b.csv", saved, format="series"), load("a.csv", SERIES, format="series"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2\n3,4\n", "line 1: no header names the columns"),
        ("series,time\na,1\n", "line 1: the table has no column of values"),
        ("time,x\n1,5\n1,6\n", "line 3"),
        ("time,x\n1,5\n2,five\n3,6\n", "line 3"),
    ],
)
def test_a_broken_table_is_refused(load, content, message):
    with refused(f"a.csv, {message}"):
        load("a.csv", content, format="series")
