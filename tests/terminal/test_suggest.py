from abml import Study


def test_a_number_takes_a_suggestion_and_undo_takes_it_back(refine, study):
    offered = Study.open(study).suggestions()[0]
    result = refine("suggest", "9", "1 # Either arm counts.", "undo", "suggest", "none")
    assert offered["as"] in result.after[0] and offered["as"] in result.after[4]
    assert "no suggestion `9`" in result.after[1]
    assert f"Saved step 1: derive {offered['derive']}" in result.after[2]
    taken, _ = Study.open(study).steps
    assert (taken.suggested, taken.note, taken.by) == (True, "Either arm counts.", "tester")


def test_a_command_leaves_the_list(refine, study):
    assert "IF " in refine("suggest", "rules").last
    assert Study.open(study).steps == ()


def test_a_suggestion_that_is_typed_again_is_still_one(refine, study):
    formula = Study.open(study).suggestions()[0]["as"]
    refine(
        "suggest", "", f"derive mine as {formula.replace(', ', ',')}", "yes", "derive old as age > 70", "yes"
    )
    assert [step.suggested for step in Study.open(study).steps] == [True, False]
