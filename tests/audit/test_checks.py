import itertools

import pandas as pd
import pytest

from abml.audit import audit

TABLE = pd.DataFrame(itertools.product("pq", "pq", range(10)), columns=list("abx"))
TABLE["diagnosis"] = (TABLE.a == "p").map({True: "yes", False: "no"})


def flaws(source, check):
    return [flaw for flaw in audit(source).flaws if flaw.check == check]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"IF a = p THEN yes": 3, "IF a = p AND b = p THEN yes": 1}, [(1, 0)]),
        ({"IF x > 6 THEN yes": 1.5, "IF x > 2 THEN yes": 3}, [(0, 1)]),
        ({"IF high = true THEN yes": 1.5, "IF x > 2 THEN yes": 3}, [(0, 1)]),
        ({"IF a = p THEN yes": 2, "IF a != q THEN yes": 3}, [(0, 1)]),
        (
            {"IF a = p THEN yes": 0.6, "IF a = p AND b = p THEN yes": 0.6},
            [],
        ),  # it takes both to change the answer
        ({"IF a = p THEN yes": 3, "IF b = p THEN yes": 3}, []),
    ],
)
def test_redundant_rules(rule_base, rules, expected):
    found = flaws(rule_base(TABLE, rules, {"high": "x > 7"}), "redundant")
    assert [flaw.rules for flaw in found] == expected
    assert all(flaw.message.startswith("Whenever") for flaw in found)


def test_opposite_rules_are_named_only_if_they_can_fire_together(rule_base):
    table = TABLE.query("not (a == 'p' and x < 2)").reset_index(drop=True)
    rules = {"IF a = p THEN yes": 3, "IF a = q THEN no": 1, "IF x < 2 THEN no": 1, "IF x > 8 THEN no": 1}
    found = flaws(rule_base(table, rules), "conflict")
    assert [(flaw.rules, len(flaw.cases)) for flaw in found] == [((0, 3), 2), ((0, 2), 0)]
    found = flaws(rule_base(table, rules, impossible=["a = p, x < 3"]), "conflict")
    assert [flaw.rules for flaw in found] == [(0, 3)]


def test_components_that_occur_together_are_no_conflict(clinic):
    assert not flaws(clinic(), "conflict")


def test_uncovered_cases_are_split_by_whether_the_default_is_right(rule_base):
    wrong, right = flaws(rule_base(TABLE, {"IF a = p AND x > 0 THEN yes": 3}), "uncovered")
    assert wrong.cases == ("0", "10") and "wrong for 2 cases" in wrong.message
    assert len(right.cases) == 20


def test_a_condition_that_keeps_out_two_cases_is_thin_and_one_that_keeps_out_three_is_not(rule_base):
    for last, expected in ((1, [("0", "1")]), (2, [])):
        table = TABLE.assign(diagnosis=TABLE.diagnosis.mask(TABLE.index <= last, "no"))
        found = flaws(rule_base(table, {f"IF a = p AND x > {last} THEN yes": 3}), "thin")
        assert [flaw.cases for flaw in found] == expected


def test_one_counter_example_does_not_contradict_an_argument(clinic):
    study = clinic()
    assert not flaws(study, "contradicted")
    study.record({"relabel": "P32", "to": "ET"})
    assert [flaw.cases for flaw in flaws(study, "counter-examples")] == [("P32",)]
    assert not flaws(study, "contradicted")


def test_a_real_case_contradicts_what_is_called_impossible(clinic):
    (flaw,) = flaws(clinic("impossible:\n- [drug = yes, age > 76]\n"), "contradicted")
    assert flaw.cases == ("P30",)
    assert "P30" not in flaw.sentence(naming_cases=False)
