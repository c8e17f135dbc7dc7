import lxml.html
import pytest

from somsd_jax import Graphs


def rows_of(value):
    page = lxml.html.fromstring(value._repr_html_())
    assert page.findtext("b") == repr(value)
    return [[cell.text_content() for cell in row] for row in page.iter("tr")]


def test_graphs_show_their_classes_and_first_graphs_as_text():
    trees = [("<b>", ["PRP$", None, ("=1+1", ["x"])]), *"abcdef"]
    rows = rows_of(Graphs.from_nested(trees, graph_ids=["</td>", *range(6)], classes=["<i>", *"uuuvv", None]))
    assert ["classes", "u (3), v (2), <i> (1)"] in rows
    assert rows[-5:-3] == [["</td>", "<i>", "4", "<b>(PRP$ - =1+1(x))"], ["0", "u", "1", "a"]]


@pytest.mark.parametrize(
    ("graphs", "sketch"),
    [
        (Graphs.from_sequences([range(5001)]), "5000(4999(4998(4997(4996(+1)))))"),
        (Graphs.from_nested([("a", ["b"] * 30)]), f"a({'b ' * 19}+11)"),
        (Graphs.from_edges([*"abc"], [(0, 1), (1, 2)], directed=False), "a(b)"),
        (Graphs.from_arrays([range(9)]), "[0, 1, 2, 3, …]"),
        (Graphs.from_arrays({"tag": ["NP"], "role": ["obj"], "size": [0.5]}), "NP/obj [0.5]"),
    ],
)
def test_a_sketch_is_short_whatever_the_graph(graphs, sketch):
    assert rows_of(graphs)[-1][-1] == sketch


def test_a_model_shows_each_level_and_a_picture(stack):
    _, *rows = rows_of(stack)
    assert [(row[0], row[1], row[3]) for row in rows] == [
        (str(number), str(level.codebook.shape[1]), "5") for number, level in enumerate(stack.levels)
    ]
    assert "data:image/png;base64,iVBOR" in stack._repr_html_()
