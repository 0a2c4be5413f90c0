"""Whatever is typed, a parser gives a result or an AbmlError. Any other exception fails the test."""

import copy
import json
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abml import Study, load_model
from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.formulas import Derivation
from abml.data.table import Table
from abml.errors import AbmlError
from abml.rules.condition import Condition
from abml.rules.model_file import model_as_json
from abml.rules.syntax import parse_reason, split_reasons

pytestmark = pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")

FRAME = pd.DataFrame(
    {
        "id": [f"E{n}" for n in range(1, 25)],
        "age": [70, 40, 65, None] * 6,
        "gait": ["slow, stiff", "normal", "slow, stiff", "normal"] * 6,
        "stage": ["II", "I", "III", "I"] * 6,
        "x=False": [True, False, False, True] * 6,
        "dx": ["PT", "ET", "MT", "ET"] * 6,
    }
)
CASES = infer_cases(Table(FRAME), {"stage": Attribute("stage", "ordinal", ("I", "II", "III"))}, ["id", "dx"])
STUDY = """format: 1
data: t.csv
id: id
target: dx
holdout: [E23, E24]
components: {EMT: [ET, MT], PMT: [PT, MT]}
costs: {PT: {ET: 2}}
settings: {seed: 0, max_conditions: 3}
attributes:
  stage: {kind: ordinal, values: [I, II, III]}
history:
  - derive: old
    as: any(age > 60, stage >= II)
  - argue: E1
    for: PMT
    because: [old, age >= 50]
    despite: [stage is high]
  - forbid: gait
  - relabel: E2
    to: MT
  - skip: E3
  - retract: 4
"""

NAMES = st.sampled_from(["age", "AGE", "gait", "stage", "x=False", "`x=False`", "`age`", "dx"])
VALUES = st.sampled_from(
    ["70", "-1e3", "1e999", "0", "1,5", "II", "true", '"slow, stiff"', "“normal”", "high", "missing"]
)
SIGNS = st.sampled_from(["=", "!=", "<", ">=", "≥", "is", "is not", "+", "-", "*", "/", "and", "or"])
NOISE = st.sampled_from([*"`\"'(),:[]{}#&*!|>\\\t\n\0", "not", "any(", "²", "٣"]) | st.text(max_size=3)
SOUP = st.lists(NAMES | VALUES | SIGNS | NOISE, max_size=7).map(" ".join)
FUNCTIONS = st.sampled_from(
    ["abs", "missing", "any", "all", "count", "sum", "min", "max", "mean", "not", "-"]
)
FORMULAS = st.recursive(
    NAMES | VALUES,
    lambda inner: (
        st.builds("({} {} {})".format, inner, SIGNS, inner)
        | st.builds("{}({})".format, FUNCTIONS, st.lists(inner, min_size=1, max_size=3).map(", ".join))
    ),
    max_leaves=4,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NAMES | VALUES | SOUP,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsers")
    FRAME.to_csv(folder / "t.csv", index=False)
    return folder


def opened(folder, text):
    (folder / "study.yaml").write_bytes(text.encode())
    return Study.open(folder / "study.yaml")


@pytest.fixture(scope="module")
def model(folder):
    return opened(folder, STUDY).model


@settings(max_examples=300)
@given(st.builds("{} {} {}".format, NAMES, SIGNS, VALUES) | SOUP)
def test_a_reason_is_true_of_its_case_and_prints_back(text):
    try:
        reasons = [parse_reason(part, CASES, 0) for part in split_reasons(text, CASES.attributes)]
    except AbmlError:
        return
    for reason in reasons:
        assert parse_reason(str(reason), CASES, 0) == reason
        assert not isinstance(reason, Condition) or reason.holds(CASES)[0]


@settings(max_examples=300)
@given(FORMULAS | SOUP)
def test_a_formula_that_parses_can_be_computed(text):
    try:
        derivation = Derivation.parse(Attribute("new"), text, CASES.attributes)
    except AbmlError:
        return
    column = derivation.extend(CASES).columns["new"]
    assert column.shape == (len(CASES),) and not np.isinf(column).any()


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 999), NAMES | VALUES | NOISE | st.just("")), min_size=1, max_size=2))
def test_a_damaged_study_opens_or_names_a_place(folder, edits):
    pieces = re.findall(r"\w+|\s+|.", STUDY)
    for at, text in edits:
        pieces[at % len(pieces)] = text
    try:
        study = opened(folder, "".join(pieces))
    except AbmlError as error:
        assert str(folder) in error.place
    else:
        assert len(study.cases) >= 22


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_model_is_refused_or_gives_probabilities(folder, model, data):
    content = holder = copy.deepcopy(model_as_json(model))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 4))):
            break
        holder = holder[key]
    holder[key] = data.draw(JSON)
    (folder / "model.json").write_text(json.dumps(content))
    with suppress(AbmlError):
        assert np.allclose(load_model(folder / "model.json").predict_proba(FRAME).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n  ", "\n\t"),
        ("target: dx", "Target: “DX”"),
        ("argue: E1\n    for: PMT", "Argue: e1\n    FOR: pmt"),
        (">=", "≥"),
        ("age > 60", "age – 60 > 0"),
        ("[stage is high]", "Stage IS high"),
        ("[old, age >= 50]", "old, `age` >= 50"),
    ],
)
def test_a_study_as_people_type_it_gives_the_same_rules(folder, model, old, new):
    assert old in STUDY
    assert opened(folder, STUDY.replace(old, new)).model.rules == model.rules


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id: id", "id: id\nid: age", "line 4: `id` is repeated from line 3"),
        ("format: 1", "format: 2\nfuture: 1", "line 1: .* upgrade"),
        ("format: 1\n", ALIASES, "aliases may stand for at most 100,000"),
        ("[E23, E24]", "[" * 500 + "]" * 500, "line 5: .* at most 20 deep"),
        ("age > 60", "(" * 500 + "age" + ")" * 500, "at most 100 deep"),
        ("age > 60", "age" + " + 1" * 500, "at most 100 deep"),
    ],
)
def test_an_unclear_or_oversized_study_is_refused(folder, old, new, message):
    with pytest.raises(AbmlError, match=message):
        opened(folder, STUDY.replace(old, new))
