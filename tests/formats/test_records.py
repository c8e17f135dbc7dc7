"""JSON records and Python source as trees, and the networks of Newick and d3."""

import json
import random

import numpy as np
import pytest

import somsd_jax as somsd
from somsd_jax._cli.describe import _ranges
from somsd_jax._data.sketches import label_texts
from tests.formats.samples import links, symbols
from tests.support import DATA, assert_same_graphs, refused

ORDERS = DATA / "readers" / "orders.jsonl"


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(item, rng) for item in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def orders():
    graphs = somsd.read(ORDERS)
    return graphs, somsd.fit(graphs, seed=0, progress=False)


def test_keys_values_and_lists_become_a_tree(load):
    graphs = load("a.json", '{"type": "x", "n": [1.5, null, "two"], "children": 2, "in": {"ok": true}}')
    assert links(graphs) == [[1, 2, 4, 8], [], [3], [], [5, 6, 7], [], [], [], []]
    assert label_texts(graphs).tolist() == [
        *("object", "children/number [2]", "in/object", "in.ok/boolean/true", "n/list"),
        *("n[]/number [1.5]", "n[]/null", "n[]/text", "type/text/x"),
    ]
    assert graphs.attributes["n[]"][7] == "two"


def test_the_order_of_keys_and_an_envelope_change_nothing(load, orders):
    records = [shuffled(json.loads(line), random.Random(0)) for line in ORDERS.read_text().splitlines()]
    assert_same_graphs(load("a.json", json.dumps({"page": 1, "results": records})), orders[0])


def test_the_odd_orders_are_the_top_outliers(orders):
    graphs, model = orders
    assert graphs.label_names == ("items[].price", "items[].qty")
    found = somsd.find_outliers(model, graphs)
    assert sorted(np.argsort(-found.scores)[:8]) == list(range(10, 221, 30))
    assert [found.reason(row) for row in found.causes[~found.ordinary]] == [
        "the record lacks the child payment, which 299 of 300 have",
        "no other record has the field customer.is_admin",
        "items[].price is 9999, usually 6.43 to 79.28",
        "no other record has items[].qty as text",
        "items has 0 children, usually 1 to 4",
        "no other record has status piad",
        "items has 25 children, usually 1 to 4",
        "customer lacks the child customer.email, which 299 of 300 have",
    ]


def test_one_record_is_read_as_the_models_data_was(load, orders):
    graphs, model = orders
    for line in 100, 130:
        query = load("a.json", ORDERS.read_text().splitlines()[line], like=model)
        np.testing.assert_array_equal(model.encode(query), model.encode(graphs[line]))


def test_a_field_is_the_class_or_the_target(load):
    graphs = load("a.jsonl", '{"s": "a", "y": 1.5, "x": 1}\n{"s": "b", "y": 2, "x": 3}', class_="s", target="y")
    assert (graphs.classes.tolist(), graphs.targets.tolist()) == (["a", "b"], [1.5, 2])
    assert (graphs.label_names, graphs.category_names) == (("x",), ("#key", "#type", "#keys"))


def test_only_the_commonest_fields_get_a_column(load):
    with pytest.warns(UserWarning, match='the whole file is read as one record; .* orient="records"'):
        assert load("a.json", json.dumps({f"day {k}": k / 2 for k in range(300)})).label_width == 50


TWO = [{"id": "a", "n": 1.5}, {"id": "b", "n": 2}]


@pytest.mark.parametrize(
    ("answer", "ids"),
    [
        ({"total_count": 2, "incomplete_results": False, "items": TWO}, ["a", "b"]),
        ({"products": TWO, "total": 2, "skip": 0}, ["a", "b"]),
        ({"took": 1, "hits": {"total": 2, "hits": TWO}}, ["a", "b"]),
        ({"data": {"users": TWO}}, ["a", "b"]),
        ({"order_id": "o", "items": TWO, "total": 3.5}, ["o"]),
        ({"id": "event", "data": {"users": TWO}}, ["event"]),
    ],
)
def test_an_answer_holds_records_and_a_record_holds_lists(load, answer, ids):
    assert load("a.json", json.dumps(answer)).graph_ids.tolist() == ids


def test_unicode_forms_of_a_key_are_one_field(load):
    assert load("a.json", json.dumps([{"caf\xe9": 1.5}, {"cafe\u0301": 2.5}])).label_names == ("caf\xe9",)


def test_a_model_of_records_reads_any_json_as_records(load, orders):
    record = json.loads(ORDERS.read_text().splitlines()[0])
    graphs = load("a.json", json.dumps(record | {"label": "gift"}), like=orders[1])
    assert graphs.n_vertices == orders[0][0].n_vertices + 1


def test_a_unit_is_described_by_the_numbers_that_it_has(orders):
    graphs = orders[0]
    (prices,) = np.nonzero(graphs.labels[:, 0] > 1000)
    assert (_ranges(graphs, np.array([0])), _ranges(graphs, prices)) == ([], ["items[].price 9999"])


SOURCE = '''
def add(a, b):
    """Sum."""
    return a + b

class K:
    async def plus(x, y):
        return x + y

    def outer(self):
        def inner(): return "\\d"
'''


def test_each_function_is_a_syntax_tree(load):
    graphs = load("a.py", SOURCE)
    assert graphs.graph_ids.tolist() == ["add", "K.plus", "K.outer", "K.outer.inner"]
    assert symbols(graphs[0]) == ["FunctionDef", "arguments", "arg", "arg", "Return", "BinOp:Add", "Name", "Name"]
    assert (symbols(graphs[1])[1:], symbols(graphs[2])[-1]) == (symbols(graphs[0])[1:], "FunctionDef")
    assert (graphs.vertex_ids[6], graphs.attributes["name"][6]) == ("4#6", "a")


def test_a_package_of_source(folder, load):
    path = folder({"p/__init__.py": "", "p/a.py": "def f(): pass", "p/b.py": "X = 1", "p/__pycache__/a.pyc": b"\0"})
    assert somsd.read(path).graph_ids.tolist() == ["p/a.py:f"]
    with refused("c.py, line 2: not Python"):
        load("c.py", "x = 1\ndef f(:\n")
    with refused("it has no functions"):
        load("c.py", "x = 1")


@pytest.mark.parametrize(
    ("text", "children"),
    [
        ("((A,(B)#H1),(#H1,C));", [[1, 5], [2, 3], [], [4], [], [3, 6], []]),
        ("((A,#1),((B)x#1,C));", [[1, 3], [2, 4], [], [4, 6], [5], [], []]),
        ("((x#LGT1,A),x#LGT1);", [[1, 2], [2, 3], [], []]),
        ("(A#1,B#1);", [[1, 2], [], []]),
        ("(A #1,(B,C) #1);", [[1, 2], [], [3, 4], [], []]),
        ("('#1','#1');", [[1, 2], [], []]),
    ],
)
def test_a_hybrid_is_one_vertex_and_a_mark_is_not(load, text, children):
    assert links(load("a.nwk", text + text)[1]) == children


def test_the_branches_of_a_hybrid_keep_their_numbers(load):
    graphs = load("a.nwk", "((A:7,(B:2)#H1:2::0.6):3,#H1:1::0.4);")
    assert (graphs.labels.ravel().tolist(), graphs.edge_labels.size) == ([0, 3, 7, 2, 2], 0)
    to_hybrid = graphs.edges.child == 3
    assert [graphs.edge_attributes[name][to_hybrid].tolist() for name in ("length", "probability")] == [
        [1, 2],
        [0.4, 0.6],
    ]


@pytest.mark.parametrize(("end", "root"), [("\nend;", "#0"), ("r END;", "r"), ("\ntree u = (c,d)\nend;", "#0")])
def test_a_nexus_tree_may_lack_its_semicolon(load, end, root):
    graphs = load("a.nex", f"#NEXUS\nbegin trees;\ntree t = (a,b){end}")
    assert (graphs[0].vertex_ids.tolist(), len(graphs)) == ([root, "a", "b"], end.count("tree") + 1)


@pytest.mark.parametrize(
    ("ids", "ends"), [([10, 20, 30], [0, 2]), (["7", "8", "9"], [0, 2]), (["7", "8", "9"], [7, 9])]
)
def test_d3s_links_may_give_positions(load, ids, ends):
    graph = {"nodes": [{"id": name} for name in ids], "links": [dict(zip(("source", "target"), ends, strict=True))]}
    graphs = load("a.json", json.dumps(graph))
    assert (graphs.vertex_ids.tolist(), links(graphs)) == (ids, [[2], [], [0]])
