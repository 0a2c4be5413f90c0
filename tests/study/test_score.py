"""The loop's score and verdicts, and what an argument pays for leaning on the table."""

import numpy as np

from abml import Study
from abml.learn.learner import Learner
from benchmarks.discovery import study_of
from tests.learn.test_trust import NOISE, SIGNS, cohort


def opened(tmp_path, rows=100, seed=0, columns=SIGNS + NOISE):
    table, ill = cohort(rows, seed)
    return study_of(table[columns].assign(diagnosis=np.where(ill, "ill", "well")), tmp_path)


def first(study, query):
    return study.cases.query(f"{query} and diagnosis == 'ill'").index[0]


def test_empty_arguments_do_not_raise_the_score(tmp_path):
    study = opened(tmp_path)
    for name in NOISE[:12]:
        study.record({"argue": study.critical_cases(1)[0].case, "because": f"{name} >= 0", "exactly": True})
    changes = list(study.replay())
    assert {change.score.cases for change in changes} == {100}
    assert abs(round(changes[-1].score.accuracy - changes[0].score.accuracy, 6)) <= 0.01
    assert [change.verdict for change in changes] == ["", *["no clear change"] * 12]


def test_an_argument_does_not_help_its_own_case(tmp_path):
    study = opened(tmp_path)
    case = study.critical_cases(1)[0].case
    own = [f"{name} = {value:g}" for name, value in study.cases.loc[case, NOISE].items()]
    study.record({"argue": case, "because": own, "always": True})
    row = study.cohort.row_of(case)
    assert study.at(1).errors[row] == study.at(0).errors[row] > 0.5


def test_a_step_is_said_to_help_or_to_hurt(tmp_path):
    study = opened(tmp_path, 150)
    study.record({"derive": "signs", "as": f"sum({', '.join(SIGNS)})"})
    study.record({"argue": first(study, "noise0 == 0"), "because": "noise0 = 0", "always": True})
    study.record({"retract": 2})
    assert [change.verdict for change in study.replay()] == ["", "helped", "hurt", "helped"]
    assert study.change(3).score == study.change(1).score


def test_relabelling_the_mistakes_does_not_raise_the_score_by_decree(tmp_path):
    study = opened(tmp_path, columns=NOISE)
    for critical in study.critical_cases(15):
        study.record({"relabel": critical.case, "to": critical.taken_for})
    assert study.at().score.accuracy < study.at(0).score.accuracy + 0.05


def test_rules_built_from_hints_promise_no_more_than_they_keep(tmp_path):
    promised = []
    for seed in range(6):
        study = opened(tmp_path, seed=seed, columns=NOISE)
        step = {"argue": first(study, "noise0 == 0"), "because": ["noise0 = 0"], "exactly": True}
        while hints := [hint for hint in study.review(step).hints if hint.action == "add"]:
            step["because"].append(hints[0].reason)
        rule = study.review(step).rule
        assert not rule.wrong and not rule.decisive
        assert rule.arguments[0].hinted == rule.arguments[0].because[1:]
        promised.append(rule.quality - rule.base_rate)  # on noise, new cases are right at the base rate
    assert np.mean(promised) < 0.05


def test_a_counter_example_is_scored_without_the_reason_that_dodged_it(tmp_path):
    study = opened(tmp_path)
    step = {
        "argue": first(study, "sign0 == 1 and sign1 == 1"),
        "because": ["sign0 = 1", "sign1 = 1"],
        "always": True,
    }
    dodged = study.cases.query("sign0 == 1 and sign1 == 0 and diagnosis == 'well'").index[:3].tolist()
    rows = [study.cohort.row_of(case) for case in dodged]
    plain, honest = (
        study.preview({**step, "counter_examples": named}).errors[rows] for named in ([], dodged)
    )
    assert honest.mean() > plain.mean() + 0.1


def test_what_one_step_lends_to_the_next_changes_nothing(tmp_path):
    study = opened(tmp_path)
    for name in SIGNS[:2]:
        assert study.at().score
        study.record({"argue": first(study, f"{name} == 1"), "because": f"{name} = 1"})
    assert study.at().score == Study.open(study.path).at().score
    assert study.model.rules == Learner(study.state.task, study.header.settings).model().rules
