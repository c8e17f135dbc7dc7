import shutil

import pandas as pd
import pytest

from experiments.__main__ import EXPERIMENTS, main
from tests.support import ROOT


@pytest.mark.slow
def test_a_quick_run_makes_every_table_and_figure(tmp_path):
    main(["--quick", "--out", str(tmp_path)])
    assert {path.name for path in tmp_path.iterdir()} == {
        f"{name}.{end}" for name in EXPERIMENTS for end in ("csv", "png")
    }
    for name in EXPERIMENTS:
        quick, committed = pd.read_csv(tmp_path / f"{name}.csv"), pd.read_csv(ROOT / "figures" / f"{name}.csv")
        assert set(quick.columns) ^ set(committed.columns) <= {"backend", "revision", "recipe"}, name
    assert set(pd.read_csv(tmp_path / "contextual-table-1.csv")["source"]) == {"generated ships"}


def test_a_figure_is_redrawn_from_its_committed_table_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("somsd_jax.sweep", lambda *_, **__: pytest.fail("it computed"))
    shutil.copy(ROOT / "figures" / "contextual-table-1.csv", tmp_path)
    main(["contextual-table-1", "--redraw", "--format", "pdf", "--out", str(tmp_path)])
    assert (tmp_path / "contextual-table-1.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(pytest.fail.Exception, match="it computed"):
        main(["contextual-table-1", "--quick", "--out", str(tmp_path)])


@pytest.mark.parametrize(
    ("arguments", "message"), [(["figure-99"], "no experiment"), (["--data", "absent"], "cannot read")]
)
def test_a_mistake_gets_a_message(arguments, message, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([*arguments, "--out", str(tmp_path)])
    assert message in capsys.readouterr().err
