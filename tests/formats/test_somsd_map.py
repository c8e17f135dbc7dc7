import struct

import numpy as np
import pytest

import somsd_jax as somsd
from tests.support import refused

HEADER = "Dim=3\nXdim=1\nYdim=2\nTopology=rectagonal\nTrainmu1=0.9\nTrainmu2=0.1\n"
UNITS = [[5.5, -1, -1], [7, 0, 1]]
TEXT = HEADER + "map\n5.5 -1 -1\n7 0 1\n"


def binary(order="<", name=b""):
    body = b"".join(struct.pack(f"{order}3fI", *unit, len(name)) + name for unit in UNITS)
    return f"{HEADER}Byteorder={1234 if order == '<' else 4321}\nmap\n".encode() + body


@pytest.fixture
def load(tmp_path):
    def load(content, label_width=1):
        (tmp_path / "map.net").write_bytes(content if isinstance(content, bytes) else content.encode())
        return somsd.load(tmp_path / "map.net", label_width=label_width)

    return load


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n").replace(" ", "\t"),
        TEXT.replace("\n", "\r"),
        binary(),
        binary(">"),
    ],
    ids=range(5),
)
def test_text_and_binary_maps_are_read_with_their_weights_converted(load, content):
    model = load(content)
    assert model.codebook.tolist() == UNITS
    assert model.lattice == somsd.Lattice(1, 2, "rectangular")
    assert model.mu == pytest.approx((0.75, 0.25))


def test_the_names_of_units_are_not_dropped_silently(load):
    with pytest.warns(UserWarning, match="names of the units"):
        assert load(binary(name=b"ship")).codebook.tolist() == UNITS


def test_an_export_has_the_authors_layout_and_maps_alike(dags, model, tmp_path):
    somsd.export(model, tmp_path / "map.net")
    header, body = (tmp_path / "map.net").read_bytes().split(b"\nmap\n")
    keys = dict(line.split("=") for line in header.decode().splitlines() if not line.startswith("#"))
    assert [keys[key] for key in ("Dim", "Xdim", "Ydim", "Byteorder", "Topology")] == [
        "8",
        "5",
        "4",
        "1234",
        "hexagonal",
    ]
    assert float(keys["Trainmu1"]) / float(keys["Trainmu2"]) == pytest.approx((model.mu[0] / model.mu[1]) ** 2)
    assert [list(unit) for unit in struct.iter_unpack("<8fI", body)] == [[*unit, 0] for unit in model.codebook.tolist()]
    np.testing.assert_array_equal(somsd.load(tmp_path / "map.net").encode(dags), model.encode(dags))


def test_a_stack_cannot_be_exported_but_its_first_level_can(stack, tmp_path):
    with refused("only a plain SOM-SD of one level"):
        somsd.export(stack, tmp_path / "map.net")
    somsd.export(stack.level(0), tmp_path / "map.net")
    np.testing.assert_array_equal(somsd.load(tmp_path / "map.net").codebook, stack.level(0).codebook)


@pytest.mark.parametrize(
    ("content", "label_width", "message"),
    [
        (TEXT, None, "give label_width"),
        (TEXT, 2, "3 columns are not labels of width 2"),
        (TEXT.replace("7 0 1", "7 50 1"), 1, "labels are wider than 1"),
        (TEXT.replace("7 0 1", "7 0"), 1, "line 9: expected 3 numbers"),
        (TEXT.replace("7 0 1\n", ""), 1, "promises 2 units, but the file has 1"),
        (TEXT.replace("7 0", "inf 0"), 1, "unit 1 holds a value that is not finite"),
        (TEXT.replace("Xdim=1\n", ""), 1, "no Xdim"),
        ("Trainmu3=0.5\n" + TEXT, 1, "reads parents"),
        (binary()[:-3], 1, "ends after 1 of 2 units"),
        (binary() + b"more", 1, "4 bytes follow"),
        ("graph\n1 2\n", 1, "not a model file"),
    ],
    ids=range(11),
)
def test_a_broken_map_is_refused(load, content, label_width, message):
    with refused(f"map.net: .*{message}"):
        load(content, label_width)
