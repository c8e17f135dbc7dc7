"""Files as people save them, broken files, and files beyond the limits."""

import contextlib
import gzip
import json
import random

import pytest

import somsd_jax as somsd
from somsd_jax._readers import json_values, source
from tests.formats.samples import CONLLU, CSV, GEXF, GML, GRAPHML, NEXUS, NODE_LINK, SAMPLES, TU, symbols
from tests.support import assert_same_graphs, refused


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, name):
    text, clean = SAMPLES[name], load(name, SAMPLES[name])
    for content in (
        "\ufeff" + text,
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.strip(),
        text + "\n \n",
    ):
        assert_same_graphs(load(name, content), clean)
        assert_same_graphs(load("unnamed.txt", content), clean)
    assert_same_graphs(load(name.upper() + ".gz", gzip.compress(text.encode())), clean)
    assert_same_graphs(load("unnamed", text.encode("utf-16"), encoding="utf-16"), clean)


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        ("(A,B);", None),
        ("(Homo sapiens,Pan paniscus)", None),
        ("(A, B) ;", None),
        ("((A B),C)", None),
        ("(A B)", ["A"]),
        ("(S (, ,) (: ;) ($ $))", ["S", ",", ":", "$"]),
        ("(CD 1,000)\n(, ,)", ["CD", ","]),
        ("# a note, (here);\n(A(B)(C))", ["A", "B", "C"]),
        ("a(b($))", ["a", "b"]),
    ],
)
def test_the_content_tells_the_bracketed_formats_apart(load, content, tags):
    graphs = load("a.tree", content)
    assert graphs.category_names == ("constant",) if tags is None else symbols(graphs) == tags


@pytest.mark.parametrize(
    "content",
    [
        'graph;id;parent;kind;mass;class\ng1;r;;café;1200,5;big\ng2;r;;cup;3;small\ng1;b;r;"tea; hot, black";2,25;\n'
        "g1;a;r;;-0,5;\n",
        "My trees,,\n\n" + CSV.replace("\n", "\n,,,,,\n\n"),
        CSV.replace("graph,id,parent,kind", "Graph ID, ID ,Parent_ID,KIND"),
        CSV.replace("\n", ",,\n"),
        CSV.replace(",", "\t").replace("hot\t", "hot,"),
        CSV + CSV.splitlines()[0],
    ],
    ids=["semicolons", "title", "case", "trailing-commas", "tabs", "header-again"],
)
def test_a_table_as_spreadsheets_save_it(load, content):
    assert_same_graphs(load("a.csv", content), load("a.csv", CSV))


BROKEN = [
    ("a.ptb", "(A (B x))\n(A (B x)\n(A x)\n", r"line 2: the tree that starts here lacks 1 '\)'"),
    ("a.ptb", "(A x)\n(A x))\n", r"line 2: a '\)' closes nothing"),
    ("a.ptb", "(A x)\ncafé".encode("latin-1"), "line 2: not UTF-8 text.*--encoding"),
    ("a.ptb", "(A x)".encode("utf-16-le"), "line 1: not UTF-8 text"),
    ("a.tree", "1:a($)\n1:a(b($)\n", r"line 2: the tree lacks 1 '\)'"),
    ("a.tree", "1:a($)\n1:a($) b($)\n", "line 2: .*follows the end of the tree"),
    ("a.conllu", CONLLU.replace("3\tcop", "9\tcop"), "line 5, graph s1: it has an edge at 9, but no vertex"),
    ("a.conllu", CONLLU.replace("\n\n", "\n"), "line 9: expected word 4"),
    ("a.conllu", CONLLU.replace("AUX\t", ""), "line 5: expected 10 columns"),
    ("a.conllu", CONLLU + "\n# sent_id = s3", "line 12: the sentence s3 has no words"),
    ("a.nwk", "(A,B);\n((A,B);", r"line 2: the tree that starts on line 2 lacks 1 '\)'"),
    ("a.nwk", "(A,B)\n(C,D)", "line 2: expected one tree and then ';'"),
    ("a.nwk", "(A,\n'B);", "line 2: a quoted name starts here and never ends"),
    ("a.nwk", "(A:1,\nB:x);", "line 2: expected a branch length"),
    ("a.nwk", "(A:0,5,B:1);", "line 1: 0,5 looks like a length with a decimal comma"),
    ("a.nwk", "just words", "line 1: the text ends before a whole Newick tree"),
    ("a.nex", NEXUS.replace("Pan,", "Pan"), "line 5: TRANSLATE takes"),
    ("a.nex", "#NEXUS\nbegin data;\nend;", "it has no tree"),
    ("a.xml", "<a>\n<b>\n</a>", "line 3: not readable as XML: Opening and ending tag mismatch"),
    ("a.xml", "<a>\n<b/>", "line 2: not readable as XML"),
    ("a.graphml", GRAPHML.replace('source="b"', 'source="x"'), "line 11, graph G: it has an edge at 'x'"),
    ("a.graphml", GRAPHML.replace('id="c">', 'id="b">'), "line 9, graph G: two vertices have the id 'b'"),
    ("a.graphml", GRAPHML.replace(">2<", ">INF<"), "line 8, graph G, vertex b: mass is 'INF', which is not a plain"),
    ("a.gml", GML[:-2], r"line 8: the '\[' of line 2 is never closed"),
    ("a.gml", GML.replace('id "b"', ""), "line 5: expected one id"),
    ("a.json", NODE_LINK.replace("3}]", "3},]"), "line 3: not JSON"),
    ("a.json", NODE_LINK.replace("3}]", "1e39}]"), "vertex c: mass is 1e.39, which is not finite in float32"),
    ("a.json", "[[1, 2]]", "a graph must be an object.*--format records"),
    ("a.jsonl", '{"label": 1}\n{"label": 1, "label": 2}', "line 2: an object has the key 'label' twice"),
    ("a.jsonl", '{"label": 1}\n{"label": "\\ud800"}', "line 2: .* is half of a character"),
    ("a.jsonl", '{"label": 1}\n{"label": 1, "class": [1]}', "line 2, .*the class must be text or a number"),
    ("a.jsonl", '{"label": [1, 2]}\n{"label": [1, 2]}\n{"label": [1]}', "line 3, .*label has 1 values, where most"),
    ("a.csv", CSV.replace("2.25", "ten"), "line 4, graph g1, vertex b: mass is 'ten'.*--categorical mass"),
    ("a.csv", 'id,parent,label\n1,,"\n2,1,a\n3,1,"\n', "line 2: a quote here makes one cell of 3 rows"),
    ("a.json", '{"nodes": [{"x": 1}], "links": [["a", "a"]]}', "a vertex needs an 'id'"),
    ("a.gexf", GEXF.replace('for="1" value="2"', 'for="7" value="2"'), "line 10: no <attribute> declares '7'"),
    ("a.csv", 'id,parent,x\n1,,"1,234"\n', "line 2, .*x is '1,234', which is not a plain number"),
    ("a.csv", "id;parent;x\n1;;1,5\n2;1;1.234\n", "line 3, .*x is '1.234', which is not a plain number"),
    ("a.csv", CSV.replace("2.25", "2,25,1"), "line 4: expected 6 cells like the header, found 8"),
    ("a.csv", CSV.replace("a,r", "a,x"), "line 5, graph g1: it has an edge at 'x'"),
    ("a.csv", CSV.replace('black"', "black"), "line 4: a quote is out of place or never closed"),
    ("a.csv", "x,parent\n1,2\n", "names a parent, and no column id"),
    ("a.txt", "Dear reader", "line 1: .*give it with --format"),
]


@pytest.mark.parametrize(("name", "content", "message"), BROKEN, ids=[name for name, *_ in BROKEN])
def test_a_broken_file_is_named_with_its_line(load, name, content, message):
    with refused(f"{name}.*{message}"):
        load(name, content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("DS_A.txt", "1, 2\n2, 5\n", ", line 2: the vertices are 1 to 4"),
        ("DS_A.txt", "1, 2\n\n3, 4\n", r", line 3: the edge \[3, 4\] joins two graphs"),
        ("DS_node_labels.txt", "1\n2\n", ": it has 2 rows, but the data set has 4 vertices"),
        ("DS_node_attributes.txt", "1\nx\n", ", line 2: expected a number"),
    ],
)
def test_a_broken_part_of_a_tu_data_set(folder, name, content, message):
    with refused(name + message):
        somsd.read(folder(TU | {name: content}))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_no_damage_gives_any_other_error(load, name):
    rng, text = random.Random(0), SAMPLES[name]
    for _ in range(60):
        start = rng.randrange(len(text))
        damaged = text[:start] + rng.choice(["", *"()[]{}<>,:;'\"\n\t0"]) + text[start + rng.choice([0, 1, 9, 999]) :]
        with contextlib.suppress(somsd.InputError):
            load(name, damaged)


def chain(name, n):
    return {
        "a.xml": "<a>" * n + "<a/>" + "</a>" * n,
        "a.json": '{"label": 1, "children": [' * n + '{"label": 1}' + "]}" * n,
        "a.nwk": "(" * n + "a" + ")" * n + ";",
        "a.ptb": "(a " * n + "(a b)" + ")" * n,
        "a.tree": "1:" + "a(" * n + "a($)" + ")" * n,
        "a.csv": "id,parent\n" + "".join(f"{v + 1},{v}\n" for v in range(n + 1)),
        "a.conllu": "".join(f"{v + 1}\tw\tw\tX\t_\t_\t{v}\tdep\t_\t_\n" for v in range(n + 1)),
    }[name]


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a.nwk", "a.ptb", "a.tree", "a.csv", "a.conllu"])
def test_a_chain_5000_deep(load, name):
    graphs = load("chain", chain(name, 5000))
    assert (graphs.edges.parent.tolist(), graphs.edges.child.tolist()) == ([*range(5000)], [*range(1, 5001)])


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a.nwk", "a.ptb", "a.tree"])
def test_the_limit_on_nesting(load, monkeypatch, name):
    monkeypatch.setattr(source, "MAX_DEPTH", 2000)
    assert load(name, chain(name, 1999)).n_vertices == 2000
    with refused("nested deeper than the limit of 2,000 levels"):
        load(name, chain(name, 2000))


def test_the_limit_on_size_holds_after_unpacking(load, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 2**20)
    with refused("more than the limit of 1 MiB"):
        load("a.ptb.gz", gzip.compress(b" " * 2**21))


@pytest.mark.parametrize(
    "text",
    [
        '{"a": [1, {}, [], [[2]], {"b": null}], "c": "]"}',
        "[1,]",
        '{"a": 1,}',
        '{"a" 1}',
        '{"a":}',
        "{1: 2}",
        "[1}",
        "[1",
    ],
)
def test_deep_json_is_decoded_like_any_other(folder, text):
    file = source.Source(folder({"a.json": text}) / "a.json", None)
    try:
        expected = json.loads(text), len(text)
    except json.JSONDecodeError:
        with pytest.raises(json.JSONDecodeError):
            json_values._decode_deep(file, 0)
    else:
        assert json_values._decode_deep(file, 0) == expected


@pytest.mark.parametrize("root", ["a", "graphml"])
def test_xml_loads_nothing_from_outside_and_refuses_entity_bombs(load, folder, root):
    outside = folder({"part.ent": "<secret/>", "types.dtd": '<!ENTITY e "<secret/>">'})
    with refused("external entities and DTDs are never loaded"):
        load("a.xml", f'<!DOCTYPE {root} [<!ENTITY e SYSTEM "{outside / "part.ent"}">]><{root}>&e;</{root}>')
    for doctype in (f'SYSTEM "{outside / "types.dtd"}"', f'[<!ENTITY % p SYSTEM "{outside / "types.dtd"}">%p;]'):
        with contextlib.suppress(somsd.InputError):
            assert symbols(load("a.xml", f"<!DOCTYPE {root} {doctype}><{root}>&e;</{root}>")) == [root]
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    with refused("entity amplification"):
        load("a.xml", f'<!DOCTYPE {root} [<!ENTITY e0 "lol">{entities}]><{root}>&e9;</{root}>')


def test_internal_entities_are_expanded(load):
    assert symbols(load("a.xml", '<!DOCTYPE a [<!ENTITY e "<b/>">]><a>&e;&e;</a>')) == ["a", "b", "b"]
