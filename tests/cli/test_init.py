import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml

from abml import Study
from abml.errors import AbmlError

ROOT = Path(__file__).parents[2]
PATIENTS = ROOT / "examples" / "tremor" / "patients.csv"


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{n:03}" for n in range(1, 83)],
            "age": random.integers(30, 90, 82),
            "grade": random.choice(["None", "mild", "severe"], 82),
            "seen": pd.date_range("2020-01-01", periods=82),
            "dx": ["ET"] * 48 + ["PT"] * 32 + ["MT"] * 2,
        }
    )


@pytest.fixture
def init(abml, tmp_path):
    def init(table, *options, name="study.yaml", target="dx"):
        if isinstance(table, pd.DataFrame):
            table.to_csv(tmp_path / "t.csv", index=False)
            table = tmp_path / "t.csv"
        result = abml("init", table, "--target", target, "--out", tmp_path / name, *options)
        result.path = tmp_path / name
        result.study = (
            yaml.load(result.path.read_text("utf-8"), yaml.BaseLoader) if result.code == 0 else None
        )
        return result

    return init


def test_a_stratified_quarter_is_sealed_and_a_tiny_class_stays_whole(init, frame):
    result = init(frame, "--id", "id", name="deep/study.yaml")
    assert result.study["data"] == "../t.csv"
    assert Counter(frame.set_index("id").dx[result.study["holdout"]]) == {"ET": 12, "PT": 8}
    assert result.study["attributes"] == {
        "age": {"kind": "number"},
        "grade": {"kind": "ordinal", "values": ["None", "mild", "severe"]},
        "seen": {"kind": "ignore"},
    }
    assert "None < mild < severe" in result.out and "seen: dates" in result.out
    assert "# kept out: dates" in result.path.read_text()
    assert len(Study.open(result.path).cases) == 62


def test_the_seed_decides_what_is_sealed_and_the_order_of_rows_does_not(init, frame):
    first = init(frame, "--id", "id").study
    assert init(frame[::-1], "--id", "id", name="b.yaml").study == first
    assert init(frame, "--id", "id", "--seed", 1, name="c.yaml").study["holdout"] != first["holdout"]
    assert init(frame, "--holdout", 0, name="d.yaml").study["holdout"] == []
    assert len(init(frame, "--holdout", "50%", name="e.yaml").study["holdout"]) == 40


def test_sealed_cases_reach_nothing_that_init_writes_or_says(init, frame):
    first = init(frame, "--id", "id")
    text = first.path.read_text()
    first.path.unlink()
    frame = frame.astype(str)
    frame.loc[frame.id.isin(first.study["holdout"]), ["age", "grade", "seen"]] = "secret"
    second = init(frame, "--id", "id")
    assert (second.out, second.err, second.path.read_text()) == (first.out, first.err, text)


def test_a_changed_table_is_reported_but_a_column_can_be_let_back_in(init, frame, tmp_path):
    path = init(frame, "--holdout", 0).path
    path.write_text(path.read_text().replace("id: {kind: ignore}", "id: {kind: number}"))
    assert "id" in Study.open(path).cases
    frame.assign(age=frame.age + 1).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(AbmlError, match="values differ in age"):
        Study.open(path)


@pytest.mark.parametrize(("column", "options"), [("family", ["--group", "family"]), ("patient_id", [])])
def test_groups_are_sealed_whole(init, frame, column, options):
    frame[column] = [f"P{n // 4}" for n in range(82)]
    study = init(frame, "--id", "id", *options).study
    sealed = frame.id.isin(study["holdout"])
    assert study["group"] == column and sealed.sum() == 20
    assert not set(frame[column][sealed]) & set(frame[column][~sealed])


def test_leaks_duplicates_strays_and_missing_diagnoses_are_pointed_out(init, frame):
    frame = frame.astype(str).assign(drug=frame.dx.map({"ET": "a", "PT": "b", "MT": "c"}))
    frame.loc[1, ["age", "grade"]] = frame.loc[0, ["age", "grade"]]
    frame.loc[5, "age"], frame.loc[[7, 8], "dx"] = "old", "?"
    result = init(frame, "--id", "id", "--holdout", 0, "--json")
    remarks = " ".join(json.loads(result.out)["remarks"])
    assert "`drug` alone predicts dx" in remarks and "001 = 002" in remarks
    assert (
        "row 7, column `age`: `old` is not a number" in result.err
        and "2 such rows are left out" in result.err
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--id", "grade"], "make `grade` the `group`"),
        (["--target", "dz"], "no column `dz`"),
        (["--target", "id"], "82 different values"),
        (["--holdout", "25"], "0 to 0.9"),
        (["--holdout", "nan"], "0 to 0.9"),
        (["--component", "E"], "NAME=A,B"),
        (["--component", "E=ET,XT"], "no class `XT`"),
    ],
)
def test_a_mistake_writes_nothing(init, frame, options, message):
    result = init(frame, *options)
    assert result.code == 2 and message in result.err
    assert not result.path.exists()


@pytest.mark.parametrize("name", ["study.yaml", "t.csv"])
def test_neither_a_study_nor_the_table_is_overwritten(init, frame, tmp_path, name):
    init(frame)
    before = (tmp_path / name).read_bytes()
    assert init(tmp_path / "t.csv", "--seed", 5, name=name).code == 2
    assert (tmp_path / name).read_bytes() == before


def test_awkward_names_and_values_read_back_from_the_study(init):
    texts = [
        "a: b",
        "#x",
        "[y]",
        "`z`",
        "“q”",
        "- it",
        "yes",
        "1e3",
        "~",
        "*a",
        "it's",
        "\x1b[2J",
        "a,b",
        "é👨",
        "%",
    ]
    frame = pd.DataFrame({text: [text, "other"] * 15 for text in texts})
    frame = frame.assign(id=[*texts, *range(15)], dx=["~", "a: b"] * 15)
    result = init(frame, "--id", "id", "--holdout", 0.5)
    cases = Study.open(result.path).cases
    assert len(cases) == 15 and "\x1b" not in result.out
    assert cases.to_dict() == frame.astype(str).set_index("id").loc[cases.index].to_dict()


def test_orange_arguments_become_history_and_none_is_lost(init, tmp_path):
    arguments = [
        "{legs},{size>=} ~{tail}",
        "~{legs}",
        "{size<=2}",
        "{size>9}",
        "not {legs}",
        "{legs=4},~{wings}",
    ]
    rows = [f"4\t1\t2\tcat\t{text}" for text in arguments]
    head = ["legs\ttail\tsize\tkind\tArguments", "d\td\tc\td\tstring", "\t\t\tclass\tmeta"]
    (tmp_path / "t.tab").write_text("\n".join([*head, *rows, *["2\t0\t1\tbird", "4\t0\t5\tcat"] * 10]))
    result = init(tmp_path / "t.tab", "--holdout", 0.7, target="kind")
    steps = result.study["history"]
    assert [(s["argue"], s["because"], s.get("despite")) for s in steps if "argue" in s] == [
        ("1", ["legs = 4"], ["tail = 1"]),
        ("1", ["size is high"], ["tail = 1"]),
        ("3", ["size <= 2"], None),
        ("6", ["legs = 4"], None),
    ]
    assert [(s["rule"], s["against"]) for s in steps if "rule" in s] == [
        (["tail = 1"], "cat"),
        (["legs = 4"], "cat"),
    ]
    notes = " ".join(step.get("note", "") for step in steps)
    for text in ("{size>9}", "not {legs}", "~{wings}"):
        assert text in notes and f"`{text}` is kept only as a note" in result.err
    assert min(map(int, result.study["holdout"])) > 6
    assert len(Study.open(result.path).steps) == 9


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.sav", "t.txt"])
def test_the_example_gives_the_same_rules_from_its_table_saved_another_way(tmp_path, name):
    frame, path = pd.read_csv(PATIENTS).sample(frac=1, random_state=0), tmp_path / name
    {
        "t.xlsx": lambda: frame.to_excel(path, index=False),
        "t.parquet": lambda: frame.to_parquet(path, index=False),
        "t.sav": lambda: pyreadstat.write_sav(frame, str(path)),
        "t.txt": lambda: frame.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16", na_rep="?"),
    }[name]()
    original = ROOT / "knowledge" / "tremor.yaml"
    text = original.read_text("utf-8").replace("../examples/tremor/patients.csv", name)
    (tmp_path / "study.yaml").write_text(text, "utf-8")
    assert Study.open(tmp_path / "study.yaml").model.rules == Study.open(original).model.rules


@pytest.mark.parametrize(
    ("name", "target", "numbers", "kept_out", "classes"),
    [
        ("kidney_disease.csv", "classification", 14, {"id"}, 2),
        ("chronic_kidney_disease_full.arff", "class", 11, set(), 2),
        ("hcvdat0.csv", "Category", 11, {"column_1"}, 5),
        ("risk_factors_cervical_cancer.csv", "Biopsy", 33, {"STDs:AIDS", "STDs:cervical condylomatosis"}, 2),
        ("Thyroid_Diff_semicolon.csv", "Recurred", 1, set(), 2),
        ("parkinsons.data", "status", 22, {"name"}, 2),
        ("breast-cancer.tab", "recurrence", 0, set(), 2),
        ("zoo_argued.tab", "type", 0, {"name", "Arguments"}, 7),
        ("adult_sample_argued.tab", "y", 6, {"Arguments"}, 2),
    ],
)
def test_files_as_found_give_rules_without_ids(init, shared, name, target, numbers, kept_out, classes):
    result = init(shared / "as-found" / name, "--holdout", 0, target=target)
    kinds = {name: entry["kind"] for name, entry in result.study["attributes"].items()}
    assert Counter(kinds.values())["number"] == numbers
    assert {name for name, kind in kinds.items() if kind == "ignore"} == kept_out
    model = Study.open(result.path).model
    assert model.rules and len(model.classes) == classes and not kept_out & set(model.attributes)
