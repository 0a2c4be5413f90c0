import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from abml import Study
from abml.audit import discover
from abml.evaluate.folds import Folds
from abml.refine.suggestions import previewed
from abml.study.evaluation import evaluate
from abml.study.suggested import swap_for
from benchmarks.suggestions import gains, tremor
from benchmarks.tremor import new_patients

CASES = 160


def study_of(folder, table, ill, more=""):
    table = pd.DataFrame(table).assign(diagnosis=np.where(ill, "ill", "well"))
    table.rename_axis("id").to_csv(folder / "table.csv")
    (folder / "study.yaml").write_text(f"data: table.csv\nid: id\ntarget: diagnosis\n{more}\n", "utf-8")
    return Study.open(folder / "study.yaml")


def sided(seed=0, cases=CASES):
    random = np.random.RandomState(seed)
    left, right = random.binomial(3, 0.15, (2, cases))
    table = {"stiff_left": left, "stiff_right": right, "age": random.randint(40, 90, cases)}
    return table, (left + right > 0) ^ (random.rand(cases) < 0.08)


def planted():
    random = np.random.RandomState(1)
    a, b, c, d = random.lognormal(2, 0.6, (4, CASES)).round(2)
    items = random.rand(8, CASES) < 0.4
    ticks = np.where(items, "yes", "no")
    grades = np.array(["none", "mild", "severe"])[random.binomial(2, 0.2, (2, CASES))]
    scale = "{kind: ordinal, values: [none, mild, severe]}"
    yield {"Grip L": a, "Grip R": b}, np.minimum(a, b) < 5, "min(`Grip L`, `Grip R`)", ""
    yield {"leftArm": a, "rightArm": b}, abs(a - b) > 4, "abs(leftArm - rightArm)", ""
    yield {"l_ear": ticks[0], "r_ear": ticks[1]}, items[0] != items[1], "l_ear != r_ear", ""
    yield {"l_ear": ticks[0], "r_ear": ticks[1]}, items[0] & items[1], "l_ear and r_ear", ""
    yield (
        {"pain_left": grades[0], "pain_right": grades[1]},
        (grades != "none").any(axis=0),
        'any(pain_left > "none", pain_right > "none")',
        f"attributes: {{pain_left: {scale}, pain_right: {scale}}}",
    )
    yield {"sleep_hours": a + 1, "work_hours": b}, a + 1 > b, "sleep_hours > work_hours", ""
    units = "attributes: {waist: {unit: cm}, height: {unit: cm}}"
    yield {"waist": a, "height": b * 20}, b / a > 1.5, "height / waist", units
    checklist = {f"q{n}": column for n, column in enumerate(ticks)}
    yield checklist, items.sum(axis=0) > 3, f"count({', '.join(checklist)})", ""
    yield (
        {"size_left": a, "size_right": b, "hz_left": c + 100, "hz_right": d + 100},
        np.where(a >= b, c, d) > 7,
        "if(size_left >= size_right, hz_left, hz_right)",
        "",
    )


@pytest.mark.parametrize(("table", "ill", "formula", "more"), list(planted()))
def test_a_planted_attribute_comes_first_and_can_be_recorded(tmp_path, table, ill, formula, more):
    study = study_of(tmp_path, table, ill, more)
    before, steps = study.path.read_text("utf-8"), study.suggestions()
    assert (steps[0]["as"], study.path.read_text("utf-8")) == (formula, before)
    for step in reversed(steps):
        study.record(step)
    assert Study.open(study.path).suggestions() == []


def test_suggestions_lift_accuracy_on_new_patients(tmp_path):
    studies = (source.opened(tmp_path, source.frame) for source in map(tremor, range(3)))
    assert np.mean([gains(study, study.suggestions()[:6], new_patients())[2] for study in studies]) > 0.02


def test_noise_seldom_brings_any(tmp_path):
    source = tremor(0)
    shuffles = (np.random.RandomState(seed).permutation(source.frame.diagnosis) for seed in range(20))
    lists = [source.opened(tmp_path, source.frame.assign(diagnosis=one)).suggestions() for one in shuffles]
    assert lists.count([]) >= 18


def test_one_persons_many_rows_are_one_case(tmp_path):
    table, ill = sided(cases=10)
    visits = pd.DataFrame(table).assign(ward=range(10)).iloc[np.arange(200) % 10].reset_index(drop=True)
    assert study_of(tmp_path, visits.drop(columns="ward"), np.tile(ill, 20)).suggestions()
    assert study_of(tmp_path, visits, np.tile(ill, 20), "group: ward").suggestions() == []


def test_sealed_cases_have_no_say(tmp_path):
    table, ill = sided()
    holdout, few = f"holdout: {list(range(12, CASES))}", np.arange(CASES) < 12
    assert study_of(tmp_path, table, ill).suggestions()
    assert study_of(tmp_path, table, np.where(few, np.arange(CASES) % 2, ill), holdout).suggestions() == []


@pytest.mark.parametrize(
    "step",
    [
        {"forbid": "stiff_left"},
        {"forbid": "stiff_left", "for": "ill"},
        {"derive": "stiff", "as": "stiff_right > 0 or stiff_left > 0"},
        {"derive": "stiff", "as": "max(stiff_left, stiff_right)", "replaces": ["stiff_left", "stiff_right"]},
    ],
)
def test_what_is_forbidden_or_derived_is_left_out(tmp_path, step):
    study = study_of(tmp_path, *sided())
    assert study.suggestions()[0]["replaces"] == ["stiff_left", "stiff_right"]
    study.record(step)
    assert not [step for step in study.suggestions() if "replaces" in step]


def test_a_name_that_is_taken_is_not_used(tmp_path):
    study = study_of(tmp_path, *sided())
    study.record({"derive": "stiff_either_side", "as": "age > 60"})
    assert study.suggestions()[0]["derive"] == "stiff_either_side_2"


@pytest.mark.parametrize("cases", [2, 5])
def test_a_tiny_table_brings_none(tmp_path, cases):
    assert study_of(tmp_path, sided(cases=cases)[0], np.arange(cases) % 2).suggestions() == []


def test_the_score_shown_is_the_score_once_taken(tmp_path):
    source = tremor(1)
    study = source.opened(tmp_path, source.frame)
    last = previewed(study)[-1]
    study.record(last.step)
    assert Study.open(study.path).at().score == last.score


def test_a_fold_gets_only_what_its_own_cases_suggest(tmp_path):
    source = tremor(1)
    study = source.opened(tmp_path, source.frame)
    for step in study.suggestions():
        study.record(step)
    state, withdrawn = study.state, set()
    for test in Folds.deal(state.task.labels, None, 5, 1, 0).tests:
        swap = swap_for(state, ~test)
        task = swap.applied(state.task)
        used = [d for d in task.derivations if (d.name, None) not in task.forbidden]
        # With other classes in its test cases, the fold would still have been offered all that it uses.
        labels = np.where(test, (state.task.labels + 1) % 3, state.task.labels)
        blind = replace(state.cohort, task=replace(state.cohort.task, labels=labels))
        assert {d.name for d in used} & set(swap_for(replace(state, cohort=blind), ~test).withdrawn) == set()
        inputs = {name for derivation in used for name in derivation.inputs}
        assert all(name in inputs for name in state.replaced if (name, None) in task.forbidden)
        withdrawn |= swap.withdrawn
    assert withdrawn


def test_an_attribute_that_no_fold_finds_earns_nothing(tmp_path):
    random = np.random.RandomState(0)
    table = {"dose": random.rand(60), "weight": random.rand(60) + 50}
    ill = np.round(table["dose"] + table["weight"] - 50) == 1
    step = {"derive": "fitted", "as": "abs(dose + weight - 51) < 0.5", "replaces": ["dose"]}
    study = study_of(tmp_path, table, ill)
    assert study.preview(step).score.brier < study.at().score.brier - 0.02
    study.record(step | {"suggested": True})
    assert study.at().score.brier == pytest.approx(study.at(0).score.brier, abs=1e-6)
    before, after = evaluate(study, "folds", baselines=False).results
    assert np.allclose(before.scores.probabilities, after.scores.probabilities)
    # Nor by way of an argument.
    argument = {"argue": str(ill.argmax()), "because": "fitted = true"}
    swap = swap_for(study.preview(argument).state, np.arange(60) > 10)
    assert swap.applied(study.preview(argument).task).arguments[0][1].hinted
    assert study.preview(argument).score


def test_the_command(tmp_path, abml):
    study = study_of(tmp_path, *sided())
    out = abml("suggest", study.path).out
    assert "1 stiff_either_side" in out and "Mean error" in out
    assert [
        one["step"] for one in json.loads(abml("suggest", study.path, "--json").out)
    ] == study.suggestions()
    study.record({"forbid": "stiff_left"})
    assert "Nothing to suggest" in abml("suggest", study.path).out


def test_discovery_compares_attributes_and_pays_for_it(tmp_path):
    rest, postural = np.random.RandomState(0).lognormal(0, 1, (2, CASES)).round(3)
    unlike = discover(study_of(tmp_path, {"rest": rest, "held": postural}, rest > postural), 1)
    study = study_of(tmp_path, {"rest_tremor": rest, "held_tremor": postural}, rest > postural)
    found = discover(study, 1)
    best = min(found.regularities, key=lambda regularity: regularity.p_value)
    assert (best.rule.wrong, set(best.rule.attributes)) == (0, {"rest_tremor", "held_tremor"})
    assert found.tried[0] == unlike.tried[0] + 4  # both ways, for either class
    study.record(best.argument)
