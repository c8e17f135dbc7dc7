"""Tables as people have them: plain vectors, lists of edges, workbooks and data frames."""

import datetime
import io
import unicodedata

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import somsd_jax as somsd
from somsd_jax._data.notes import left_out
from tests.formats.samples import CSV, links, symbols
from tests.support import DATA, assert_same_graphs, refused

CASES = DATA / "readers"
VECTORS = "name,Length,income,kind,class\nann,1.5,1200,tea,x\nbo,-3.25,35000,café,y\ncy,2,800,tea,x\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_row_is_a_graph_of_one_vertex(load):
    graphs = somsd.read(CASES / "vectors.csv")
    assert (graphs.labels.tolist(), graphs.classes.tolist()) == ([[1.5, 2], [3, 4.5], [2, 2]], list("xyx"))
    assert (len(graphs), graphs.n_slots) == (3, 0)
    graphs = load("a.csv", VECTORS, target="income")
    assert (graphs.graph_ids.tolist(), graphs.targets.tolist()) == (["ann", "bo", "cy"], [1200, 35000, 800])
    assert (graphs.label_names, graphs.category_names, left_out(graphs)) == (("Length",), ("kind",), {"name": "ids"})


@pytest.mark.parametrize(
    "saved",
    [
        "Our survey\n\n" + VECTORS,
        "# Exported: today\n# Rows: 3\n" + VECTORS,
        "Details,Values,,,More\n" + VECTORS,
        "sep=;\n" + VECTORS.replace(",", ";").replace(".", ","),
        VECTORS.replace(",", ";").replace(".", ",").replace("35000", "35.000,0").replace("1200", "1.200"),
        VECTORS.replace("35000", '"35,000.0"').replace("1200", '"1,200"'),
        VECTORS.replace(",", ";").replace(".", ",").replace("35000", "35\xa0000").replace("1200", "1\xa0200"),
        VECTORS.replace(",", "\t").encode("utf-16"),
        VECTORS.replace(",", "  "),
        "# " + VECTORS,
        unicodedata.normalize("NFD", VECTORS),
        pd.read_csv(io.StringIO(VECTORS)).to_csv(),
        pd.read_csv(io.StringIO(VECTORS)).set_axis([0, 1, 0]).to_csv(),
        "".join(f'"{k}",{line}\n' if k else f"{line}\n" for k, line in enumerate(VECTORS.splitlines())),
    ],
    ids=lambda saved: ascii(saved[:12]),
)
def test_a_table_of_vectors_as_people_save_it(load, saved):
    assert_same_graphs(load("b.csv", saved), load("a.csv", VECTORS))


def test_a_frame_and_a_workbook_read_like_the_file(load):
    for text in VECTORS, CSV, "source,target,w\n1,2,0.5\n2,3,1.5\n":
        frame = pd.read_csv(io.StringIO(text))
        assert_same_graphs(somsd.read(frame), load("a.csv", text))
        rows = [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
        assert_same_graphs(load("a.xlsx", workbook(Notes=[["Read me"]], Data=[[], *rows])), load("a.csv", text))


def test_a_frame_keeps_its_types_and_its_index():
    frame = pd.DataFrame({"x": [0.5, 1], "zip": ["01", None], "code": pd.Categorical([3, 4])}, index=["p", "q"])
    graphs = somsd.read(frame)
    assert (graphs.label_names, symbols(graphs), graphs.graph_ids.tolist()) == (("x",), ["01/3", "/4"], ["p", "q"])


def test_an_array_has_no_names_unless_a_column_is_asked_for():
    array = np.array([[0.5, 2, 1], [1.5, 3, 0]])
    assert_same_graphs(somsd.read(array), somsd.Graphs.from_arrays(array))
    graphs = somsd.read(array, class_="2")
    assert (graphs.label_names, graphs.classes.tolist()) == (("0", "1"), [1, 0])


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("a.csv", "0.5,2\n1.5,3\n", ("column1", "column2")),
        ("a.txt", "5.0e-01 2.0e+00\n1.5e+00 3.0e+00\n", ("column1", "column2")),
        ("a.txt", "0.5\t2\n1.5\t3\n", ("column1", "column2")),
        ("a.txt", "# x y\n0.5 2\n1.5 3\n", ("x", "y")),
        ("a.csv", "0,1\n0.5,2\n1.5,3\n", ("0", "1")),
        ("a.csv", ",0,1\n0,0.5,2\n1,1.5,3\n", ("0", "1")),
        ("a.csv", "name,2019,2020\nFR,0.5,2\nDE,1.5,3\n", ("2019", "2020")),
        ("a.csv", "u,v\n0.5,2\n1.5,3\n", ("u", "v")),
        ("a.csv", "mol,y\n0.5,2\n1.5,3\n", ("mol", "y")),
        ("a.csv", "Source,Eurostat\n\nx,y\n0.5,2\n1.5,3\n", ("x", "y")),
        ("a.csv", '"x\n(cm)",y\n0.5,2\n1.5,3\n', ("x\n(cm)", "y")),
    ],
)
def test_the_header_is_found_or_missed(load, name, text, names):
    graphs = load(name, text)
    assert (graphs.label_names, graphs.labels.tolist()) == (names, [[0.5, 2], [1.5, 3]])


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("a.csv", "note,x\nred; dry,1\nwhite; sweet,2\n", ("x",)),
        ("a.csv", "Wines, 2024\nx;y\n1,5;2\n2,5;3\n", ("x", "y")),
        ("a.csv", "1,2,3,4,5\n2,3,1,4,4\n", tuple(f"column{k}" for k in range(1, 6))),
        ("a.txt", "1\t0.5\tred\tdry\n2\t0.7\tred\tdry\n", ("column1", "column2")),
    ],
)
def test_no_row_is_taken_for_something_else(load, name, text, names):
    graphs = load(name, text)
    assert (len(graphs), graphs.label_names) == (2, names)


def test_a_column_named_as_the_answer_is_no_label(load):
    graphs = load("a.csv", "x,label,target\n0.5,a,2\n1.5,b,3\n")
    assert (graphs.label_names, graphs.classes.tolist(), graphs.targets.tolist()) == (("x",), ["a", "b"], [2, 3])
    assert load("a.csv", "x,target\n0.5,2\n1.5,3\n", label=["x", "target"]).labels.shape == (2, 2)
    with refused("a map has nothing to read"):
        load("a.csv", "id,class\n1,a\n2,b\n")


@pytest.mark.parametrize(
    "numbers", [range(501, 507), range(4700, 5000, 10), np.arange(200, 400)[np.arange(200) % 3 > 0]]
)
def test_a_running_number_from_any_start_is_no_label(numbers):
    graphs = somsd.read(pd.DataFrame({"case": numbers, "x": np.arange(len(numbers)) / 7}))
    assert (graphs.label_names, left_out(graphs)) == (("x",), {"case": "a running number"})


def test_a_table_that_is_sorted_by_a_measurement_keeps_it():
    people = np.sort(np.exp(np.random.default_rng(0).uniform(9, 18, 100)).astype(int))
    assert somsd.read(pd.DataFrame({"people": people, "x": people / 7})).label_names == ("people", "x")


def test_a_header_of_any_length(load):
    names = [f"gene_expression_{k:05}" for k in range(4000)]
    graphs = load("a.csv", ",".join([*names, "id", "parent"]) + "\n" + "0.5," * 4000 + "1,\n", label=names[-1])
    assert graphs.labels.tolist() == [[0.5]]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.sdf", "a.smi", "a.json", "a.xml", "a.nwk", "a.edgelist", "a"])
def test_an_empty_file_is_called_empty(load, name):
    with refused("it is empty$"):
        load(name, "\ufeff\n")


@pytest.mark.parametrize(
    "text", ["x;y\n1.200;1\n2.500;2\n", "x,y\n1.200,1\n2.500,2\n800,3\n", 'x,y\n"1,200",1\n"2,500",2\n']
)
def test_thousands_are_not_taken_for_fractions(load, text):
    with refused("line 2, .*x is '1.200'.*--decimal"):
        load("a.csv", text)
    marks = ",." if "1.200" in text else ".,"
    assert [load("a.csv", text, decimal=mark).labels[0, 0] for mark in marks] == [1200, 1.2]


def test_three_decimals_are_a_fraction_where_nothing_speaks_against_it(load):
    assert load("a.csv", "x,y\n1.200,1\n2.500,2\n").labels[:, 0].tolist() == [1.2, 2.5]
    assert load("a.csv", "x;y\n1.200;0.5\n2.500;2\n").labels[:, 0].tolist() == [1.2, 2.5]


def test_one_number_is_one_id_and_a_code_is_no_number(load):
    graphs = load("a.csv", "source,target\n100000,2.000000e+00\n1e+05,1E5\n2,3.0000\n")
    assert graphs.vertex_ids.tolist() == ["100000", "2", "1E5", "3"]
    assert load("a.csv", "source;target\n1;1.000\n").n_vertices == 2
    graphs = load("a.csv", "id,parent,well,pdb\n1,,1E3,1e10\n2,1,2E1,2abc\n3,1,1E3,3e20\n")
    assert symbols(graphs) == ["1E3/1e10", "2E1/2abc", "1E3/3e20"]
    assert load("a.xml", '<a well="1e3"/>').attributes["well"].tolist() == ["1e3"]
    with pytest.warns(UserWarning, match="a spreadsheet has rounded ids"):
        load("a.csv", "source,target\n1.23457E+11,5\n")


@pytest.mark.parametrize(
    ("row", "place", "what"), [("(id),(id),kg", 1, "units"), (",,-", 1, "units"), ("Total,,3.5", 3, "totals")]
)
def test_rows_of_units_and_totals_are_no_edges(load, row, place, what):
    lines = ["source,target,weight", "a,b,1.5", "b,c,2"]
    with pytest.warns(UserWarning, match=f"line {place + 1}: .*taken as {what}"):
        graphs = load("b.csv", "\n".join([*lines[:place], row, *lines[place:]]))
    assert_same_graphs(graphs, load("a.csv", "\n".join(lines)))


def test_data_that_looks_like_units_or_totals_stays(load):
    assert load("a.csv", "id,parent,x\nRent,Total,1\nTotal,,5\n").n_vertices == 2
    assert load("a.csv", "id,parent\nroot,\n1,root\n2,1\n").n_vertices == 3
    assert len(load("a.csv", "smiles,y\n[Na+],\nCCO,1\nCC,2\n")) == 3


@pytest.mark.parametrize("name", ["space.edgelist", "hash-header.csv"])
def test_the_cases_of_edge_lists(name):
    graphs = somsd.read(CASES / name)
    assert (graphs.vertex_ids.tolist(), links(graphs)) == (["a", "b", "c"], [[1], [2], []])


@pytest.mark.parametrize("name", ["a.edgelist", "a.txt"])
@pytest.mark.parametrize("options", [{}, {"data": ["weight"]}, {"data": ["weight"], "delimiter": "\t"}])
def test_edges_as_networkx_writes_them(tmp_path, name, options):
    graph = nx.DiGraph([(0, 1, {"weight": np.float64(0.5)}), (1, 2, {"weight": 2})])
    nx.write_edgelist(graph, tmp_path / name, **options)
    graphs = somsd.read(tmp_path / name)
    assert (links(graphs), graphs.edge_label_names) == ([[1], [2], []], ("weight",))
    assert graphs.edge_labels.tolist() == [[0.5], [2]]


@pytest.mark.parametrize(("title", "directed"), [("Directed", True), ("Undirected", False)])
def test_edges_as_snap_writes_them(load, title, directed):
    graphs = load("a.txt", f"# {title} graph: a.txt\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n# more\n0\t2\n")
    assert (graphs.vertex_ids.tolist(), graphs.directed) == (["0", "1", "2"], directed)


def test_an_end_that_may_be_missing_gets_a_warning():
    with pytest.warns(UserWarning, match="line 3: 2 edge.s. end at a vertex named NA"):
        somsd.read(CASES / "na-end.csv")


def test_a_table_of_vertices_has_its_own_faults_and_decimal_mark(folder):
    with refused("bad-nodes.csv, line 3, .*'oops'"):
        somsd.read(CASES / "ab-edges.csv", vertex_table=CASES / "bad-nodes.csv")
    assert somsd.read(CASES / "ab-edges.csv", vertex_table=CASES / "semi-nodes.csv").labels.tolist() == [[1.5], [2.25]]
    edges = folder({"e.csv": "source,target,w\na,b,1\na,a,2\nb,b,x\n"}) / "e.csv"
    with refused("e.csv, line 4, .*w is 'x'"):
        somsd.read(edges, vertex_table=CASES / "semi-nodes.csv", edge_label="w")


def test_categories_that_differ_only_in_case_get_a_warning(load):
    with pytest.warns(UserWarning, match="categories of kind 'Tea' and 'tea' differ only in letter case"):
        load("a.csv", VECTORS + "di,1,5,Tea,x\n")
    assert symbols(load("a.csv", "x,genes\n0.5,Aa\n1.5,aa\n")) == ["Aa", "aa"]


def test_a_model_that_learned_accents_as_characters_still_knows_them(load):
    word = unicodedata.normalize("NFD", "café")
    model = somsd.fit(
        somsd.Graphs.from_arrays({"kind": [word, "tea"]}), seed=0, grid=(5, 4), rule=somsd.Batch(epochs=1)
    )
    assert symbols(load("a.csv", f"kind,x\n{word},1\ncafé,2\n", like=model)) == [word, word]


def test_the_sheets_of_a_workbook(load):
    rows = [["x", "y"], [0.5, 2], [1.5, 3]]
    book = workbook(One=rows, Two=[*rows, [2.5, 4]])
    with pytest.warns(UserWarning, match="the sheet One is read, and not Two; choose one with --sheet"):
        assert len(load("a.xlsx", book)) == 2
    assert len(load("a.xlsx", book, sheet="Two")) == 3
    with refused("no sheet 'Six'; its sheets are One, Two"):
        load("a.xlsx", book, sheet="Six")
    with refused("a.xlsx, line 4, .*y is '#DIV/0!'"):
        load("a.xlsx", workbook(One=[*rows, [2.5, "#DIV/0!"]]))
    with pytest.warns(UserWarning, match="line 4: its formulas have no saved results"):
        load("a.xlsx", workbook(One=[*rows, [2.5, "=A4*2"]]), label="x")
    with refused("cannot be read as a workbook"):
        load("a.xlsx", book[:-30])
    days = [["date", "x"], [datetime.date(2024, 2, 1), 1], [datetime.date(2024, 1, 2), 2]]
    assert links(load("a.xlsx", workbook(One=days), format="series")) == [[1], []]


def test_the_time_of_a_series_in_several_columns(load):
    graphs = somsd.read(CASES / "year_month.csv", format="series")
    assert (graphs.depth, graphs.label_names, graphs.vertex_ids[9]) == (23, ("value",), "2020-10")
    hours = pd.date_range("2023-12-31 20:00", periods=40, freq="h")
    spelled = {"year": "%Y", "month": "%b", "day": "%d", "hour": "%H", "date": "%d/%m/%Y", "time": "%H:%M"}
    for names in ["year", "month", "day", "hour"], ["date", "hour"], ["year", "month", "day", "time"]:
        table = pd.DataFrame({name: hours.strftime(spelled[name]) for name in names}).assign(x=np.arange(40) / 2)
        graphs = load("a.csv", table[::-1].to_csv(index=False), format="series")
        assert (graphs.label_names, graphs.heights.tolist()) == (("x",), list(range(39, -1, -1)))


def test_a_stray_table_in_a_folder_is_named(folder):
    with refused("notes.csv: it holds vectors, and most files of the folder hold graphs"):
        somsd.read(folder({"a.csv": CSV, "b.csv": CSV, "notes.csv": "x,y\n0.5,1\n"}))


@pytest.mark.parametrize("header", ["country,2019,2020,2021", "country,2021,2015,1990", "gene,0,6,24"])
def test_years_and_hours_name_columns(load, header):
    graphs = load("a.csv", f"{header}\nAT,1.5,0.5,3\nDE,2,3.5,1\n")
    assert (len(graphs), graphs.label_names) == (2, tuple(header.split(",")[1:]))


def test_excels_line_for_the_delimiter_is_no_header(load):
    assert load("a.csv", "sep=,\ncountry,2019,2020\nAT,1.5,0.5\nDE,2,3.5\n").label_names == ("2019", "2020")


def test_rs_default_table_has_spaces_inside_its_quotes(load):
    graphs = load("a.txt", '"mpg" "cyl"\n"Mazda RX4" 21 6\n"Datsun 710" 22.8 4\n')
    assert (graphs.graph_ids.tolist(), graphs.labels.tolist()) == (["Mazda RX4", "Datsun 710"], [[21, 6], [22.8, 4]])


def test_row_numbers_that_r_has_read_back_are_no_data(load):
    rows = "".join(f"{row},{row % 3}.5\n" for row in (3, 170, 40, 41, 977))
    assert load("a.csv", "X,size\n" + rows).label_names == ("size",)
    assert load("a.csv", "X,Y\n" + rows).label_names == ("X", "Y")


@pytest.mark.parametrize("name", ["PassengerId", "CustomerID"])
def test_an_id_column_in_camel_case(load, name):
    assert load("a.csv", f"{name},Paid\n7,1.5\n3,2.5\n").graph_ids.tolist() == ["7", "3"]


def test_an_id_in_full_width_digits_is_that_number(load):
    assert load("a.csv", "source,target\n1,2\n\uff12,3\n").vertex_ids.tolist() == ["1", "2", "3"]
    assert links(load("a.csv", "id,parent\n1,\n2,\uff11\n")) == [[1], []]


def test_features_named_source_and_target_get_a_warning(load):
    text = "age,source,target\n" + "31,web,1\n45,shop,0\n" * 5
    with pytest.warns(UserWarning, match="each row is read as an edge; give --format vectors"):
        load("a.csv", text)
    assert (len(load("a.csv", text, format="vectors")), len(load("a.csv", text, format="edges"))) == (10, 1)


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        (nx.grid_2d_graph(2, 2), {}),
        (nx.grid_2d_graph(2, 2), {"data": False}),
        (nx.path_graph(["Ann Lee", "Bo", "Cy Young"]), {"delimiter": "\t"}),
    ],
)
def test_networkx_ends_that_hold_spaces(load, graph, options):
    graphs = load("a.edgelist", "\n".join(nx.generate_edgelist(graph, **options)))
    assert sorted(graphs.vertex_ids) == sorted(map(str, graph))


def test_ends_that_spaces_do_not_part_get_a_message(load):
    with refused("line 1: .*Where names hold spaces, write tabs"):
        load("a.edgelist", "Ann Lee Bo {}\nCy Young Bo {}\n")
    with pytest.warns(UserWarning, match="share no vertex"):
        load("a.edgelist", "Ann Lee Bo\nCy Young Bo\n")


def test_a_binary_table_is_called_by_its_name(load):
    np.save(content := io.BytesIO(), np.eye(2))
    with refused("it is a NumPy array"):
        load("a.npy", content.getvalue())


def test_numbers_that_a_frame_holds_as_text_are_not_lost_in_silence():
    frame = pd.DataFrame({"size": 1.5, "level": ["ND", ">10", *(f"{k * k}.{k}" for k in range(10))]})
    with pytest.warns(UserWarning, match="leaves out level .its numbers are written as text"):
        somsd.read(frame)
    with pytest.warns(UserWarning, match="level is a category, as its numbers are written as text"):
        somsd.read(frame[:4])
