import pandas as pd
import pytest

from abml import AbmlError
from abml.data.attributes import Attribute
from abml.data.formulas import Derivation
from tests.made import cases_of

CASES = cases_of(
    pd.DataFrame(
        {
            "a": [0.3, 0, None, None],
            "b": [0.1, None, 2, None],
            "paid": ["yes", "no", "yes", None],
            "left hand": ["weak", "strong", "weak", "weak"],
            "right": ["Weak", "none", None, "none"],
            "stage": ["low", "high", "mid", None],
        }
    ),
    stage=("ordinal", ("low", "mid", "high")),
)


def derived(formula):
    cases = Derivation.parse(Attribute("new"), formula, CASES.attributes).extend(CASES)
    return " ".join(cases.show("new", row) for row in range(4)).replace("unknown", "?")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a - b", "0.2 ? ? ?"),
        ("1 + 2 * -a", "0.4 1 ? ?"),
        ("sum(b, 0.2, -a) > 0", "false true true true"),
        ("1000000 + b - 1000000", "0.1 ? 2 ?"),
        ("3 / a", "10 ? ? ?"),
        ("abs(b - 1)", "0.9 ? 1 ?"),
        ("sum(a, b)", "0.4 0 2 ?"),
        ("mean(a, b)", "0.2 0 2 ?"),
        ("min(a, b)", "0.1 0 2 ?"),
        ("max(stage, stage)", "low high mid ?"),
        ("any(a > 0, b > 0)", "true false true ?"),
        ("all(a > 0, b > 0)", "true false true ?"),
        ('count(paid, a > 0, stage >= "mid")', "2 1 2 ?"),
        ("a > 0 or b > 0", "true ? true ?"),
        ("a > 0 and b > 0", "true false ? ?"),
        ("not a > 0", "false true ? ?"),
        ("missing(a)", "false false true true"),
        ("paid != yes", "false true false ?"),
        ("`left hand` = right", "true false ? false"),
        ("A ≥ 0.3 AND Paid = “YES”", "true false ? ?"),
    ],
)
def test_formulas_mean_what_the_manual_says(formula, expected):
    assert derived(formula) == expected


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("__import__('os')", "no function"),
        ("a +", "ends where"),
        ("payd", "did you mean `paid`"),
        ('paid = "yess"', "did you mean `yes`"),
        ("`left hand` + 1", "is not a number"),
        ('paid > "no"', "have no order"),
        ("0 < a < 1", "cannot be chained"),
        ("(" * 500 + "a" + ")" * 500, "nest at most"),
    ],
)
def test_a_faulty_formula_names_its_cause(formula, message):
    with pytest.raises(AbmlError, match=message):
        derived(formula)
