import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier
from tests.made import cases_of, mixed_table
from tests.search import naive


def thesis(table, labels, arguments=(), **settings):
    return ABCN2Classifier(method="thesis", **settings).fit(table, labels, arguments=arguments)


def test_without_the_correction_a_quality_is_the_m_estimate():
    for rule in (rules := thesis(*mixed_table(0, 200), evc=False).rules_):
        assert rule.quality == pytest.approx((rule.right + 2 * 0.5) / (rule.covered + 2), abs=1e-3)
    assert len(rules) > 5


def test_only_the_learners_conditions_are_corrected():
    table, labels = mixed_table(0, 200)
    row = int(np.argmax(table.flag & (table["size"] > 52) & (labels == "b")))
    for rule in thesis(table, labels, [{"argue": row, "because": "flag, size > 52", "exactly": True}]).rules_:
        plain = naive.corrected_quality(rule.right, rule.covered, 100, 200, 2.0, -np.inf)
        assert rule.quality == pytest.approx(plain, abs=1e-3) if rule.arguments else rule.quality < plain


@pytest.mark.parametrize("classes", [2, 3])
def test_a_rules_mean_probability_is_about_its_quality(classes):
    """PILAR's condition."""
    table, labels = mixed_table(1, 600, classes)
    fitted, cases = thesis(table, labels), cases_of(table)
    chances = fitted.model_.predict_proba(table)
    for rule in fitted.rules_:
        most = min(rule.quality, rule.right / rule.covered)
        assert chances[rule.conclusion][rule.covers(cases)].mean() == pytest.approx(most, abs=0.02)
    assert len(fitted.rules_) > 5


def test_it_has_none_of_the_defaults_additions():
    table, labels = mixed_table(2, 300, 3)
    rules = thesis(table, labels, components={"low": ["a", "b"], "high": ["b", "c"]}).rules_
    assert rules and not any(r.against or r.if_unknown or r.decisive or r.weight < 0 for r in rules)


def test_an_argument_is_extended_only_where_the_corrected_quality_rises():
    table = pd.DataFrame(np.random.default_rng(0).random((300, 4)) < 0.5, columns=list("abcd"))
    ill = table.a & table.b
    for because, added in (("a", ["b = True"]), ("a, b", [])):
        [rule] = [
            r for r in thesis(table, ill, [{"argue": ill.idxmax(), "because": because}]).rules_ if r.arguments
        ]
        assert list(map(str, rule.added)) == added
