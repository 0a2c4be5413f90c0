import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest

from abml import AbmlError, save_model
from abml.data.attributes import Attribute
from abml.data.formulas import Derivation
from abml.rules.arithmetic import workings
from abml.rules.combine import Combiner, Outcomes
from abml.rules.explanation import explain
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.rules.syntax import parse_condition

PLAIN = Outcomes(("A", "B", "C"))
PAIR = Outcomes(("A", "B", "C"), {"X": ("A", "C"), "Y": ("B", "C")})
WITH_NEITHER = Outcomes(("A", "B", "C"), {"X": ("A",), "Y": ("B",)})


def model_of(rules, outcomes=PLAIN, intercepts=(0.0, -1.0, -2.0), method="pilar", **keys):
    attributes = {name: Attribute(name, "number") for name in ("age", "duration")}
    attributes |= {name: Attribute(name, "category", ("no", "yes")) for name in ("rest", "slow")}
    onset = Derivation.parse(Attribute("onset"), "age - duration", attributes)
    attributes["onset"] = onset.attribute
    made = [
        Rule(tuple(parse_condition(text, attributes) for text in texts.split(" and ")), conclusion, **figures)
        for texts, conclusion, figures in rules
    ]
    combiner = Combiner(outcomes, intercepts[: len(outcomes.conclusions)], method)
    return Model(tuple(made), combiner, attributes, (onset,), **keys)


def case(**findings):
    return pd.DataFrame([{"id": "P1", **dict.fromkeys(["age", "duration", "rest", "slow"]), **findings}])


def turns(model, least=0.0, **findings):
    found = explain(model, case(**findings), "P1", min_confidence=least).as_json()["could_change"]
    return [(" and ".join(turn["if"]), turn["prediction"]) for turn in found]


@pytest.mark.parametrize("outcomes", [PLAIN, PAIR, WITH_NEITHER])
@pytest.mark.parametrize("method", ["pilar", "best-rule"])
def test_every_printed_sum_is_true_and_ends_at_the_models_probabilities(outcomes, method):
    first, second = outcomes.conclusions[:2]
    rules = [
        ("rest = yes", first, {"weight": 0.4, "quality": 0.96, "decisive": True}),
        ("slow = yes", second, {"weight": 2.25, "quality": 0.8}),
        ("age > 60", second, {"weight": 0.7, "quality": 0.97, "decisive": True}),
    ]
    model, sums = model_of(rules, outcomes, method=method, costs={"B": {"A": 4}}), 0
    for fired in map(np.array, itertools.product([False, True], repeat=3)):
        printed = {}
        for line in (line for working in workings(model, fired) for line in working.lines if " = " in line):
            name, *sides = re.sub(r" \((start|R\d+|if \w+)\)", "", line).split(" = ")
            values = [eval(side, {"exp": math.exp}) for side in sides]
            assert values[0] == pytest.approx(values[-1], abs=0.004), line
            printed[name], sums = values[-1], sums + len(sides) - 1
        expected = model.probabilities(fired[:, None])[0]
        assert [printed[f"P({name})"] for name in "ABC"] == pytest.approx(expected, abs=0.00051)
    assert sums >= 24


def test_a_threshold_is_traced_through_a_formula():
    model = model_of([("onset > 60", "B", {"weight": 3.0})])
    assert turns(model, age=72.5) == [("duration < 12.5", "B")]
    assert turns(model, duration=4) == [("age > 64", "B")]
    assert turns(model) == [("onset > 60", "B")]
    assert turns(model, age=70, duration=20) == []


def test_a_narrow_range_and_a_single_value_are_found():
    model = model_of(
        [("onset > 60 and onset <= 61", "B", {"weight": 3.0}), ("age = 33", "C", {"weight": 5.0})]
    )
    assert turns(model, duration=4) == [("age = 33", "C"), ("age > 64 and age <= 65", "B")]


def test_findings_that_matter_only_together_or_not_at_all():
    model = model_of([("rest = yes and slow = yes", "B", {"weight": 3.0}), ("age > 1", "C", {"weight": 0.1})])
    assert turns(model) == [("rest = yes and slow = yes", "B")]
    assert turns(model, rest="yes") == [("slow = yes", "B")]
    assert turns(model, rest="no") == []


def test_a_finding_may_settle_an_undecided_case():
    model = model_of([("rest = yes", "A", {"weight": 3.0})])
    assert explain(model, case(), "P1", min_confidence=0.9).answer == "undecided"
    assert turns(model, 0.9) == [("rest = yes", "A")]


def test_an_exception_overrules_the_arithmetic():
    model = model_of([("slow = yes", "X", {"weight": 9.0}), ("rest = yes", "B", {"exception": True})], PAIR)
    found = explain(model, case(rest="yes", slow="yes"), "P1").as_json()
    assert found["prediction"] == "B" and found["arithmetic"][-1]["lines"] == ["P(B) = 1.000 (R2)"]
    assert turns(model, slow="yes") == [("rest = yes", "B")]


def test_an_id_must_name_one_case():
    model = model_of([("rest = yes", "A", {"weight": 3.0})])
    with pytest.raises(AbmlError, match="did you mean `P1`"):
        explain(model, case(), "P11")
    with pytest.raises(AbmlError, match="repeated .row 1, row 2"):
        explain(model, pd.concat([case(), case()]), "P1")


def test_costs_and_min_confidence_on_the_command_line(abml, tmp_path):
    files = tmp_path / "model.json", tmp_path / "new.csv"
    rules = [("rest = yes", "A", {"weight": 4.0}), ("slow = yes", "C", {"weight": 1.0})]
    save_model(model_of(rules, costs={"B": {"A": 10}}), files[0])
    files[1].write_text("id,rest,slow\n007,yes,no\n8,,no\n")

    def answers(*options):
        return [line.split(",")[1] for line in abml("predict", *files, *options).out.splitlines()[1:]]

    assert answers() == ["A", "B"]
    assert answers("--min-confidence", 0.5) == ["A", "undecided"]
    assert abml("predict", *files, "--min-confidence", "nan").code == 2
    text = abml("explain", *files, "--case", 8).out
    assert "Case 8: B" in text and "A is likelier" in text and "If rest = yes, the answer would be A" in text
    assert "0.00 (start) + 4.00 (R1) = 4.00" in abml("explain", *files, "--case", "007").out
