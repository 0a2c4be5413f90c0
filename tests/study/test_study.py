import json
import os

import numpy as np
import pandas as pd
import pytest
import yaml

from abml import AbmlError, AbmlWarning, Study, load_model, save_model
from abml.evaluate.folds import Folds
from abml.learn import learner
from abml.rules.syntax import parse_condition
from examples.tremor.simulate import simulate

HEADER = """\
format: 1  # a comment
data: patients.csv
id: id
target: diagnosis
holdout: [E100, E101, E102, E103, E104, E105]
components: {EMT: [ET, MT], PMT: [PT, MT]}
"""
SLOW = {
    "derive": "slow",
    "as": "any(bradykinesia_left > 0, bradykinesia_right > 0)",
    "replaces": ["bradykinesia_left", "bradykinesia_right"],
}
PATIENTS = simulate(3)


@pytest.fixture
def opened(tmp_path):
    def open_study(text=HEADER, patients=PATIENTS):
        patients.to_csv(tmp_path / "patients.csv")
        (tmp_path / "study.yaml").write_bytes(text.encode())
        return Study.open(tmp_path / "study.yaml")

    return open_study


def first(study, query):
    return study.cases.query(query).index[0]


def used(model, conclusion=None):
    return {c.attribute for r in model.rules for c in r.conditions if conclusion in (None, r.conclusion)}


def test_all_six_steps_take_effect_and_replay_to_the_same_model(opened, tmp_path):
    study = opened()
    assert "bradykinesia_left" in used(study.model)
    study.record(SLOW)
    case = first(study, "slow == 'false' and diagnosis == 'ET'")
    study.record({"argue": case, "for": "EMT", "because": ["slow"], "note": "None: “no”\tslowness.\nAt all."})
    study.record({"forbid": "slow", "for": "PMT"})
    other = first(study, "diagnosis == 'PT'")
    study.record({"relabel": other, "to": "MT"})
    skipped = study.critical_cases()[0].case
    study.record({"skip": skipped})
    assert "bradykinesia_left" not in used(study.model)
    assert "slow" in used(study.model, "EMT") - used(study.model, "PMT")
    assert study.cases.at[other, "diagnosis"] == "MT"
    assert {case, skipped}.isdisjoint(critical.case for critical in study.critical_cases())
    study.record({"retract": 3})
    assert "slow" in used(study.model, "PMT")

    again = Study.open(study.path)
    assert again.model == study.model
    assert again.steps[1].note == "None: “no”\tslowness.\nAt all."
    assert study.path.read_text(encoding="utf-8").startswith(HEADER)
    save_model(study.model, tmp_path / "model.json", patients=True)
    loaded = load_model(tmp_path / "model.json")
    assert loaded == study.model
    raw = PATIENTS[[attribute.name for attribute in loaded.inputs]]
    assert loaded.predict_proba(raw).equals(study.model.predict_proba(PATIENTS))
    assert other not in json.dumps(json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))).split(
        '"'
    )


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "history:",
        "history: []  # none yet\n",
        "history:\n- skip: E1\n",
        "history:\n\t- skip: E1\n",
        "history: [{skip: E1}]\n",
        "history:\r\n    - skip: E1   # why\r\n\r\n# the seed\r\nsettings: {seed: 1}\r\n",
        "history:\n  - skip: E1\n...\n",
    ],
)
def test_a_step_is_appended_to_any_layout(opened, ending):
    study = opened(HEADER + ending)
    before = study.steps
    for case in ("E2", "E3"):
        study.record({"skip": case, "note": "yes: 007"})
    assert [str(step) for step in Study.open(study.path).steps] == [*map(str, before), "skip E2", "skip E3"]
    text = study.path.read_text()
    assert all(line[line.index("#") :] in text for line in (HEADER + ending).splitlines() if "#" in line)
    assert "\t" in text or yaml.safe_load(text)["history"][-1] == {"skip": "E3", "note": "yes: 007"}


def test_an_edit_made_meanwhile_is_kept_and_a_refused_step_writes_nothing(opened, monkeypatch):
    study = opened(HEADER + "history:\n")
    study.path.write_text(edited := HEADER + "history:\n  - skip: E1  # by hand\n")
    with pytest.raises(AbmlError, match="no case `E999`"):
        study.record({"skip": "E999"})
    with monkeypatch.context() as patch, pytest.raises(AbmlError, match="nothing was changed"):
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        study.record({"skip": "E2"})
    assert study.path.read_text() == edited
    study.record({"skip": "E2"})
    assert study.path.read_text().startswith(edited + "  - skip: E2\n")


@pytest.mark.parametrize(
    ("history", "line", "message"),
    [
        (
            "- skip: E1\n- forbid: bradykinesa_left",
            9,
            "no attribute `bradykinesa_left`; did you mean `bradykinesia_left`",
        ),
        (
            "- argue: E1\n  for: {held}\n  because:\n  - sex\n  - sex != {sex}",
            12,
            "E1 has sex = {sex}, so this reason is false",
        ),
        ("- argue: E1\n  becuase: [sex]", 9, "did you mean `because`"),
        ("- argeu: E1", 8, "did you mean `argue`"),
        ("- skip: E100", 8, "sealed"),
        ('- derive: leak\n  as: diagnosis = "ET"', 9, "diagnosis is the target"),
        ("- derive: age\n  as: age + 1", 8, "taken"),
        ("- relabel: E1\n  to: XT", 9, "no class `XT`"),
        ("- retract: 1", 8, "no earlier step 1"),
        ("- derive: old\n  as: age > 70\n- forbid: old\n- retract: 1", 11, "retract step 2 first"),
        ("- skip: E1\n  note: a\n  note: b", 10, "repeated from line 9"),
        ("- argue: E1\n  because: [sex\n- skip: E2", 9, "close the bracket"),
    ],
)
def test_a_mistake_names_its_line_cause_and_fix(opened, history, line, message):
    facts = {
        "sex": PATIENTS.at["E1", "sex"],
        "held": "EMT" if PATIENTS.at["E1", "diagnosis"] == "ET" else "PMT",
    }
    with pytest.raises(AbmlError, match=f"study.yaml, line {line}: .*{message.format(**facts)}"):
        opened(f"{HEADER}history:\n{history.format(**facts)}\n")


def test_sealed_cases_reach_nothing(opened):
    def all_it_shows(study):
        review = study.review(
            {"argue": first(study, "diagnosis == 'ET' and age > 60"), "because": "age is high"}
        )
        return (
            study.model,
            study.critical_cases(),
            review.counter_examples,
            review.hints,
            study.cases.to_csv(),
        )

    changed = PATIENTS.copy()
    changed.loc["E100":"E105", ["age", "gait", "bradykinesia_left", "diagnosis"]] = [7, "strange", 9, "PT"]
    assert all_it_shows(opened()) == all_it_shows(opened(patients=changed))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop("E7"), "it had 108 cases to learn from, and now there are 107"),
        (lambda table: table.rename({"E7": "E777"}), "other cases"),
        (
            lambda table: table.assign(age=table.age + (table.index == table.age.idxmin())),
            "values differ in age",
        ),
        (
            lambda table: table.assign(diagnosis=table.diagnosis.iloc[::-1].array),
            "values differ in diagnosis",
        ),
        (lambda table: table.assign(extra=[1, 2] * 57), "gained the column extra"),
        (lambda table: table.drop(columns="sex"), "lost the column sex"),
    ],
)
def test_a_changed_table_is_reported_but_a_sorted_one_is_the_same(opened, change, message):
    study = opened()
    study.record(SLOW)
    text = study.path.read_text()
    assert opened(text, PATIENTS.sort_values("age").iloc[:, ::-1]).model.rules == study.model.rules
    with pytest.raises(AbmlError, match=f"patients.csv has changed.*{message}"):
        opened(text, change(PATIENTS))


def test_a_case_that_is_wrongly_given_a_component_is_asked_about_that(opened):
    criticals, parts = opened().critical_cases(), {"ET": {"EMT"}, "PT": {"PMT"}, "MT": {"EMT", "PMT"}}
    assert {bool(critical.against) for critical in criticals} == {True, False}
    for critical in criticals:
        has, given = parts[critical.label], parts[critical.taken_for]
        assert (critical.case, set(critical.explain), set(critical.against)) == (
            critical.problem,
            has,
            given - has,
        )
        assert set(critical.questions) == (has ^ given if critical.against else has)


def test_the_critical_cases_of_the_thesis_follow_its_blame_rule(opened):
    study = opened(HEADER + "settings: {method: thesis}\n")
    criticals, cases, typed = study.critical_cases(), study.cases, study.state.task.cases
    assert [c.problem_error for c in criticals] == sorted((c.problem_error for c in criticals), reverse=True)
    assert any(c.blamed for c in criticals) and any(c.problem_label == "MT" for c in criticals)
    for critical in criticals:
        if critical.problem_label == "MT":
            assert (critical.case, set(critical.explain)) == (critical.problem, {"EMT", "PMT"})
        elif critical.blamed:
            wrong_side = {"ET": "PMT", "PT": "EMT"}[critical.problem_label]
            firing = [r for r in study.model.rules if r.covers(typed)[cases.index.get_loc(critical.problem)]]
            assert critical.blamed.weight == max(r.weight for r in firing if r.conclusion == wrong_side)
            assert critical.explain == (wrong_side,)
            assert (
                critical.case
                in cases.index[critical.blamed.covers(typed) & (cases.diagnosis != critical.problem_label)]
            )


def test_a_review_orders_counter_examples_and_gives_hints(opened):
    rows = [("A", "ill", "yes", "no", 1), ("far", "well", "yes", "yes", 9), ("near", "well", "yes", "yes", 2)]
    rows += [(f"W{n}", "well", "no", "no", n) for n in range(8)] + [
        (f"I{n}", "ill", "yes", "no", n) for n in range(8)
    ]
    patients = pd.DataFrame(rows, columns=["id", "diagnosis", "stiff", "shaky", "age"]).set_index("id")
    study = opened(text := "data: patients.csv\nid: id\ntarget: diagnosis\n", patients)
    review = study.review({"argue": "A", "because": ["stiff", "age < 50"], "exactly": True})
    assert review.counter_examples == ["near", "far"]
    best, idle = review.hints[0], review.hints[-1]
    assert (best.reason, set(best.excludes), best.loses) == ("shaky = no", {"near", "far"}, 0)
    assert (idle.action, parse_condition(idle.reason, study.state.attributes).value) == ("drop", 50)
    assert study.path.read_text() == text


def test_threads_change_nothing(opened, monkeypatch):
    alone = opened().at().held_out
    monkeypatch.setattr(learner, "WORDS_FOR_THREADS", 0)
    assert (opened().at().held_out == alone).all()


def test_folds_keep_groups_whole_and_argued_cases_in_training():
    labels, groups = np.arange(90) // 3 % 2, (np.arange(90) // 3).astype(str).astype(object)
    tests = np.array(Folds.deal(labels, groups, 5, 4, seed=0, kept=np.arange(90) == 4).tests)
    assert tests.sum(axis=0).tolist() == [4] * 3 + [0] * 3 + [4] * 84
    assert (tests[:, ::3] == tests[:, 1::3]).all()
    assert all(0.3 < labels[test].mean() < 0.7 for test in tests)


def test_changed_grades_among_numbers_are_reported_but_a_changed_kind_is_not(opened):
    graded = PATIENTS.assign(grade=["1", "2", "3", "1", "2a", "2b"] * 19)
    study = opened(patients=graded)
    study.record({"skip": "E1"})
    text = study.path.read_text()
    with pytest.raises(AbmlError, match="values differ in grade"):
        opened(text, graded.replace({"grade": {"2a": "2b", "2b": "2a"}}))
    with pytest.warns(AbmlWarning, match="not a number"):
        assert opened(text + "attributes: {grade: number}\n", graded).cases.grade.max() == 3
