"""`*` in a formula's names, `if`, and writing a formula out."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.formula_syntax import formula_text, parse_formula
from abml.data.formulas import Derivation
from abml.data.table import Table
from abml.errors import AbmlError

FRAME = pd.DataFrame(
    {
        "a": [2, 3, None, None],
        "b": [5, 1, 1, 1],
        "a_b": [7, 7, 8, 9],
        "hz_left": [4, 4, 4, 6],
        "hz_right": [9, 8, 4, 7],
        "x*y": [1, 2, 3, 4],
        "falls": ["yes", "no", "yes", "no"],
        "site": ["n", "e", "s", "w"],
        "stage": ["I", "II", "III", "I"],
    }
)
CASES = infer_cases(Table(FRAME), {"stage": Attribute("stage", "ordinal", ("I", "II", "III"))}, [])


def derived(formula):
    return Derivation.parse(Attribute("new"), formula, CASES.attributes)


@pytest.mark.parametrize(
    ("formula", "saved"),
    [
        ("max(HZ_*)", "max(hz_left, hz_right)"),
        ("any(*_left > 0, falls)", "any(hz_left > 0, falls)"),
        ("sum(a*)", "sum(a, a_b)"),
        ("any(a* > 1)", "any(a > 1, a_b > 1)"),
        ("mean(h*_*t * 2)", "mean(hz_left * 2, hz_right * 2)"),
        ("any(`hz_*` > mean(a_*))", "any(hz_left > mean(a_b), hz_right > mean(a_b))"),
        *(
            (f"sum({product})", None)
            for product in ["a*b", "a*2*b", "2*a", "a*(b)", "a*-1", "a*.5", "a*1e-3", "a*abs(b)", "(a)*b"]
        ),
        *((f"sum({product})", None) for product in ("a* b", "a *b", "a*`b`", "`x*y`")),
    ],
)
def test_a_star_is_a_pattern_only_where_it_cannot_multiply(formula, saved):
    assert derived(formula).formula == (saved or formula)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("if(a > b, hz_left, hz_right)", ["9", "4", "4", "unknown"]),
        ("IF(falls, 1, b / 0)", ["1", "unknown", "1", "unknown"]),
        ('if(falls, stage, "ii")', ["I", "II", "III", "II"]),
        ('if(b > 1, "left", if(falls, "right", "none"))', ["left", "none", "right", "none"]),
        ("if(b > 1, a > 2, falls)", ["false", "false", "true", "false"]),
    ],
)
def test_if_is_unknown_only_where_its_results_differ(formula, values):
    cases = derived(formula).extend(CASES)
    assert [cases.show("new", row) for row in range(4)] == values


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("count(nms_*)", "no attribute matches `nms_"),
        ("sum(a*bb)", "no attribute `bb`"),
        ("hz_* + 1", "put it in one of any"),
        ("any(hz_* > a_*)", "several patterns"),
        ("if(falls, a)", r"write if\(test, a, b\)"),
        ("if falls then a else b", r"write if\(test, a, b\)"),
        ("if(falls, site, 1)", "site is not a number"),
    ],
)
def test_mistakes(formula, message):
    with pytest.raises(AbmlError, match=message):
        derived(formula)


FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "`x*y`", "2", "0.5"]),
    lambda inner: (
        st.builds(
            "({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/", "<", "=", "and", "or"]), inner
        )
        | st.builds("({} {})".format, st.sampled_from(["-", "not"]), inner)
        | st.builds("if({}, {}, {})".format, inner, inner, inner)
        | st.builds("max({}, {})".format, inner, inner)
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(FORMULAS)
def test_a_formula_written_out_parses_back(formula):
    tree = parse_formula(formula, CASES.attributes)
    assert parse_formula(formula_text(tree), CASES.attributes) == tree
