import json
import shutil

import pytest

from abml import Study

SLOW = {"derive": "slow", "as": "bradykinesia_left > 0"}
OTHER_SLOW = {"derive": "slow", "as": "bradykinesia_right > 0"}


@pytest.fixture
def experts(clinic, tmp_path):
    """Two copies of a study with two steps, each continued under another name."""

    def continued(*own):
        made = clinic()
        made.study.record({"derive": "old", "as": "age > 60", "by": "both"})
        made.study.record({"forbid": "education", "by": "both"})
        case = made.study.cases.query("diagnosis == 'PT' and age > 70").index[0]
        studies = []
        for name, steps in zip(("first", "second"), own, strict=True):
            studies.append(study := Study.open(shutil.copy(made.path, tmp_path / f"{name}.yaml")))
            for step in steps:
                step = {key: case if value == "CASE" else value for key, value in step.items()}
                number = step.pop("in_place_of", None)
                study.record({**step, "by": name}, number)
        return [study.path for study in studies]

    return continued


def test_a_merged_study_keeps_each_author_and_each_retractions_target(abml, experts, tmp_path):
    first = [SLOW, {"argue": "CASE", "because": "old"}, {"retract": 2}, {"derive": "x", "as": "age + 1"}]
    second = [
        {"derive": "x", "as": "age + 2"},
        {"retract": 3},
        SLOW,
        {"retract": 2},
        {"rule": "slow = true", "for": "PMT"},
    ]
    out = tmp_path / "joint" / "both.yaml"
    result = abml("merge", *experts(first, second), "--out", out)
    assert result.code == 0, result.err
    merged = Study.open(out)
    assert [step.by for step in merged.steps] == ["both"] * 2 + ["first"] * 4 + ["second"] * 5
    assert [step.cancels for step in merged.steps if step.cancels] == [2, 7]
    assert [step.note for step in merged.steps[8:10]] == ["Agrees with step 3.", "Agrees with step 5."]
    assert {statement.by for statement in merged.model.statements} == {"first", "second"}
    assert [d.formula for d in merged.state.derivations] == ["age > 60", SLOW["as"], "age + 1"]
    assert not merged.state.aside and abml("replay", out).code == 0
    assert abml("merge", out, tmp_path / "second.yaml", "--out", tmp_path / "again.yaml").code == 0
    assert Study.open(tmp_path / "again.yaml").steps == merged.steps
    assert "never overwrites" in abml("merge", *[tmp_path / "first.yaml"] * 2, "--out", out).err


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ({"forbid": "sex", "in_place_of": 2}, {"retract": 2}, "the other has undone it"),
        (
            {"derive": "old", "as": "age < 60", "in_place_of": 1},
            {"trend": "old", "for": "PMT"},
            "mean something else",
        ),
        (SLOW, OTHER_SLOW, "slow as bradykinesia_right > 0"),
        ({"relabel": "CASE", "to": "ET"}, {"relabel": "CASE", "to": "MT"}, "to MT"),
        (
            {"relabel": "CASE", "to": "ET"},
            {"argue": "CASE", "for": "PMT", "because": "old"},
            "step 3 of second.yaml",
        ),
        ({"rule": "age > 60", "for": "PMT"}, {"rule": "age > 65", "against": "PMT"}, "age > 65 against PMT"),
        ({"trend": "age", "for": "PMT"}, {"trend": "age", "against": "PMT"}, "trend age against PMT"),
        ({"argue": "CASE", "because": "old"}, {"retract": 1}, "step 3 of first.yaml"),
        (
            {"argue": "CASE", "because": "old"},
            {"derive": "old", "as": "age > 65", "in_place_of": 1},
            "mean something else",
        ),
    ],
)
def test_a_conflict_is_named_and_nothing_is_written(abml, experts, tmp_path, first, second, named):
    result = abml("merge", *experts([first], [second]), "--out", tmp_path / "both.yaml")
    assert result.code == 2 and named in result.err and not (tmp_path / "both.yaml").exists()


def test_a_step_that_one_undid_and_the_other_undid_and_restored_stays_undone(abml, experts, tmp_path):
    paths = experts([{"retract": 2}], [{"retract": 2}, {"retract": 3}])
    assert abml("merge", *paths, "--out", tmp_path / "both.yaml").code == 0
    assert not Study.open(tmp_path / "both.yaml").state.task.forbidden


def test_studies_with_other_seals_are_not_merged(abml, experts, tmp_path):
    first, _ = experts([], [])
    other = tmp_path / "other.yaml"
    abml(
        "init", tmp_path / "patients.csv", "--target", "diagnosis", "--id", "id", "--seed", 1, "--out", other
    )
    assert "differ in their sealed cases" in abml("merge", first, other, "--out", tmp_path / "both.yaml").err
    unsealed = set(Study.open(first).cases.index) & set(Study.open(other).cases.index)
    assert json.loads(abml("compare", first, other, "--json").out)["answers"]["cases"] == len(unsealed)


def test_a_comparison_says_where_two_experts_agree_and_differ(abml, experts):
    agreed = {"rule": "old = true", "for": "PMT"}
    first = [SLOW, agreed, {"rule": "sex = male", "for": "EMT", "always": True}]
    paths = experts(first, [OTHER_SLOW, agreed, {"veto": "age > 60", "for": "EMT"}])
    found = json.loads(abml("compare", *paths, "--json").out)
    assert found["arguments"]["both"] == ["rule old = true for PMT"]
    assert (found["arguments"]["first"], found["arguments"]["second"]) == (
        ["rule sex = male for EMT (always)"],
        [],
    )
    assert found["attributes"]["differing"] == [
        ["slow as bradykinesia_left > 0", "slow as bradykinesia_right > 0"]
    ]
    assert (found["advice"]["both"], found["advice"]["second"]) == (
        ["forbid education"],
        ["veto age > 60 for EMT"],
    )
    one, other = (study.model.predict(study.cohort.table.frame) for study in map(Study.open, paths))
    assert (
        [entry["case"] for entry in found["answers"]["differing"]] == one.index[one != other].tolist() != []
    )
    assert "They differ on" in abml("compare", *paths).out


def test_a_comparison_keeps_each_threshold_and_tells_a_law_from_a_rule(abml, experts):
    younger, older = ({"rule": f"age > {age}", "for": "PMT"} for age in (50, 70))
    male = {"rule": "sex = male", "for": "EMT"}
    paths = experts([younger, older, {**male, "always": True}], [younger, male])
    found = json.loads(abml("compare", *paths, "--json").out)
    assert found["arguments"] == {
        "both": ["rule age > 50 for PMT"],
        "differing": [["rule sex = male for EMT (always)", "rule sex = male for EMT"]],
        "first": ["rule age > 70 for PMT"],
        "second": [],
    }
    rules = found["rules"]
    listed = [*rules["both"], *(one for one, _ in rules["differing"]), *rules["first"]]
    assert sorted(listed) == sorted(map(str, Study.open(paths[0]).model.rules))


def test_an_experts_own_qualification_of_a_shared_rule_is_no_conflict(abml, experts, tmp_path):
    shared = {"rule": "age > 50", "for": "PMT"}
    paths = experts([shared, {"rule": "age > 80", "against": "PMT"}], [shared])
    assert abml("merge", *paths, "--out", tmp_path / "both.yaml").code == 0
