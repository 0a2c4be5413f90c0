import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abml import ABCN2Classifier, AbmlError
from benchmarks import welfare
from tests.made import cases_of, mixed_table


def true_reasons(table, row):
    case, size = table.iloc[row], table["size"]
    reasons = {"flag": "flag", "tiny dose": f"`tiny dose` < {2 * case['tiny dose']}"}
    reasons |= {name: name if pd.notna(case[name]) else f"{name} is missing" for name in ("colour", "stage")}
    reasons["score"] = "score != 9" if pd.notna(case.score) else "score is missing"
    if pd.notna(case["size"]):
        reasons["size"] = "size is high" if case["size"] > size.median() else "size is low"
    return reasons


@given(st.integers(0, 99), st.data())
def test_each_argument_has_a_rule_that_respects_it(seed, data):
    table, labels = mixed_table(seed, 150, 3)
    cases, arguments = cases_of(table), []
    for row in data.draw(st.lists(st.integers(0, 149), min_size=1, max_size=4, unique=True)):
        reasons = true_reasons(table, row)
        names, count = data.draw(st.permutations(sorted(reasons))), data.draw(st.integers(1, 3))
        because, despite = [reasons[name] for name in names[:count]], [reasons[names[-1]]]
        arguments.append(
            {"argue": row, "because": because, "despite": despite, "exactly": data.draw(st.booleans())}
        )
    rules = ABCN2Classifier().fit(table, labels, arguments=arguments).rules_
    for given_argument in arguments:
        row = given_argument["argue"]
        [(rule, argument)] = [(r, a) for r in rules for a in r.arguments if a.case == str(row)]
        assert rule.covers(cases)[row]
        assert rule.conclusion == labels[row]
        assert rule.covered == rule.covers(cases).sum()
        assert len(argument.because) == len(given_argument["because"])
        assert all(any(map(reason.stands_for, rule.conditions)) for reason in argument.because)
        assert argument.despite[0].attribute not in {condition.attribute for condition in rule.conditions}
        assert len(rule.conditions) == len(argument.because) + len(rule.added) <= 4
        assert not (argument.exactly and rule.added)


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


def test_an_argument_that_adds_nothing_names_its_stand_in(both_needed):
    table, labels, row = both_needed
    narrow = {"argue": row, "because": ["a", "b", f"x <= {table.x[row] + 0.01}"]}
    rules = argued_rule(table, labels, {"argue": row, "because": ["a", "b"]}, narrow)
    assert {len(rule.conditions): rule.stand_in for rule in rules} == {
        2: "",
        3: "IF a = True AND b = True THEN ill",
    }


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


def test_only_a_rule_that_is_outdone_is_said_to_add_nothing():
    table = pd.DataFrame({"x": np.arange(200) / 2})
    [decisive] = argued_rule(table, table.x >= 50, {"argue": 199, "because": "x > 70"})
    assert (decisive.decisive, decisive.stand_in) == (True, "")
    wrong = {"argue": 1, "because": "x > 0", "exactly": True}
    model = ABCN2Classifier().fit(table, table.x < 50, arguments=[wrong]).model_
    assert "no better than chance" in model.remarks[0]
    assert not any(rule.stand_in for rule in model.rules)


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
