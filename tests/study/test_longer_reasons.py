"""Lists, counts, pairs, formulas and patterns, from the study file to the saved model and the report."""

import json

import numpy as np
import pandas as pd
import pytest

from abml import ABCN2Classifier, Study, load_model, save_model
from abml.errors import AbmlError
from abml.rules.explanation import explain

pytestmark = pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")

REASONS = [
    "site in (north, east)",
    "2 of (nms_a = yes, nms_b = yes, age > 70)",
    "either rig > 0",
    "both rig is high",
    "(rest > postural)",
    "(count(nms_*) >= 1 or site = north)",
]


def table():
    random, count = np.random.RandomState(0), 160
    frame = pd.DataFrame(
        {
            "id": [f"P{n}" for n in range(count)],
            "age": random.randint(50, 90, count),
            "site": random.choice(["north", "east", "south", "west"], count),
            **{name: random.choice(["yes", "no"], count) for name in ("nms_a", "nms_b", "nms_c")},
            **{name: random.randint(0, 4, count) for name in ("rig_left", "rig_right")},
            **{name: random.rand(count).round(2) * 10 for name in ("rest", "postural", "spare")},
        }
    )
    frame.iloc[0] = ["P0", 80, "north", "yes", "no", "no", 3, 2, 7.0, 2.0, 1.0]
    frame.loc[1, "site"] = "Ultima Thule"
    frame["dx"] = np.where(frame.rest > frame.postural, "PD", "ET")
    for name in ("nms_b", "rig_right", "postural"):
        frame.loc[5:, name] = frame.loc[5:, name].where(random.rand(count - 5) > 0.1)
    return frame


@pytest.fixture
def opened(tmp_path):
    def study(history="", frame=None, header=""):
        (table() if frame is None else frame).to_csv(tmp_path / "t.csv", index=False)
        (tmp_path / "study.yaml").write_text(f"data: t.csv\nid: id\ntarget: dx\n{header}history:\n{history}")
        return Study.open(tmp_path / "study.yaml")

    return study


def said(study):
    return [str(reason) for reason in study.state.task.arguments[-1][1].because]


def saved(study, **options):
    save_model(study.model, study.path.with_name("model.json"), **options)
    return load_model(study.path.with_name("model.json"))


@pytest.mark.parametrize("step", ["argue: P0\n  because", "for: PD\n  rule"])
@pytest.mark.parametrize(
    "listed",
    [
        f"[{', '.join(REASONS)}]",
        f"[{', '.join(REASONS)}]".replace("east", '"east"'),
        f"[{', '.join(REASONS)}]".replace("yes, ", "yes,\n    "),
        " and ".join(REASONS),
        "".join(f"\n  - {reason}" for reason in REASONS),
    ],
)
def test_commas_in_brackets_do_not_cut_a_reason(opened, step, listed):
    study = opened(f"- {step}: {listed}\n")
    assert said(study) == REASONS
    study.record({"argue": "P0", "because": REASONS})
    assert said(Study.open(study.path)) == REASONS


def test_a_mistake_in_a_joined_reason_has_its_line(opened):
    with pytest.raises(AbmlError, match=r"line 7: site has no value `eats`"):
        opened("- argue: P0\n  because: [age > 1,\n    site in (north, eats)]\n")


def test_impossible_findings_take_them_too(opened):
    study = opened(
        header="impossible:\n- [site in (north, east), 2 of (nms_a, nms_b, age > 200), (rest > 99)]\n"
    )
    assert len(study.state.impossible[0].conditions) == 3


def test_the_estimator_takes_them():
    frame = table().set_index("id")
    fitted = ABCN2Classifier().fit(
        frame.drop(columns="dx"), frame.dx, arguments=[{"argue": "P0", "because": REASONS}]
    )
    [statement] = fitted.model_.statements
    assert list(map(str, statement.because)) == REASONS and statement.rules


@pytest.mark.parametrize("reason", REASONS)
def test_a_saved_model_predicts_the_same_from_the_columns_that_it_needs(opened, reason):
    # Neither the later nms_any nor the later north may change what the reason meant.
    study = opened(
        f"- argue: P0\n  because: [{reason}]\n- derive: nms_any\n  as: age > 55\n- derive: north\n  as: age > 60\n"
        "- rule: [nms_any = true, north = true]\n  for: PD\n"
    )
    model, frame = saved(study), table().drop(index=1)
    needed = frame[[attribute.name for attribute in model.inputs]]
    assert "*" not in " ".join(map(str, model.rules))
    assert [rule.conditions for rule in model.rules] == [rule.conditions for rule in study.model.rules]
    pd.testing.assert_frame_equal(model.predict_proba(needed), study.model.predict_proba(frame))


@pytest.mark.parametrize(("word", "worst"), [("either", np.fmax), ("both", np.minimum)])
def test_the_learner_picks_one_threshold_for_a_pair(opened, word, worst):
    frame = table()
    frame["dx"] = np.where(worst(frame.rig_left, frame.rig_right) > 1, "PD", "ET")
    review = opened(frame=frame).review({"argue": "P0", "because": [f"{word} rig is high"], "exactly": True})
    (condition,) = review.rule.conditions
    assert str(condition).startswith(f"{word} rig > 1") and not review.counter_examples
    assert review.argument.because[0].stands_for(condition)


def law(opened, reason):
    return opened(
        f"- forbid: '*'\n- rule: [{reason}]\n  for: PD\n  always: true\n- rule: [spare > 5]\n  for: ET\n",
        table().assign(dx=lambda t: np.where(t.index % 4, "ET", "PD")),
    ).model


def turns(model, **cells):
    case = table().iloc[:1].assign(**cells)
    return [" and ".join(map(str, turn.conditions)) for turn in explain(model, case, "P0").turns]


@pytest.mark.parametrize(
    ("reason", "cells", "expected"),
    [
        ("age in (60, 75)", {"age": None}, ["age = 60", "age = 75"]),
        ("(rest > postural)", {"rest": None}, ["rest > 2"]),
        ("(rest / 2 = postural + 1)", {"rest": None}, ["rest = 6"]),
        ("2 of (nms_a, nms_b, age > 70)", {"age": None}, ["age > 70"]),
        (
            "2 of (nms_a, nms_b, age > 70)",
            {"age": None, "nms_a": None},
            ["2 of (nms_a = yes, nms_b = yes, age > 70)"],
        ),
        ("both rig > 1", {"rig_right": None}, ["rig_right > 1"]),
    ],
)
def test_what_ifs(opened, reason, cells, expected):
    assert turns(law(opened, reason), **cells) == expected


def test_a_doubted_cell_matters_only_where_the_other_parts_leave_it_open(opened):
    model = law(opened, "2 of (nms_a, site = north, age > 70)")
    cases = table().iloc[[0, 0]].assign(site="Mars", age=[80, 60])
    assert model.predict(cases).tolist() == ["PD", "undecided"]


@pytest.mark.parametrize(
    "reason",
    [
        "site in (north, Ultima Thule)",
        "1 of (site in (north; ultima thule), age > 200)",
        '(site = "ultima thule" or age > 200)',
        "either town = Ultima Thule",
    ],
)
def test_one_person_s_value_stays_out_of_the_model_and_the_report(opened, abml, reason):
    frame = table()
    frame["town_left"] = frame["town_right"] = frame.pop("site") if "town" in reason else "x"
    if "town" in reason:
        frame.loc[2, "town_right"] = "Hyperborea"  # so that the sides' stand-ins differ
    study = opened(f"- argue: P1\n  because: [{reason}]\n  exactly: true\n", frame)
    others = frame.drop(index=[1, 2])
    pd.testing.assert_frame_equal(saved(study).predict_proba(others), study.model.predict_proba(others))
    assert abml("report", study.path, "--out", study.path.with_name("report.md")).code == 0
    for name in ("model.json", "report.md"):
        assert "thule" not in study.path.with_name(name).read_text().lower()


def test_the_learner_s_own_lists_are_saved_explained_and_audited(opened, abml):
    frame = table()
    frame["site"] = np.random.RandomState(1).choice(list("abcdefghijklmn"), len(frame))
    frame["dx"] = np.where(frame.site.isin(list("adfhkm")), "PD", "ET")
    study = opened(frame=frame)
    assert " in (" in str(study.model.rules[0])
    assert saved(study).predict(frame).tolist() == frame.dx.tolist()
    assert explain(study.model, frame.assign(site=None), "P0").turns
    assert abml("audit", study.path).code == 0


def test_audit_probes_and_report_read_them(opened, abml):
    study = opened("".join(f"- argue: P0\n  because: [{reason}]\n" for reason in REASONS))
    assert abml("audit", study.path).code == 0
    assert abml("report", study.path, "--out", study.path.with_name("report.md")).code == 0
    assert "on either side is above 0" in study.path.with_name("report.md").read_text()
    findings = {"rig_left": "3", "rig_right": "2", "rest": "1", "postural": "2"}
    because = ["both rig is high", "(rest < postural)"]
    study.record({"probe": findings, "verdict": "wrong", "is": "PD", "because": because})
    assert str(study.model.rules[-1]) == "IF both rig >= 2 AND (rest < postural) THEN PD"


def test_a_pattern_means_the_attributes_that_there_are_at_its_step(opened):
    study = opened(
        "- derive: nms_count\n  as: count(NMS_* = yes)\n  replaces: nms_*\n- forbid: [*_left, *tural]\n"
        "- derive: nms_left\n  as: age\n- argue: P0\n  because: nms_count > 0\n"
    )
    assert study.state.replaced == {"nms_a", "nms_b", "nms_c"}
    assert study.state.task.barred("PD") == study.state.replaced | {"rig_left", "postural"}
    saved(study)
    attributes = json.loads(study.path.with_name("model.json").read_text())["attributes"]
    assert 'count(nms_a = "yes", nms_b = "yes", nms_c = "yes")' in [
        entry.get("formula") for entry in attributes
    ]
    study.record({"forbid": ["*_right"]})
    assert "rig_right" in Study.open(study.path).state.task.barred("PD")
    with pytest.raises(AbmlError, match=r"no attribute matches `updrs_\*`"):
        study.record({"forbid": "updrs_*"})
