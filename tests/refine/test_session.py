"""The loop as a notebook or a page would drive it."""

import subprocess
import sys
from dataclasses import dataclass, replace

import pytest

import abml.study.steps as kinds
from abml import Study
from abml.refine.objections import remedies
from abml.refine.session import Session
from abml.study.evaluation import evaluate
from abml.study.file.keys import key
from abml.study.state import Step
from tests.evaluate.made_up import argument, patients, study_of


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, patients(), 40, title="<i>Simulated</i>")


def test_a_sitting_needs_no_terminal(study, capsys):
    session, step = Session(study, by="a page"), argument(patients())
    assert session.turn.case == study.critical_cases()[0].case
    session.argue(step["argue"])
    session.give(", ".join(step["because"]))
    assert session.review().rule.right and study.steps == ()
    session.accept("As the book says.")
    assert [(s.case, s.by, s.note) for s in Study.open(study.path).steps] == [
        (step["argue"], "a page", "As the book says.")
    ]
    rule = next(rule for rule in study.model.rules if rule.arguments)
    remedies(session, rule)["undo step 1, the argument behind it"]()
    assert session.turn.case == step["argue"] and study.model == study.at(0).model
    assert capsys.readouterr() == ("", "")


def test_the_loop_loads_nothing_that_draws_or_reads_keys():
    script = "import sys, abml.refine.objections, abml.refine.probing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {"rich", "prompt_toolkit", "abml.views", "abml.terminal"}.isdisjoint(loaded.split())


def test_results_show_in_a_notebook_and_users_text_stays_text(study):
    review = study.review(argument(patients()))
    for result, said in (
        (study, "&lt;i&gt;Simulated&lt;/i&gt;"),
        (study.model, f"THEN {study.model.rules[0].conclusion}"),
        (review, f"{review.rule.right} right"),
        (evaluate(study, baselines=False), "<th scope"),
    ):
        page = result._repr_html_()
        assert said in page and "<i>" not in page and "<html" not in page


def test_a_new_kind_of_step_is_one_class_and_is_private_by_default(study, monkeypatch):
    @dataclass(frozen=True)
    class Shelve(Step):
        kind = "shelve"
        cases: tuple[str, ...] = key("shelve")

        def apply(self, state):
            return replace(state, skipped=state.skipped | set(map(state.cohort.row_of, self.cases)))

    monkeypatch.setattr(kinds, "_kinds", kinds._kinds.__wrapped__)
    worst = study.critical_cases()[0].case
    study.record({"shelve": worst})
    again = Study.open(study.path)
    assert again.critical_cases()[0].case != worst and again.steps[0].public == "shelve"
