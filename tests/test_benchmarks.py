"""The benchmarks run what they can without the public data or the peers, and name what they skip."""

import sys
from unittest.mock import Mock

import pandas as pd
import pytest

from benchmarks import additive, other_tables, peers, sources, tables
from benchmarks.__main__ import NAMES, main
from benchmarks.scoring import Problem
from benchmarks.support import ROOT


@pytest.fixture(autouse=True)
def no_peers(monkeypatch):
    for module in (
        "Orange",
        "wittgenstein",
        "mlrl.seco",
        "interpret.glassbox",
        "imodels",
        "fasterrisk.fasterrisk",
    ):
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


def test_only_tables_of_two_classes_are_compared_as_such(capsys):
    table = pd.DataFrame({"legs": range(60)})
    problems = [Problem(table, table["legs"].to_numpy() // size) for size in (30, 20)]
    other_tables.two_classes(problems, peers.usable(*peers.TWO_CLASS_PEERS))
    out = capsys.readouterr().out
    assert "only 1 of the 13 tables" in out and "| abml |" in out and len(skipped(out)) == 2


def test_indicators_come_from_the_training_cases_and_none_repeats_another():
    train = pd.DataFrame({"age": [1, 2, 2, 3, None], "sex": list("fmfmf"), "same": 7})
    test = pd.DataFrame({"age": [1.5, None], "sex": ["x", "f"], "same": 8})
    known, new = additive.indicators(train, test)
    # No age, age <= 1, age <= 2, and sex = f.
    assert known.T.tolist() == [[0, 0, 0, 0, 1], [1, 0, 0, 0, 0], [1, 1, 1, 0, 0], [1, 0, 1, 0, 1]]
    assert new.tolist() == [[0, 0, 1, 0], [1, 0, 0, 1]]


def test_every_module_that_runs_is_listed_and_documented():
    page = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    modules = (ROOT / "benchmarks").glob("*.py")
    assert {path.stem for path in modules if "\ndef run(" in path.read_text(encoding="utf-8")} == set(NAMES)
    assert [name for name in NAMES if f"`{name}`" not in page] == []


def test_an_unknown_name_is_refused(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["support"])
    assert "no benchmark support; choose from simulated_expert" in capsys.readouterr().err


def test_the_sources_say_what_is_absent(tmp_path, capsys):
    main(["--sources", "--data", str(tmp_path)])
    assert "pads/pads.csv (absent)" in capsys.readouterr().out


def test_the_sources_cover_the_public_data(shared):
    known = [*sources.FOR_BENCHMARKS, *sources.FOR_TESTS]
    assert [place for table in known for place in table.lacks(shared)] == []
