"""Faults that users report in other rule learners."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier, Study
from abml.errors import AbmlError
from tests.made import parse_rule


@pytest.fixture
def cases():
    random = np.random.default_rng(0)
    X = pd.DataFrame({name: random.normal(size=200).round(2) for name in ("a", "b", "noise")})
    return X, pd.Series(np.where((X.a > 0) & (X.b > -0.5), "ill", "well"))


@pytest.fixture
def learn(abml, tmp_path):
    """Gives what `learn` prints for a table, and what `predict` then says of it."""

    def learn(frame):
        table, model = tmp_path / "t.csv", tmp_path / "model.json"
        frame.to_csv(table, index=False)
        printed = abml("learn", table, "--target", "dx", "--out", model)
        assert printed.code == 0, printed.err
        return printed.out, pd.read_csv(io.StringIO(abml("predict", model, table).out))

    return learn


def conditions(classifier):
    return [condition for rule in classifier.rules_ for condition in rule.conditions]


@pytest.mark.parametrize("labels", ["aab", "abb", "ab", "abcc"])
def test_a_model_without_rules_predicts_the_class_it_prints_and_says_why(learn, labels):
    printed, answers = learn(pd.DataFrame({"x": np.repeat([0, 1], len(labels) * 5), "dx": list(labels) * 10}))
    assert "IF " not in printed and re.search(r"(?i)no rule was|no rules?\b.*(since|because|chance)", printed)
    assert set(answers.prediction) == set(re.findall(r"the answer is (\w)", printed))


@pytest.mark.parametrize(
    ("low", "high", "dtype"), [(0.00001, 0.00002, float), (30.3, 30.4, np.float32), (1e-5, 2e-5, np.float32)]
)
def test_thresholds_print_short_and_cover_the_same_cases(low, high, dtype):
    X, y = pd.DataFrame({"x": np.array([low, high] * 20, dtype)}), ["a", "b"] * 20
    classifier = ABCN2Classifier().fit(X, y)
    assert classifier.predict(X).tolist() == y
    for condition in conditions(classifier):
        printed = str(condition).split()[-1]
        assert low <= float(printed) <= high and len(printed) <= 8


def test_columns_are_matched_by_name_and_unused_ones_are_not_demanded(cases):
    X, y = cases
    classifier = ABCN2Classifier().fit(X, y)
    assert (classifier.predict_proba(X[["b", "a"]]) == classifier.predict_proba(X)).all()
    with pytest.raises(AbmlError, match="`b`"):
        classifier.predict(X[["a", "noise"]])


@pytest.mark.parametrize("label_type", [str, bool, "category"])
@pytest.mark.parametrize("column_type", [bool, "boolean", "category", object])
def test_labels_and_columns_of_any_type_fit_under_a_shuffled_index(label_type, column_type):
    random = np.random.default_rng(0)
    sign = pd.Series(random.random(60) < 0.5, index=random.permutation(60) + 7)
    X, y = sign.astype(column_type).to_frame("sign"), sign.astype(label_type)
    assert ABCN2Classifier().fit(X, y).predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("name", ["x=False", "a AND b", "dose (mg) >= 5", "`", "IF"])
def test_an_awkward_column_name_survives_printing_saving_and_parsing(learn, name):
    frame = pd.DataFrame(
        {name: [True, False] * 20, "x": [True, True, False, False] * 10, "dx": ["a", "b"] * 20}
    )
    assert learn(frame)[1].prediction.tolist() == frame.dx.tolist()
    model = ABCN2Classifier().fit(frame[[name, "x"]], frame.dx).model_
    assert model.rules
    for rule in model.rules:
        assert parse_rule(str(rule), model.attributes).conditions == rule.conditions


@pytest.mark.parametrize("labels", [["a"] * 30, ["a"] * 29 + ["b"], ["a"] * 15 + ["b"] * 14 + ["c"]])
@pytest.mark.parametrize("combine", ["pilar", "best-rule"])
def test_one_class_or_a_class_of_one_case_gives_proper_probabilities(labels, combine):
    X = pd.DataFrame({"x": np.arange(30.0)})
    probabilities = ABCN2Classifier(combine=combine).fit(X, labels).predict_proba(X)
    assert probabilities.shape == (30, len(set(labels))) and (probabilities >= 0).all()
    assert np.allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("column", [np.arange(20), np.linspace(0, 1, 10), np.repeat(["u", "v"], 5)])
def test_one_column_that_separates_the_classes_gives_a_rule(learn, column):
    frame = pd.DataFrame({"x": column, "dx": np.repeat(["a", "b"], len(column) // 2)})
    printed, answers = learn(frame)
    assert "IF x " in printed and answers.prediction.tolist() == frame.dx.tolist()


@pytest.mark.parametrize("most", [1, 2, 3])
def test_the_limit_on_conditions_holds(most):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (400, 6)), columns=list("abcdef"))
    rules = ABCN2Classifier(max_conditions=most).fit(X, X.a & X.b & X.c | X.d & X.e & X.f).rules_
    assert max(len(rule.conditions) for rule in rules) == most


def test_not_equal_conditions_can_be_switched_off():
    X = pd.DataFrame({"colour": list("rrrrrrgbyk") * 15})
    for allowed in (True, False):
        classifier = ABCN2Classifier(not_equal=allowed).fit(X, X.colour == "r")
        assert any(condition.operator == "!=" for condition in conditions(classifier)) == allowed


def test_an_argument_against_is_not_read_as_one_for(abml, tmp_path):
    head = "milk\teggs\tkind\tArguments\nd\td\td\tstring\n\t\tclass\tmeta\n"
    rows = "1\t1\tmammal\t~{eggs},{milk}\n1\t1\tmammal\t~{eggs}\n" + "1\t0\tmammal\n0\t1\tbird\n" * 10
    (tmp_path / "t.tab").write_text(head + rows)
    abml("init", tmp_path / "t.tab", "--target", "kind", "--out", tmp_path / "s.yaml")
    rule, denial = [rule for rule in Study.open(tmp_path / "s.yaml").model.rules if rule.arguments]
    assert (str(rule), str(denial)) == ("IF milk = 1 THEN mammal", "IF eggs = 1 THEN NOT mammal")
    assert [str(argument) for argument in rule.arguments] == [
        "1 is mammal because milk = 1, despite eggs = 1"
    ]


def test_an_argument_without_a_counter_example_is_reviewed_and_learned(cases, tmp_path):
    X, y = cases
    X.assign(dx=y).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text("data: t.csv\ntarget: dx\n")
    study = Study.open(tmp_path / "s.yaml")
    step = {"argue": str(X.a.idxmin() + 1), "for": "well", "because": ["a < -1"]}
    assert list(study.review(step).counter_examples) == []
    study.record(step)
    assert "IF a < -1 THEN well" in map(str, study.model.rules)
