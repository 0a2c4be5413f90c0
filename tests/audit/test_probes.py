import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from abml.audit import audit, circuit
from benchmarks.discovery import EXCEPTIONS, hunt

GRID = pd.DataFrame(itertools.product("pq", "pq", "pqr", range(4), range(3)), columns=list("abcxy"))
TESTS = [
    "a = p",
    "a = q",
    "b = p",
    "b = q",
    "c = r",
    "c != p",
    "x > 1",
    "x <= 2",
    "x <= 0",
    "y >= 1",
    "s > 3",
]


def frame(probes):
    return pd.DataFrame([probe.findings for probe in probes])


def caught(model, patients):
    """The faults that change some answer: a rule left out, or one of its conditions."""
    answers, found = model.predict(patients), set()
    for position, rule in enumerate(model.rules):
        for dropped in (None, *rule.conditions):
            faulty = [replace(rule, conditions=tuple(c for c in rule.conditions if c != dropped))] * bool(
                dropped
            )
            rules = (*model.rules[:position], *faulty, *model.rules[position + 1 :])
            if (replace(model, rules=rules).predict(patients) != answers).any():
                found.add((position, dropped))
    return found


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_probes_catch_every_fault_that_any_possible_patient_would(rule_base, monkeypatch, seed, listed):
    if not listed:
        monkeypatch.setattr(circuit, "MOST_LISTED", 1)
    random = np.random.RandomState(seed)
    rules = {
        f"IF {' AND '.join(random.choice(TESTS, random.randint(1, 4), replace=False))} THEN {conclusion}": weight
        for conclusion, weight in zip(
            ["yes", "yes", "yes", "no", "no"], random.uniform(0.3, 3, 5), strict=True
        )
    }
    table = GRID.sample(60, random_state=seed).assign(diagnosis=["yes", "no"] * 30)
    base = rule_base(table, rules, {"s": "x + y"}, ["a = p, c = r", "y > x"])
    possible = "not (a == 'p' and c == 'r') and y <= x"
    result = audit(base)
    probes = frame(result.probes).astype({"x": int, "y": int})
    reachable = caught(base.model, GRID.query(possible))
    assert caught(base.model, probes) == reachable
    assert {test[:2] for probe in result.probes for test in probe.tests if not test.jointly} == reachable
    every = {(p, dropped) for p, rule in enumerate(base.model.rules) for dropped in (None, *rule.conditions)}
    assert {untested.target[:2] for untested in result.untested + result.masked} == every - reachable
    assert probes.eval(possible).all()
    assert [probe.answer for probe in result.probes] == base.model.predict(probes).tolist()
    for probe, total in zip(result.probes, probes.x + probes.y, strict=True):
        assert probe.derived in ({}, {"s": str(total)})


def test_the_least_like_any_real_case_comes_first(rule_base):
    table = GRID.query("a == b and x < 3").assign(diagnosis="no")
    rules = {"IF a = p AND b = q THEN yes": 3, "IF c = r AND x > 1 THEN yes": 3}
    probes = audit(rule_base(table, rules)).probes
    nearest = [
        (
            (table[list("abc")] != p[list("abc")]).sum(axis=1)
            + abs(table.x - int(p.x)) / 2
            + abs(table.y - int(p.y)) / 2
        ).min()
        for _, p in frame(probes).iterrows()
    ]
    assert [probe.distance * 5 for probe in probes] == pytest.approx(sorted(nearest, reverse=True))
    assert nearest[0] == 1 and nearest[-1] == 0


def test_an_untestable_condition_is_named_with_the_cause(rule_base):
    rules = {"IF x > 2 AND x > 0 THEN yes": 3, "IF a = p AND b = p THEN yes": 3}
    result = audit(rule_base(GRID.assign(diagnosis="no"), rules, impossible=["a = p and b = p"]))
    assert list(map(str, result.untested)) == [
        "In R1, x > 0: it is the only one to fail for no possible patient.",
        "All of R2: it fires for no possible patient.",
    ]


def test_rules_that_back_each_other_up_are_tested_together(rule_base):
    rules = {"IF a = p THEN yes": 3, "IF a != q THEN yes": 3, "IF a = q THEN no": 9, "IF b = p THEN yes": 0.1}
    result = audit(rule_base(GRID.assign(diagnosis="no"), rules))
    assert {(probe.findings["a"], probe.answer) for probe in result.probes} == {("p", "yes"), ("q", "no")}
    assert {masked.target.rule for masked in result.masked} == {0, 1, 2}
    assert {untested.target.rule for untested in result.untested} == {3}


def test_a_formula_of_many_signs_is_tested_on_both_sides(rule_base):
    signs = pd.DataFrame(np.random.RandomState(0).binomial(1, 0.05, (80, 40))).add_prefix("s")
    base = rule_base(
        signs.assign(diagnosis="no"), {"IF some = false THEN yes": 3}, {"some": f"any({', '.join(signs)})"}
    )
    result = audit(base)
    assert not result.untested
    assert len(caught(base.model, frame(result.probes))) == 2


def test_a_model_without_rules_has_nothing_to_probe(rule_base):
    result = audit(rule_base(GRID.assign(diagnosis="no"), {}))
    assert (result.probes, result.untested) == ([], [])


@pytest.mark.parametrize("exception", EXCEPTIONS.values(), ids=EXCEPTIONS)
def test_a_scripted_expert_finds_an_exception_that_no_case_shows(exception, tmp_path):
    result = hunt(exception, signs=12, seed=100, folder=tmp_path)
    assert result.found and result.judged <= 10
    assert result.before < 0.1 and result.after == 1
    assert result.others_after >= result.others_before


def test_judging_comes_to_an_end(clinic):
    study = clinic()
    while probes := audit(study).probes:
        study.record(probes[0].right())
        assert len(study.steps) < 15
    assert len(study.steps) > 4 and not audit(study).untested


def test_what_is_judged_impossible_is_not_offered_again(clinic):
    study = clinic()

    def drugged():
        return [p for p in audit(study).probes if p.findings["slow"] == p.findings["drug"] == "yes"]

    first = drugged()[0]
    study.record(first.impossible())
    assert first.findings not in [probe.findings for probe in audit(study).probes]
    study.record({**first.impossible(["slow", "drug"])})
    assert not drugged()
