"""Arguments against, stated rules, trends, vetoes and edits, at the prompt."""

import pytest

from abml import AbmlError, Study


def steps(path):
    return list(map(str, Study.open(path).state.in_force.values()))


@pytest.mark.parametrize(
    "typed",
    [
        "against PMT because harmonics = yes",
        "against PMT: harmonics = yes",
        "against because harmonics = yes",
        "against harmonics = yes",
        "not PMT because harmonics = yes",
        "Not PT, because harmonics = yes",
        "no PMT because harmonics",
        "it is not PMT, because harmonics = yes",
        "it's not mt because harmonics = yes",
        "It isn’t PMT since harmonics = yes",
        "E45 is not PMT because harmonics = yes",
        "she doesn't have PMT because harmonics = yes",
        "it cannot be PMT because harmonics = yes",
        "it can't be PMT because harmonics = yes",
    ],
)
def test_an_argument_against_as_people_say_it(refine, study, typed):
    result = refine("argue E45 for EMT", typed, "exactly", "accept")
    assert "THEN NOT PMT" in result.after[1] and "E45 is not PMT also because>" in result.out
    assert steps(study) == ["argue E45 against PMT because harmonics = yes (exactly)"]


def test_a_component_is_known_by_the_start_of_its_name(refine, study):
    study.write_text(study.read_text().replace("PMT:", "parkinsonian:"))
    refine("argue E45", "it is not Parkinson's, because harmonics = yes", "accept")
    assert steps(study) == ["argue E45 against parkinsonian because harmonics = yes"]


def test_a_negated_finding_is_still_a_reason(refine, study):
    refine("argue E61 for PMT", "no harmonics", "accept")
    assert steps(study) == ["argue E61 for PMT because harmonics = no"]


def test_the_loop_asks_why_a_case_lacks_what_it_is_given(refine, study):
    result = refine("argue E99", "hint", "age > 60", "accept", "undo")
    assert "Why is E99 not EMT (ET or MT)?" in result.after[0] and "Why is E99 not EMT" in result.last
    assert str(Study.open(study).steps[0]).startswith("argue E99 against EMT because age > 60")


@pytest.mark.parametrize(
    "typed",
    [
        "rule postural_tremor > 0, age > 55 for EMT",
        "rule for EMT: postural_tremor > 0 and age > 55",
        "rule if postural_tremor > 0 and age > 55 then EMT",
        "rule IF postural tremor > 0, age > 55, THEN emt",
    ],
)
def test_a_rule_shows_who_contradicts_it(refine, study, typed):
    result = refine(typed, "source Consensus criteria, 2018", "hint", "accept", "cases")
    assert "Counter-examples: E99." in result.after[0]
    assert steps(study) == ["rule postural_tremor > 0, age > 55 for EMT (Consensus criteria, 2018)"]
    assert "It contradicts your rule IF postural_tremor > 0 AND age > 55 THEN EMT" in " ".join(
        result.last.split()
    )
    assert "contradict the rules you stated" in refine().out


def test_what_is_left_out_of_a_rule_or_a_trend_is_asked_for(refine, study):
    refine("rule", "harmonics = yes", "against PMT", "always", "accept", "trend rigidity", "for PMT")
    assert steps(study) == [
        "rule harmonics = yes against PMT (always)",
        "trend rigidity_left for PMT",
        "trend rigidity_right for PMT",
    ]


@pytest.mark.parametrize("script", [["veto R1"], ["object R1", "1"], ["object R1", "2"]])
def test_a_rule_is_vetoed_or_reversed(refine, study, script):
    rule = Study.open(study).model.rules[0]
    refine(*script)
    keys = [kept.key for kept in Study.open(study).model.rules]
    assert steps(study)[0] == f"veto {rule.conditions[0]} {rule.stance}" and rule.key not in keys
    stated = [statement.whole.key for statement in Study.open(study).model.statements]
    assert stated == [(*rule.key[:2], not rule.against, False)] * (script[-1] == "2")


STIFF = ["derive stiff as rigidity_left > 0 # Stiffness", "yes", "argue E61 for PMT", "stiff", "accept"]


def test_an_attribute_is_redefined_under_the_argument_that_rests_on_it(refine, study):
    refine(*STIFF)
    before = Study.open(study).model
    result = refine("edit stiff", "rigidity_left + rigidity_right > 0", "yes")
    edited = Study.open(study)
    assert [step.kind for step in edited.steps] == ["derive", "argue", "retract", "derive"]
    assert "In place of step 1" in result.last and edited.steps[-1].description == "Stiffness"
    [old], [new] = ([rule for rule in model.rules if rule.arguments] for model in (before, edited.model))
    assert new.conditions[0] == old.conditions[0] and new.right > old.right
    assert len(list(edited.replay())) == 5
    refine("undo")
    assert Study.open(study).model == before


def test_an_edit_that_breaks_a_later_step_is_refused(refine, study):
    refine(*STIFF)
    text = study.read_text()
    with pytest.raises(AbmlError, match="with step 1 edited, step 2 fails .*stiff = false"):
        Study.open(study).record({"derive": "stiff", "as": "rigidity_right > 0"}, in_place_of=1)
    with pytest.raises(AbmlError, match="half of an edit"):
        Study.open(study).record({"retract": 1, "edit": True})
    assert study.read_text() == text


def test_other_steps_are_edited(refine, study):
    refine(
        "argue E61 for PMT",
        "age > 60 # old",
        "accept",
        "rule sex = male for EMT",
        "accept",
        "trend age for PMT",
    )
    refine(
        "edit 1",
        "harmonics = no",
        "accept",
        "edit 2",
        "age < 70",
        "accept",
        "edit 3",
        "trend age against EMT",
    )
    assert steps(study)[1::2] == [
        "argue E61 for PMT because age > 60, harmonics = no",
        "rule sex = male, age < 70 for EMT",
        "trend age against EMT",
    ]
    assert Study.open(study).steps[4].note == "old"
    assert "step 1 is undone" in refine("edit 1").last


def test_the_report_gives_a_source_unless_it_names_a_case(abml, refine, study):
    refine(
        "rule harmonics = yes against PMT, source: Criteria of 2018",
        "accept",
        "rule age > 70 for PMT, source: The letter on E45, the retired pilot",
        "accept",
        "trend age for PMT",
        "veto R1",
    )
    abml("report", study, "--out", study.with_suffix(".md"), "--protocol", "folds")
    report = study.with_suffix(".md").read_text()
    assert "Source: Criteria of 2018" in report and "trend age for PMT" in report
    assert "rule age" in report and "E45" not in report and "pilot" not in report
