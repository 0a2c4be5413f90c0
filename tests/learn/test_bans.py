"""Every model keeps to its trends and vetoes."""

import numpy as np
import pytest

from abml import ABCN2Classifier, AbmlError
from benchmarks.planted import planted
from benchmarks.truth import few_rules
from tests.evaluate.made_up import study_of
from tests.made import mixed_table

LEVELS = {
    "size": np.linspace(30, 70, 41),
    "score": [0.0, 1.0, 2.0, 3.0],
    "stage": ["I", "II", "III"],
    "flag": [False, True],
}


def as_it_rises(model, table, name, levels, conclusion):
    """The conclusion's probability: levels by cases."""
    place, beliefs = model.outcomes.conclusions.index(conclusion), []
    for level in levels:
        truth = model.truth(model.prepare(table.assign(**{name: level})))
        beliefs.append(model.combiner.beliefs(model.rules, truth)[:, place])
    return np.array(beliefs)


def directions(rule):
    """Of simple conditions on numbers and categories, read off their text."""
    return {(c.attribute, c.side or (c.operator, c.value)) for c in rule.conditions}


@pytest.mark.parametrize("seed", range(24))
def test_a_probability_moves_only_with_its_trends(seed):
    random, classes = np.random.default_rng(seed), 2 + seed % 2
    table, labels = mixed_table(seed, int(random.choice([60, 400])), classes)
    components = {"X": ["a", "b"], "Y": ["b", "c"]} if seed % 4 == 3 else None
    conclusions = list(components or "abc"[:classes])
    trends = [
        (name, str(random.choice(conclusions)), str(random.choice(["for", "against"])))
        for name in random.choice(list(LEVELS), 2, replace=False).tolist()
    ]
    steps = [{"trend": name, side: conclusion} for name, conclusion, side in trends]
    learner = ABCN2Classifier(
        method="thesis" if seed % 3 == 2 else "default", components=components, detail=3
    )
    model = learner.fit(table, labels, arguments=steps).model_
    for name, conclusion, side in trends:
        changes = np.diff(as_it_rises(model, table, name, LEVELS[name], conclusion), axis=0)
        assert (changes * (1 if side == "for" else -1) >= -1e-12).all()


def test_a_trend_leaves_the_direction_that_it_allows():
    table, labels = mixed_table(0, 400)
    for side, is_used in (("for", True), ("against", False)):
        rules = ABCN2Classifier().fit(table, labels, arguments=[{"trend": "size", side: "b"}]).rules_
        assert any("size" in rule.attributes for rule in rules) == is_used


@pytest.mark.parametrize(
    "formula", ["100 - size", "size / 2 + score", "size > 52 and flag", "abs(size - 55)"]
)
def test_a_trend_holds_through_derived_attributes(tmp_path, formula):
    table, labels = mixed_table(1, 300)
    study = study_of(tmp_path, table.assign(diagnosis=labels).rename(index="P{}".format).rename_axis("id"))
    study.record({"derive": "made", "as": formula, "replaces": ["size"]})
    assert np.diff(as_it_rises(study.model, table, "size", LEVELS["size"], "b"), axis=0).max() > 0.05
    study.record({"trend": "size", "against": "b"})
    assert np.diff(as_it_rises(study.model, table, "size", LEVELS["size"], "b"), axis=0).max() <= 1e-12


@pytest.mark.parametrize("method", ["default", "thesis"])
@pytest.mark.parametrize("seed", range(8))
def test_a_vetoed_rule_never_comes_back(method, seed):
    table, labels = few_rules(seed)[:2] if seed % 2 else mixed_table(seed, 200, 2 + seed % 4 // 2)
    vetoed, steps = [], []
    for _ in range(4):
        rules = ABCN2Classifier(method=method).fit(table, labels, arguments=steps).rules_
        for old in vetoed:
            assert not [r for r in rules if r.stance == old.stance and directions(old) <= directions(r)]
        if rules:
            vetoed.append(worst := max(rules, key=lambda rule: abs(rule.weight)))
            steps.append({"veto": worst.conditions, "against" if worst.against else "for": worst.conclusion})
    assert vetoed


def test_a_veto_bars_the_same_rule_in_other_words_and_no_other():
    table, labels = mixed_table(0, 400)
    for veto in ({"veto": "flag = true", "for": "b"}, {"veto": "flag = false", "against": "b"}):
        rules = ABCN2Classifier().fit(table, labels, arguments=[veto]).rules_
        assert rules and all("flag" not in rule.attributes for rule in rules)
    contrary = ABCN2Classifier().fit(table, labels, arguments=[{"veto": "flag = false", "for": "b"}])
    assert contrary.rules_ == ABCN2Classifier().fit(table, labels).rules_


def test_the_second_search_of_a_long_table_keeps_to_a_veto():
    table, labels = planted(30_000, 0)
    rule = max(ABCN2Classifier().fit(table, labels).rules_, key=lambda rule: rule.covered)
    steps = [{"veto": rule.conditions, "for": rule.conclusion}]
    rules = ABCN2Classifier().fit(table, labels, arguments=steps).rules_
    assert not [r for r in rules if r.stance == rule.stance and directions(rule) <= directions(r)]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"trend": "colour", "for": "b"}], "no order"),
        ([{"trend": "size"}], "does not say what it is for"),
        ([{"trend": "size", "for": "a", "against": "b"}], "both `for` and `against`"),
        ([{"trend": "size", "for": "b"}, {"rule": "size < 40", "for": "b"}], "against the trend size for b"),
        (
            [{"rule": "size is high", "for": "a"}, {"trend": "size", "for": "b"}],
            "against the trend size for b",
        ),
        (
            [{"trend": "size", "for": "b"}, {"rule": "2 of (size < 30, score > 9)", "for": "b"}],
            "against the trend",
        ),
        ([{"trend": "size", "for": "b"}, {"rule": "(score > size / 20)", "for": "b"}], "against the trend"),
        ([{"veto": "size > 500", "for": "b"}], "no value in the table"),
        ([{"veto": [], "for": "b"}], "no condition"),
    ],
)
def test_what_cannot_hold_is_refused(steps, message):
    with pytest.raises(AbmlError, match=message):
        ABCN2Classifier().fit(*mixed_table(0), arguments=steps)
