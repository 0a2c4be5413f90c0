import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abml import ABCN2Classifier, AbmlError
from abml.rules.condition import TRUE, UNKNOWN, Tendency, truth_of
from benchmarks import welfare
from tests.made import cases_of, mixed_table, parse_rule


def true_reasons(table, row):
    case, size = table.iloc[row], table["size"]
    reasons = {"flag": "flag", "tiny dose": f"`tiny dose` < {2 * case['tiny dose']}"}
    reasons |= {name: name if pd.notna(case[name]) else f"{name} is missing" for name in ("colour", "stage")}
    reasons["score"] = "score != 9" if pd.notna(case.score) else "score is missing"
    if pd.notna(case["size"]):
        reasons["size"] = "size is high" if case["size"] > size.median() else "size is low"
    return reasons


def speaks_against(conditions, cases, is_right, row):
    """Its own case aside, it covers some, and is right no more often than among all that it is known for."""
    truth, is_right = np.delete(truth_of(conditions, cases), row), np.delete(np.asarray(is_right), row)
    return (truth == TRUE).any() and is_right[truth == TRUE].mean() <= is_right[truth != UNKNOWN].mean()


@given(st.integers(0, 99), st.sampled_from(["default", "thesis"]), st.data())
def test_each_argued_case_is_explained_in_the_expert_s_terms(seed, method, data):
    table, labels = mixed_table(seed, 150, 3)
    cases, arguments = cases_of(table), []
    for row in data.draw(st.lists(st.integers(0, 149), min_size=1, max_size=4, unique=True)):
        reasons = true_reasons(table, row)
        names, count = data.draw(st.permutations(sorted(reasons))), data.draw(st.integers(1, 3))
        because, despite = [reasons[name] for name in names[:count]], [reasons[names[-1]]]
        arguments.append(
            {"argue": row, "because": because, "despite": despite, "exactly": data.draw(st.booleans())}
        )
    model = ABCN2Classifier(method=method).fit(table, labels, arguments=arguments).model_
    assert [statement.case for statement in model.statements] == [str(step["argue"]) for step in arguments]
    for statement in model.statements:
        row, said = int(statement.case), {reason.attribute for reason in statement.because}
        assert statement.rules == tuple(rule for rule in model.rules if statement.argument in rule.arguments)
        for rule in (*statement.rules, statement.whole):
            assert rule.covers(cases)[row] and rule.conclusion == labels[row]
            assert rule.covered == rule.covers(cases).sum()
            assert {c.attribute for c in rule.conditions if c not in rule.added} <= said
            assert statement.despite[0].attribute not in rule.attributes
        assert all(any(map(reason.stands_for, statement.whole.conditions)) for reason in statement.because)
        if statement.exactly or method == "thesis":
            assert [rule.key for rule in statement.rules] == [statement.whole.key]
            assert not (statement.exactly and statement.whole.added)
        for reason in () if statement.rules else statement.because:
            assert isinstance(reason, Tendency) or speaks_against([reason], cases, labels == labels[row], row)
    assert method == "thesis" or all(rule.weight for rule in model.rules)


@pytest.fixture
def both_needed():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": random.random(300) < 0.5, "b": random.random(300) < 0.5, "x": random.random(300)}
    )
    return table, np.where(table.a & table.b, "ill", "well"), int(np.argmax(table.a & table.b))


def argued_rule(table, labels, *arguments):
    return [
        rule for rule in ABCN2Classifier().fit(table, labels, arguments=arguments).rules_ if rule.arguments
    ]


def test_the_learner_completes_an_argument_unless_told_not_to(both_needed):
    table, labels, row = both_needed
    [extended] = argued_rule(table, labels, {"argue": row, "because": "a"})
    assert (str(extended), list(map(str, extended.added))) == (
        "IF a = True AND b = True THEN ill",
        ["b = True"],
    )
    for limit in ({"exactly": True}, {"despite": "b"}):
        [rule] = argued_rule(table, labels, {"argue": row, "because": "a", **limit})
        assert "b" not in [condition.attribute for condition in rule.conditions]
        assert not rule.decisive


def test_an_argument_that_adds_nothing_is_carried_by_the_rule_of_its_other_reasons(both_needed):
    table, labels, row = both_needed
    narrow = {"argue": row, "because": ["a", "b", f"x <= {table.x[row] + 0.01}"]}
    model = (
        ABCN2Classifier().fit(table, labels, arguments=[{"argue": row, "because": ["a", "b"]}, narrow]).model_
    )
    assert list(map(str, model.rules)) == ["IF a = True AND b = True THEN ill"]
    assert [statement.rules for statement in model.statements] == [model.rules] * 2


@pytest.mark.parametrize("seed", range(8))
def test_the_thesis_s_stand_in_covers_every_case_of_the_rule(seed):
    table, labels = mixed_table(seed, 150)
    rows, cases = table.index[table.flag & (labels == "b") & (table["size"] > 52)][:3], cases_of(table)
    reasons = [["flag"], ["flag", "size > 52"], ["flag", "size > 52", "`tiny dose` > 0"]]
    steps = [
        {"argue": row, "because": because, "exactly": True}
        for row, because in zip(rows, reasons, strict=True)
    ]
    rules = ABCN2Classifier(method="thesis", combine="best-rule").fit(table, labels, arguments=steps).rules_
    idle = [rule for rule in rules if rule.stand_in]
    assert idle and all(
        parse_rule(r.stand_in, cases.attributes).covers(cases)[r.covers(cases)].all() for r in idle
    )


def test_is_high_picks_the_true_threshold():
    table = pd.DataFrame({"age": np.arange(20, 100)})
    [rule] = argued_rule(table, table.age > 64, {"argue": 70, "because": "age is high"})
    assert str(rule) == "IF age > 64 THEN True"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"because": ["a = false"]}, "has a = True, so this reason is false of it"),
        ({"because": ["aa"]}, "no attribute `aa`; did you mean `a`"),
        ({"for": "well"}, "is ill, so it cannot be argued for well"),
        ({"because": []}, "gives no reason"),
        ({"because": ["x"]}, "x is a number, so its name alone is not a reason"),
        ({"despite": ["a"]}, "under both"),
        ({"argue": "nobody"}, "0 cases called `nobody`"),
        ({"becuase": ["b"]}, "did you mean `because`"),
    ],
)
def test_a_faulty_argument_is_an_error(both_needed, change, message):
    table, labels, row = both_needed
    with pytest.raises(AbmlError, match=f"argument 1: .*{message}"):
        argued_rule(table, labels, {"argue": row, "because": ["a"], **change})


@pytest.mark.parametrize("seed", range(3))
def test_a_right_expert_is_heard_on_welfare(shared, seed):
    before, after = np.reshape(welfare.accuracies(shared, seed, stated=True), (2, 3))
    assert after.min() >= 0.98
    assert before[2] < 0.6


def test_an_exact_argument_stays_even_if_it_is_no_better_than_chance():
    table = pd.DataFrame({"x": np.arange(200) / 2})
    wrong = {"argue": 1, "because": "x > 0", "exactly": True}
    model = ABCN2Classifier().fit(table, table.x < 50, arguments=[wrong]).model_
    assert "no better than chance" in model.remarks[0]
    assert [(str(rule), rule.weight) for rule in model.statements[0].rules] == [("IF x > 0 THEN True", 0.1)]


def test_is_high_means_the_value_where_a_scale_has_one():
    scale = pd.Categorical(["low", "medium", "high"] * 20, ["low", "medium", "high"], ordered=True)
    table, labels = pd.DataFrame({"s": scale}), scale != "low"
    assert (
        str(argued_rule(table, labels, {"argue": 2, "because": "s is high"})[0]) == "IF s >= high THEN True"
    )
    with pytest.raises(AbmlError, match="false of it"):
        argued_rule(table, labels, {"argue": 1, "because": "s is high"})


def test_is_high_is_never_true_of_nearly_everyone():
    table = pd.DataFrame({"x": np.arange(300)})
    labels = (table.x > 1) & (table.x % 10 > 0)
    [rule] = argued_rule(table, labels, {"argue": 251, "because": "x is high", "exactly": True})
    assert rule.covered <= 240
