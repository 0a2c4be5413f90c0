import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier, AbmlError
from tests.made import mixed_table


def rare_illness(rows=1500):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("x")
    return table, np.where(random.random(rows) < 1 / (1 + np.exp(3 - 1.2 * table.x0)), "ill", "well")


def test_whole_weights_are_copies():
    table, labels = mixed_table(0, 120)
    copies = np.random.default_rng(0).integers(4, size=120)
    rows = np.arange(120).repeat(copies)
    weighted = ABCN2Classifier().fit(table, labels, sample_weight=copies)
    assert weighted.rules_ == ABCN2Classifier().fit(table.iloc[rows], np.asarray(labels)[rows]).rules_


def test_other_weights_are_relative_and_bring_no_evidence():
    table, labels = rare_illness(300)
    plain = ABCN2Classifier().fit(table, labels).predict_proba(table)
    for weight in (0.001, 1000.5):
        weighted = ABCN2Classifier().fit(table, labels, sample_weight=np.full(300, weight))
        assert weighted.predict_proba(table) == pytest.approx(plain)


def test_the_heavier_cases_decide():
    x = np.tile([0, 1], 200)
    labels, first = np.r_[x[:200], 1 - x[200:]], np.arange(400) < 200
    for heavy in (first, ~first):
        fitted = ABCN2Classifier().fit(x[:, None], labels, sample_weight=np.where(heavy, 0.9, 0.1))
        assert (fitted.predict(x[:, None]) == labels).tolist() == heavy.tolist()


def test_a_class_weight_multiplies_the_odds():
    table, labels = rare_illness()
    plain, weighted = (
        ABCN2Classifier(class_weight=weights).fit(table, labels).predict_proba(table)
        for weights in (None, {"ill": 5})
    )
    assert weighted[:, 0] / weighted[:, 1] == pytest.approx(5 * plain[:, 0] / plain[:, 1], rel=0.02)


@pytest.mark.parametrize("settings", [{}, {"method": "thesis"}])
def test_balanced_classes_find_the_rare_one(settings):
    table, labels = rare_illness()
    plain, balanced = (
        ABCN2Classifier(class_weight=weights, **settings).fit(table, labels).predict(table[labels == "ill"])
        for weights in (None, "balanced")
    )
    assert (plain == "ill").mean() < 0.3 < 0.5 < (balanced == "ill").mean()


def test_without_rule_weights_a_class_weight_changes_the_qualities():
    table, labels = rare_illness()
    plain, balanced = (
        ABCN2Classifier(class_weight=weights, combine="best-rule").fit(table, labels).predict_proba(table)
        for weights in (None, "balanced")
    )
    assert balanced[:, 0].mean() > plain[:, 0].mean() + 0.05


@pytest.mark.parametrize(
    ("class_weight", "sample_weight", "message"),
    [
        (None, [1, -1] * 20, "row 2"),
        (None, [1] * 39, "for 40 rows"),
        (None, [0] * 40, "every sample weight is zero"),
        ({"il": 2}, None, "ill"),
        ({"ill": -2}, None, "from 0 up"),
        ("even", None, "balanced"),
    ],
)
def test_bad_weights_are_named(class_weight, sample_weight, message):
    table, labels = rare_illness(40)
    with pytest.raises(AbmlError, match=message):
        ABCN2Classifier(class_weight=class_weight).fit(table, labels, sample_weight=sample_weight)
