import numpy as np
import pytest

from abml import AbmlError
from abml.rules.combine import Combiner, Outcomes
from abml.rules.rule import Rule

TREMOR = Outcomes(("ET", "MT", "PT"), {"EMT": ("ET", "MT"), "PMT": ("PT", "MT")})
CLASSES = Outcomes(("a", "b", "c"))


def test_the_thesis_formula_for_mixed_tremor():
    probabilities = TREMOR.class_probabilities(np.array([[0.9, 0.7], [0.3, 0.2]]))
    assert probabilities == pytest.approx(np.array([[0.3, 0.6, 0.1], [0.8 / 1.5, 0, 0.7 / 1.5]]))


def test_other_shapes_use_the_product():
    outcomes = Outcomes(("well", "ET", "PT", "MT"), TREMOR.components)
    assert outcomes.class_probabilities(np.array([[0.9, 0.7]]))[0] == pytest.approx([0.03, 0.27, 0.07, 0.63])


def test_components_must_tell_the_classes_apart():
    with pytest.raises(AbmlError, match="cannot tell ET from MT"):
        Outcomes.checked(TREMOR.classes, {"EMT": ["ET", "MT"]})


def test_a_decisive_rule_sets_a_floor_unless_another_disagrees():
    rules = [Rule((), "a", 0.96, 0.0, decisive=True), Rule((), "b", 0.99, np.log(2), decisive=True)]
    fired = np.array([[True, True, False], [False, True, False]])
    probabilities = Combiner(CLASSES, (0, 0, 0)).probabilities(rules, fired)
    assert probabilities == pytest.approx(np.array([[0.96, 0.02, 0.02], [0.25, 0.5, 0.25], [1 / 3] * 3]))


def test_best_rule_takes_the_best_quality_or_nothing():
    rules = [Rule((), "EMT", 0.8), Rule((), "EMT", 0.9), Rule((), "PMT", 0.7)]
    fired = np.array([[True, True], [True, False], [True, False]])
    assert Combiner(TREMOR, (5, 5), "best-rule").beliefs(rules, fired).tolist() == [[0.9, 0.7], [0.8, 0]]


def test_a_decisive_rule_holds_under_best_rule_too():
    rules = [Rule((), "a", 0.98, decisive=True), Rule((), "b", 0.9)]
    probabilities = Combiner(CLASSES, (0, 0, 0), "best-rule").probabilities(rules, np.ones((2, 1), bool))
    assert probabilities[0] == pytest.approx([0.98, 0.02, 0])
