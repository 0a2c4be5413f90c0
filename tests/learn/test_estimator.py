import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

from abml import ABCN2Classifier, AbmlError, AbmlWarning
from benchmarks.planted import planted
from tests.made import cases_of, mixed_table, parse_rule


@pytest.mark.filterwarnings("ignore")
def test_it_keeps_the_scikit_learn_contract():
    check_estimator(ABCN2Classifier())


def test_it_works_in_a_pipeline_a_grid_search_and_after_pickling():
    table, labels = mixed_table(0, 200)
    pipeline = make_pipeline(FunctionTransformer(), ABCN2Classifier())
    search = GridSearchCV(pipeline, {"abcn2classifier__detail": [0.01, 1]}, cv=3).fit(table, labels)
    assert search.best_params_ == {"abcn2classifier__detail": 1}
    assert (pickle.loads(pickle.dumps(search)).predict_proba(table) == search.predict_proba(table)).all()


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 4), st.sampled_from(["pilar", "best-rule"]), st.booleans())
def test_the_printed_rules_are_the_model(seed, classes, combine, evc):
    table, labels = mixed_table(seed, 150, classes)
    fitted, cases = ABCN2Classifier(combine=combine, evc=evc).fit(table, labels), cases_of(table)
    assert fitted.rules_
    for rule in fitted.rules_:
        parsed = parse_rule(str(rule), cases.attributes)
        assert parsed.key == rule.key
        covered = parsed.covers(cases)
        has = (labels == rule.conclusion).to_numpy() != rule.against
        assert (rule.right, rule.wrong) == ((covered & has).sum(), (covered & ~has).sum())
        assert len({(c.attribute, c.operator) for c in rule.conditions if c.operator != "!="}) == sum(
            c.operator != "!=" for c in rule.conditions
        )
    probabilities = fitted.predict_proba(table)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    order = np.random.default_rng(seed).permutation(len(table))
    assert (fitted.predict_proba(table.iloc[order, ::-1]) == probabilities[order]).all()
    assert ABCN2Classifier(combine=combine, evc=evc).fit(table.iloc[:, ::-1], labels).rules_ == fitted.rules_


@pytest.mark.parametrize(("method", "few"), [("default", 0.5), ("thesis", 3)])
def test_pure_noise_gives_few_rules_unless_the_correction_is_off(method, few):
    sizes = []
    for seed, evc in itertools.product(range(100), (True, False)):
        random = np.random.default_rng(seed)
        table, labels = random.normal(size=(150, 20)), random.integers(2, size=150)
        sizes.append(len(ABCN2Classifier(method=method, evc=evc).fit(table, labels).rules_))
    assert np.mean(sizes[::2]) < few < np.mean(sizes[1::2]) / 2


def test_missingness_alone_is_no_sign():
    labels = np.arange(200) % 2
    table = pd.DataFrame({"side": np.where(labels, "left", None), "dose": np.where(labels, 5.0, np.nan)})
    assert ABCN2Classifier().fit(table, labels).rules_ == []


@pytest.mark.parametrize("rows", [3000, 40_000])
def test_planted_rules_are_found_and_measured_on_all_rows(rows):
    table, labels = planted(rows)
    fitted = ABCN2Classifier().fit(table, labels)
    assert fitted.score(*planted(20_000, seed=1)) > 0.94
    assert sum(len(rule.conditions) for rule in fitted.rules_) <= 20
    fired = fitted.model_.fired(fitted.model_.prepare(table))
    assert [rule.covered for rule in fitted.rules_] == fired.sum(axis=1).tolist()
    assert fitted.predict_proba(table)[:, 1].mean() == pytest.approx(labels.mean(), abs=0.005)


def test_a_rare_class_survives_the_sample_of_a_long_table():
    table = planted(60_000)[0]
    labels = (table.n7 > 2.3) & (table.c3 == "d")
    assert (ABCN2Classifier().fit(table, labels).predict(table)[labels]).mean() > 0.9


def test_a_threshold_between_the_grid_points_is_found():
    table = pd.DataFrame({"x": np.arange(400)})
    assert ABCN2Classifier().fit(table, table.x > 137).score(table, table.x > 137) == 1


def test_an_interaction_with_no_single_sign_is_found():
    table = pd.DataFrame(np.random.default_rng(0).random((400, 5)) < 0.5)
    assert ABCN2Classifier().fit(table, table[0] ^ table[1]).score(table, table[0] ^ table[1]) == 1


def test_detail_trades_size_for_fit():
    table, labels = mixed_table(1, 400, 3)
    sizes = [len(ABCN2Classifier(detail=detail).fit(table, labels).rules_) for detail in (0.05, 1, 20)]
    assert sizes[0] < sizes[1] < sizes[2]


def test_an_unseen_category_counts_as_unknown_and_is_reported():
    table, labels = mixed_table(0, 300)
    fitted = ABCN2Classifier().fit(table, labels)
    with pytest.warns(AbmlWarning, match="purple"):
        unseen = fitted.predict_proba(table.assign(colour="purple"))
    assert (unseen == fitted.predict_proba(table.assign(colour=None))).all()
    with pytest.raises(AbmlError, match="no column `colour`"):
        fitted.predict(table.drop(columns="colour"))


@pytest.mark.parametrize(
    "wrong", [{"max_conditions": 0}, {"combine": "vote"}, {"detail": "x"}, {"evc": "no"}, {"method": "cn2"}]
)
def test_a_wrong_parameter_is_named(wrong):
    with pytest.raises(AbmlError, match=next(iter(wrong))):
        ABCN2Classifier(**wrong).fit(*mixed_table(0))


@pytest.mark.parametrize("combine", ["pilar", "best-rule"])
@pytest.mark.parametrize(("rows", "cut"), [(16, 8), (16, 12), (24, 7), (40, 31), (100, 50), (1000, 990)])
def test_one_separating_column_gets_its_exact_threshold(rows, cut, combine):
    table = pd.DataFrame({"x": np.arange(rows)})
    fitted = ABCN2Classifier(combine=combine).fit(table, table.x >= cut)
    assert fitted.score(table, table.x >= cut) == 1
    assert {condition.value for rule in fitted.rules_ for condition in rule.conditions} == {cut - 1}


def test_no_rule_is_listed_twice():
    for seed in range(40):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.random((80, 2)))
        rules = ABCN2Classifier().fit(table, (table[0] > 0.43) ^ (random.random(80) < 0.04)).rules_
        assert 0 < len(rules) == len({rule.key for rule in rules})


def test_no_rule_is_repeated_in_other_words():
    for seed in range(10):
        table = pd.DataFrame(np.random.default_rng(seed).random((60, 4)) < 0.5, columns=list("abcd"))
        ill = table.a ^ (table.index % 15 == 0)
        step = {"argue": (table.a & ill).idxmax(), "because": "a", "exactly": True}
        for arguments in ([], [step]):
            rules = ABCN2Classifier().fit(table, ill, arguments=arguments).rules_
            assert [[c.attribute for c in rule.conditions] for rule in rules].count(["a"]) == 1


def test_noise_that_is_mostly_measured_in_one_class_is_no_sign():
    random, labels = np.random.default_rng(0), np.arange(300) % 2
    measured = random.random(300) < np.where(labels, 0.9, 0.2)
    table = pd.DataFrame({"x": np.where(measured, random.random(300), np.nan)})
    assert ABCN2Classifier().fit(table, labels).rules_ == []
