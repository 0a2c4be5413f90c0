"""Arguments against, and rules that need no case."""

import numpy as np
import pytest
from sklearn.model_selection import cross_validate

from abml import ABCN2Classifier, AbmlError, arguments_by_row, load_model, save_model
from abml.rules.arithmetic import workings
from tests.made import mixed_table

COMPONENTS = {"X": ["a", "b"], "Y": ["b", "c"]}


def argued(fitted):
    return [rule for rule in fitted.rules_ if rule.arguments]


@pytest.mark.parametrize("method", ["default", "thesis"])
@pytest.mark.parametrize(
    ("classes", "components", "denied"), [(2, None, "b"), (3, None, "c"), (3, COMPONENTS, "Y")]
)
def test_an_argument_against_gives_a_rule_against(method, classes, components, denied):
    table, labels = mixed_table(0, 200, classes)
    case = table.index[(labels == "a") & (table["size"] < 50)][0]
    step = {"argue": case, "against": denied, "because": "size <= 52", "exactly": True}
    learner = ABCN2Classifier(method=method, components=components)
    [rule] = argued(learner.fit(table, labels, arguments=[step]))
    lacking = ~labels.isin((components or {}).get(denied, [denied]))
    assert str(rule) == f"IF size <= 52 THEN NOT {denied}"
    assert rule.right == (lacking & (table["size"] <= 52)).sum() and rule.weight < 0 and not rule.doubt
    assert rule.quality == pytest.approx(rule.right / rule.covered, abs=0.1)


def test_with_components_a_class_stands_for_the_component_that_the_case_lacks():
    table, labels = mixed_table(0, 200, 3)
    step = {"argue": table.index[labels == "a"][0], "because": "flag"}
    for denied in ("b", "c", "Y"):
        [rule] = argued(
            ABCN2Classifier(components=COMPONENTS).fit(table, labels, [{**step, "against": denied}])
        )
        assert rule.stance == "against Y"
    with pytest.raises(AbmlError, match="cannot be argued against X"):
        ABCN2Classifier(components=COMPONENTS).fit(table, labels, [{**step, "against": "X"}])


def test_a_stated_rule_keeps_its_words_and_its_source(tmp_path):
    table, labels = mixed_table(0, 200)
    step = {"rule": ["colour = red", "size is high"], "for": "b", "source": "A guideline, 2018"}
    fitted = ABCN2Classifier().fit(table, labels, arguments=[step])
    save_model(fitted.model_, tmp_path / "model.json")
    saved = load_model(tmp_path / "model.json")
    [statement] = saved.statements
    assert (statement.whole.attributes, statement.source) == (("colour", "size"), step["source"])
    assert statement.rules and saved.statements == fitted.model_.statements
    assert saved.predict_proba(table).to_numpy() == pytest.approx(fitted.predict_proba(table))


@pytest.mark.parametrize("side", ["for", "against"])
def test_a_wrong_rule_changes_no_probability_by_much(side):
    table, labels = mixed_table(0, 200)
    plain = ABCN2Classifier().fit(table, labels)
    step = {"rule": "size > 52", side: "a" if side == "for" else "b"}
    misled = ABCN2Classifier().fit(table, labels, arguments=[step])
    [statement] = misled.model_.statements
    assert not statement.rules and "no better than chance" in statement.whole.doubt
    assert misled.predict_proba(table) == pytest.approx(plain.predict_proba(table), abs=0.02)


@pytest.mark.parametrize("settings", [{}, {"method": "thesis"}, {"combine": "best-rule"}])
@pytest.mark.parametrize(("components", "denied", "gone"), [(None, "c", [2]), (COMPONENTS, "Y", [1, 2])])
def test_a_law_against_rules_out(tmp_path, settings, components, denied, gone):
    table, labels = mixed_table(0, 200, 3)
    law = {"rule": "flag = true", "against": denied, "always": True}
    save_model(
        ABCN2Classifier(components=components, **settings).fit(table, labels, [law]).model_,
        tmp_path / "m.json",
    )
    model = load_model(tmp_path / "m.json")
    shares = model.predict_proba(table).to_numpy()
    assert not shares[table.flag][:, gone].any() and shares[~table.flag][:, gone].any()
    assert shares.sum(axis=1) == pytest.approx(1)
    row = int(table.flag.argmax())
    lines = workings(model, model.read(table).truth[:, row])[-2].lines
    assert [float(line.split()[-1]) for line in lines] == pytest.approx(shares[row], abs=6e-4)


def test_opposite_laws_cancel():
    table, labels = mixed_table(0, 200)
    laws = [{"rule": "flag = true", side: "b", "always": True} for side in ("for", "against")]
    shares = ABCN2Classifier().fit(table, labels, arguments=laws).predict_proba(table)
    assert ((shares > 0) & (shares < 1)).all()


@pytest.mark.parametrize("by_row", [False, True])
def test_every_fold_hears_a_step_without_a_case_once(by_row):
    table, labels = mixed_table(0, 90)
    steps = [{"rule": "size > 52", "for": "b"}, {"trend": "score", "against": "b"}]
    given = arguments_by_row(steps, table.index) if by_row else steps
    folds = cross_validate(
        ABCN2Classifier(), table, labels, cv=3, params={"arguments": given}, return_estimator=True
    )
    assert np.array_equal(
        [[len(rule.arguments) for rule in argued(f)] for f in folds["estimator"]], [[1]] * 3
    )
