import shutil
from pathlib import Path

import pytest

from tests.support import DATA

PLOT = "plot stack.npz small.txt"


@pytest.fixture(autouse=True)
def stack_file(run):
    shutil.copy(DATA / "version-1" / "parents.npz", "stack.npz")


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("", "vertices won"),
        ("--kind classes", "narrow"),
        ("--kind u-matrix --level 0", "distance to the neighbours"),
        ("--kind components --columns 0,1,2,5", "column 5 of the codebook"),
        ("--kind index --index C_0", "receptive variance $C(0)$"),
        ("--kind activity", "vertices won"),
        ("--kind trace --graph chain", "level 2"),
        ("--kind field", "child position"),
        ("--kind history --names label_error,rate", "rate"),
        ("--kind graph", "40"),
    ],
)
def test_every_kind_is_drawn(run, flags, text):
    run(f"{PLOT} -o picture.svg {flags}")
    assert f"<!-- {text} -->" in Path("picture.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--unit 1,1", "--unit is for --kind field"),
        ("--size 7", "such as 7x4.4"),
        ("--kind field --unit 4,0", "from 0,0 to 3,2"),
        ("--kind index --index best", "there is no index 'best'"),
        ("--kind trace --graph other", "there is no graph 'other'"),
        ("--kind components --columns 99", "the column must be"),
        ("--kind components --columns tag=NP", "there is no column 'tag=NP'"),
    ],
)
def test_a_mistake_gets_a_message_and_no_picture(run, flags, message):
    assert message in run(f"{PLOT} -o picture.png {flags}", status=2).err
    assert not Path("picture.png").exists()


@pytest.mark.parametrize("kind", ["classes", "components"])
def test_a_picture_has_the_size_asked_for(run, kind):
    run(f"{PLOT} -o picture.svg --kind {kind} --size 7x4.4")
    assert 'width="504pt" height="316.8pt"' in Path("picture.svg").read_text("utf-8")
