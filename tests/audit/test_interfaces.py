import io
import json
import re
from pathlib import Path

import pytest

from abml import Study
from abml.study.starting.example import copy_example


@pytest.fixture
def refine(abml, monkeypatch):
    def run(study, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))
        result = abml("refine", study.path, "--by", "a script")
        assert result.code == 0 and "abml failed" not in result.out
        return " ".join(result.out.split()), Study.open(study.path)

    return run


def first_probe(abml, study):
    return json.loads(abml("audit", study.path, "--json").out)["probes"][0]


def test_the_audit_command_lists_what_its_json_holds(clinic, abml):
    study = clinic()
    probe, text = first_probe(abml, study), abml("audit", study.path).out
    assert f"1. The rules answer {probe['answer']}" in text
    assert probe["findings"]["slow"] == probe["findings"]["drug"] == "yes"


def test_each_verdict_is_recorded(clinic, refine):
    _, study = refine(
        clinic(), "probes", "wrong", "ET", "slow, drug # drug-induced", "r", "impossible", "", "stop"
    )
    assert [(step.verdict, step.by) for step in study.steps[4:]] == [
        (v, "a script") for v in ("wrong", "right", "impossible")
    ]
    assert (study.steps[4].because, study.steps[4].note) == (("slow = yes", "drug = yes"), "drug-induced")
    assert str(study.model.rules[-1]) == "IF slow = yes AND drug = yes THEN ET"


def test_real_counter_examples_are_shown_before_an_exception_is_saved(clinic, refine):
    lines = ["probes", "wrong, ET because slow = no", "wrong ET because slow", "cancel"]
    out, study = refine(clinic(), *lines, "wrong, ET because slow", "add", "drug", "rules")
    assert "this reason is false of it" in out and "wrong answer for 30 real cases" in out
    assert [step.because for step in study.steps[4:]] == [("slow = yes", "drug = yes")]


def test_the_other_commands_work_beside_an_exception(clinic, refine):
    _, study = refine(clinic(), "probes", "wrong ET because slow, drug", "stop")
    lines = [
        "rules",
        "why P1",
        "history",
        "argue P31",
        "slow",
        "accept",
    ]
    out, study = refine(study, *lines)
    assert "exception" in out and len(study.steps) == 6
    _, study = refine(study, f"object R{len(study.model.rules)}", "1")
    assert not study.model.exceptions


def test_a_probe_that_now_fails_is_asked_about_first(clinic, refine):
    judged = "- {probe: {slow: yes, spiral: yes, drug: no}, verdict: right, is: MT}\n- retract: 4\n"
    out, study = refine(clinic(steps=judged), "probes", "wrong MT because slow, spiral", "stop")
    assert "Step 5 judged this one to be MT" in out
    assert [retest.passed for retest in study.at().retests] == [True, True]


def test_the_report_has_both_sections_and_the_exception(clinic, abml, tmp_path):
    study = clinic("holdout: [P1, P2, P33, P50]\nimpossible: ['drug = yes, age > 76']\n", "- retract: 1\n")
    study.record(
        {"probe": {"slow": "yes", "drug": "yes"}, "verdict": "wrong", "is": "ET", "because": "slow, drug"}
    )
    assert abml("report", study.path, "--out", tmp_path / "r.md").code == 0
    text = (tmp_path / "r.md").read_text(encoding="utf-8")
    for part in (
        "Audit of the rules",
        "Regularities in the data",
        "answer as judged: 1 of 1",
        "the answer is ET",
    ):
        assert part in text
    assert "is called impossible" in text and "P30" not in text


def test_a_near_miss_is_worded_as_what_would_make_the_rule_fire(clinic, abml):
    assert "would fire if slow = yes" in abml("audit", clinic().path).out


def test_the_manual_s_python_runs_on_the_example(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "audit.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    copy_example(tmp_path / "abml-demo")
    first, second = {}, {}
    for snippet, names in zip(re.findall(r"```python\n(.*?)```", page, re.S), (first, second), strict=True):
        exec(snippet, names)
    assert first["step"]["verdict"] == "wrong" and second["probes"]
