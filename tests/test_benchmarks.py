"""The benchmarks run what they can without the public data or the peers, and name what they skip."""

import sys
from unittest.mock import Mock

import pandas as pd
import pytest

from benchmarks import peers, sources, tables
from benchmarks.__main__ import NAMES, main
from benchmarks.support import ROOT


@pytest.fixture(autouse=True)
def no_peers(monkeypatch):
    for module in ("Orange", "wittgenstein", "mlrl.seco"):
        monkeypatch.setitem(sys.modules, module, None)


def skipped(out):
    return [line for line in out.splitlines() if line.startswith("Skipped")]


@pytest.mark.parametrize(
    ("name", "source"),
    [("knowledge", "Holmes"), ("honesty", "UCI 938"), ("welfare", "Steging"), ("tables", "PhysioNet")],
)
def test_an_absent_table_is_named_with_its_source(name, source, tmp_path, capsys):
    main(["--data", str(tmp_path / "absent"), name])
    out = capsys.readouterr().out
    assert "No data folder" in out and "|" not in out
    assert sum(source in line for line in skipped(out)) == 1


def test_part_of_the_data_is_scored_and_marked_and_draws_no_plot(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(tables, "plot", plot := Mock())
    monkeypatch.delitem(peers.PEERS, peers.FOREST)  # the slow one
    (tmp_path / "tables").mkdir()
    pd.DataFrame({"legs": range(40), "class": ["a"] * 20 + ["b"] * 20}).to_csv(
        tmp_path / "tables/zoo.csv", index=False
    )
    main(["tables", "--data", str(tmp_path)])
    out = capsys.readouterr().out
    assert "only 1 of the 12 tables" in out and "| abml |" in out and "| RIPPER |" not in out
    assert "pip install wittgenstein" in out and "tables/crx.csv" in out and "tables/zoo.csv" not in out
    plot.assert_not_called()


def test_every_module_that_runs_is_listed_and_documented():
    page = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    modules = (ROOT / "benchmarks").glob("*.py")
    assert {path.stem for path in modules if "\ndef run(" in path.read_text(encoding="utf-8")} == set(NAMES)
    assert [name for name in NAMES if f"`{name}`" not in page] == []


def test_an_unknown_name_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["support"])
    assert "no benchmark support; choose from knowledge" in capsys.readouterr().err


def test_the_sources_say_what_is_absent(tmp_path, capsys):
    main(["--sources", "--data", str(tmp_path)])
    assert "pads/pads.csv (absent)" in capsys.readouterr().out


def test_the_sources_cover_the_public_data(shared):
    known = [*sources.FOR_BENCHMARKS, *sources.FOR_TESTS]
    assert [place for table in known for place in table.lacks(shared)] == []
