"""The promise: a right argument helps, a wrong one does not hurt, and the expert is told which it was."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from abml import ABCN2Classifier, load_model, save_model
from benchmarks import knowledge

SIGNS, NOISE = [f"sign{i}" for i in range(6)], [f"noise{i}" for i in range(30)]


def cohort(rows, seed):
    """Six signs that each add 1.2 to the log-odds, among thirty that mean nothing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.random((rows, 36)) < 0.3, columns=SIGNS + NOISE).astype(int)
    return table, random.random(rows) < expit(1.2 * table[SIGNS].sum(axis=1) - 2.4)


def arguing(table, ill, reasons, **more):
    """Each on the first ill case that has it and is not argued yet."""
    steps = []
    for reason in reasons:
        cases = table.index[table.eval(reason.replace("=", "==").replace(",", " and")) & ill]
        steps.append(
            {
                "argue": next(c for c in cases if c not in [s["argue"] for s in steps]),
                "because": reason,
                **more,
            }
        )
    return steps


def brier(reasons):
    new, truth, scores = *cohort(3000, 99), []
    for seed in range(12):
        table, ill = cohort(80, seed)
        fitted = ABCN2Classifier().fit(table, ill, arguments=arguing(table, ill, reasons))
        scores.append(((fitted.predict_proba(new)[:, 1] - truth) ** 2).mean())
    return np.mean(scores)


def test_right_arguments_help_and_wrong_ones_do_not_hurt():
    unaided = brier([])
    assert brier([f"{name} = 1" for name in SIGNS]) < unaided - 0.02
    assert brier([f"{name} = 1" for name in NOISE[:6]]) < unaided + 0.003
    assert brier([f"{name} = 0" for name in SIGNS]) < unaided + 0.001


def test_the_promise_holds_on_real_tables(shared):
    trials = [trial for own in knowledge.settings(shared).values() for trial in own[:3]]
    none, signs, arbitrary = (
        np.mean([knowledge.result(trial, expert).auc for trial in trials])
        for expert in list(knowledge.EXPERTS)[:3]
    )
    assert signs > none + 0.01 and arbitrary > none - 0.015


def test_an_unsupported_argument_gets_little_weight_or_none_and_is_named():
    table, ill = cohort(1000, 0)
    steps = arguing(table, ill, [*(f"{name} = 1" for name in SIGNS), "noise1 = 1"])
    model = ABCN2Classifier().fit(table, ill, arguments=steps).model_
    argued = {str(statement.because[0]): statement.whole for statement in model.statements}
    assert argued.pop("noise1 = 1").weight < 0.3 and min(rule.weight for rule in argued.values()) > 0.8
    assert not any(rule.doubt for rule in argued.values())
    assert (
        len(model.remarks) == 1 and "no support" in model.remarks[0] and "IF noise1 = 1" in model.remarks[0]
    )


def test_a_few_clean_cases_of_a_common_class_are_not_decisive():
    table = pd.DataFrame({"x": np.arange(600)})
    common = (table.x % 25 > 0) | (table.x > 560)
    fitted = ABCN2Classifier().fit(table, common, arguments=[{"argue": 599, "because": "x > 560"}])
    [rule] = [rule for rule in fitted.rules_ if rule.arguments]
    assert (rule.right, rule.wrong, rule.decisive) == (39, 0, False)


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_law_decides_alone_whatever_the_table_says(method, tmp_path):
    table, ill = cohort(300, 0)
    steps = arguing(table, ill, ["noise0 = 1"], always=True)
    save_model(
        ABCN2Classifier(method=method).fit(table, ill, arguments=steps).model_, tmp_path / "model.json"
    )
    model = load_model(tmp_path / "model.json")
    [law] = [rule for rule in model.rules if rule.is_law]
    assert law.decisive and law.wrong > 20 and not law.added
    assert ((model.predict_proba(table)["True"] == 1) == (table.noise0 == 1)).all()


def test_an_unknown_value_counts_for_neither_side():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"sign": np.where(random.random(2000) < 0.3, "yes", "no")})
    ill = random.random(2000) < np.where(table.sign == "yes", 0.7, 0.2)
    fitted = ABCN2Classifier().fit(table, ill)
    yes, no, unknown = fitted.predict_proba(pd.DataFrame({"sign": ["yes", "no", None]}))[:, 1]
    assert [yes, no, unknown] == pytest.approx([0.7, 0.2, ill.mean()], abs=0.03)


def test_a_rule_is_worded_from_the_side_that_carries_the_evidence():
    random = np.random.default_rng(0)
    labels = np.repeat(["E", "P", "both"], [60, 520, 20])
    table = pd.DataFrame({"dribbling": (random.random(600) < np.where(labels == "P", 0.5, 0.03)).astype(int)})
    fitted = ABCN2Classifier(components={"essential": ["E", "both"], "other": ["P", "both"]}).fit(
        table, labels
    )
    [rule] = [rule for rule in fitted.rules_ if rule.conclusion == "essential"]
    assert (str(rule), rule.against) == ("IF dribbling = 1 THEN NOT essential", True)
    assert rule.weight < 0 and rule.right == ((table.dribbling == 1) & (labels == "P")).sum()
