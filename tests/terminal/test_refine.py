"""With commands piped in."""

import errno
import os
import random
import re

import pytest
from rich.cells import cell_len

from abml import Study
from abml.study.state import steps_in_force
from abml.terminal.registry import COMMANDS, distinct_commands


def steps(study):
    return [str(step) for step in Study.open(study).steps]


def append(study, text):
    return lambda: study.write_text(study.read_text() + text)


def test_starts_with_the_most_critical_case_and_says_why(refine, study):
    critical = Study.open(study).critical_cases()[0]
    out = refine().out
    assert f"── {critical.case} is {critical.label} " in out
    assert "Picked because " + critical.why in " ".join(out.split())


def test_a_mixed_case_is_asked_about_each_component(refine, study):
    result = refine("argue E61 for EMT", "postural_tremor is high", "accept", "age > 69", "accept")
    assert "Why is E61 PMT" in result.after[2]
    assert [step.conclusion for step in Study.open(study).steps] == ["EMT", "PMT"]
    assert "It gives no rule" in result.last and re.search(r"error \S+ → \S+ → ", result.last)


def test_nothing_is_saved_before_accept_and_no_hint_comes_unasked(refine, study):
    before = study.read_bytes()
    result = refine("argue E61 for PMT", "rigidity_left > 0", "exactly", "hint", "abandon", "sex")
    assert "would exclude" not in "".join(result.after[:3])
    assert "harmonics = no would exclude E45, and lose 0" in result.after[3]
    assert "Not accepted, so not saved: E61 because sex = female" in result.out
    assert study.read_bytes() == before


def test_the_expert_is_told_at_once_what_the_table_makes_of_an_argument(refine, study):
    result = refine("argue E61 for PMT", "sex", "always", "accept", "undo")
    assert "The table gives it no support" in result.after[1] and "It gives no rule" in result.after[1]
    assert "A law: it decides alone." in result.after[2]
    assert "This step: hurt.\nTo take it back, type undo." in result.after[3]
    assert "This step: helped." in result.after[4]
    assert "    always: true\n" in study.read_text()


def test_a_reason_that_follows_a_hint_is_saved_as_such(refine, study):
    result = refine("argue E61 for PMT", "hint", "rigidity_left > 0", "age > 50", "accept")
    assert "rigidity_left = 2 speaks for PMT" in result.after[1]
    assert Study.open(study).steps[0].hinted == ("rigidity_left > 0",)


def test_the_learners_additions_are_marked_and_can_be_removed(refine, study):
    study.write_text(study.read_text().replace("history:", "settings: {method: thesis}\nhistory:"))
    result = refine("argue E61 for PMT", "sex", "drop 2", "undo", "exactly", "extend", "exactly", "accept")
    assert "← added by the learner" in result.after[1] and "The learner's part hides" in result.after[1]
    assert "added by the learner" not in result.after[2]
    assert "Covers 26 cases: 13 right, 13 wrong" in result.after[4]
    assert result.after[5] == result.after[1]
    assert steps(study) == ["argue E61 for PMT because sex = female (exactly)"]


def test_a_new_threshold_replaces_the_old_and_undo_brings_it_back(refine, study):
    refine("argue E61 for PMT", "age > 50, age < 90", "age > 60", "age > 65", "undo", "despite sex", "accept")
    assert steps(study) == ["argue E61 for PMT because age > 60, age < 90, despite sex = female"]


def test_relabelling_a_counter_example_keeps_the_draft(refine, study):
    result = refine(
        "argue E61 for PMT", "rigidity_left > 0", "exactly", "relabel E45 MT # re-examined", "accept"
    )
    assert "0 wrong" in result.after[3]
    relabel, argue = Study.open(study).steps
    assert (str(relabel), relabel.note, argue.counter_examples) == (
        "relabel E45 to MT",
        "re-examined",
        ("E45",),
    )


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("postural tremor high", "postural_tremor is high"),
        ("no harmonics", "harmonics = no"),
        ("Tremor start right", "tremor_start = right"),
        ("history = yes", "history = yes"),
        ("because history", "history = yes"),
    ],
)
def test_hurried_reasons_are_saved_in_full(refine, study, typed, saved):
    refine("argue E61", typed, "accept")
    assert Study.open(study).steps[0].because == (saved,)


def test_mistakes_get_a_way_forward(refine, study):
    answers = {
        "acept": "did you mean `accept`?",
        "harmonicz = no": "did you mean `harmonics`?",
        "rigidity is high": "rigidity_left or rigidity_right",
        "his arm is stiff": "`rigidity_left`",
        "age < 20": "E61 has age = 70",
        "not tremor_start": "!",
        "accept": "type a reason first",
        "undo": "nothing to undo",
        "object R99": "there is no rule R99",
        "harmonics": "E61's value is `no`, so your reason reads harmonics = no",
    }
    result = refine("argue E61", *answers)
    assert [
        typed for typed, out in zip(answers, result.after[1:], strict=False) if answers[typed] not in out
    ] == []
    assert steps(study) == []


def test_no_line_ends_the_loop_or_damages_the_study(refine, study):
    rng = random.Random(0)
    words = [
        "",
        "E61",
        "E45",
        "MT",
        "to",
        "for",
        "PMT",
        "age",
        "is high",
        "1",
        "R1",
        "#",
        "`",
        '"',
        "as",
        "x",
    ]
    words += [
        "(",
        ",",
        "²",
        "\x00",
        "[/]",
        "{",
        "sex",
        "-1",
        "=",
        "despite",
        "yes",
        "\\",
        "*",
        "rigidity_left",
    ]
    names = [name for name, entry in COMMANDS.items() if entry.name not in ("quit", "report", "probes")]
    lines = [
        " ".join([rng.choice(names + words), *rng.choices(words, k=rng.randrange(3))]) for _ in range(500)
    ]
    refine(*lines, "x" * 20_000, "", "", "undo 99999", "abandon", "note the end")
    assert Study.open(study).steps[-1].note == "the end"


def test_undo_goes_back_step_by_step_and_returns_to_the_case(refine, study):
    result = refine("forbid age", "argue E100", "harmonics", "accept", "undo", "undo", "history")
    opened = Study.open(study)
    assert list(steps_in_force(opened.steps)) == [3, 4] and opened.model == opened.at(0).model
    assert "Why is E100" in result.after[4]
    assert result.last.count("(undone)") == 2


def test_deriving_step_by_step_offers_either_side(refine, study):
    refine("derive rigidity", "", "replace", "derive gone = age - 1", "no", "derive half = age / 2", "quit")
    (derive,) = Study.open(study).steps
    assert (derive.formula, derive.replaces) == (
        "max(rigidity_left, rigidity_right)",
        ("rigidity_left", "rigidity_right"),
    )


def test_objecting_leads_to_a_covered_case_or_to_forbidding(refine, study):
    opened = Study.open(study)
    rule = opened.model.rules[0]
    result = refine("rules", "object R1", "3", "object 1", "5")
    case = re.search(r"── (\w+) is ", result.after[2])[1]
    assert rule.covers(opened.state.task.cases)[opened.cohort.row_of(case)]
    banned = rule.conditions[0].attribute
    assert steps(study) == [f"forbid {banned}"]
    assert all(c.attribute != banned for kept in Study.open(study).model.rules for c in kept.conditions)


def test_says_when_nothing_is_left(refine, study):
    result = refine(*["skip"] * 53, "sex")
    assert "Nothing is left to argue" in result.out and "no case is being argued" in result.last
    assert Study.open(study).critical_cases() == []


def test_sealed_cases_reach_no_screen(refine, study):
    tour = ["argue E61 for PMT", "derive a = age + 0", "no", "rigidity_left > 0", "exactly", "hint", "cases"]
    result = refine(*tour, "rules", "why", "show SEALED", "tremor_start = elsew", "find age")
    assert not re.search(r"SEALED\d|7777|elsewhere", result.out)
    asked = [f"{name} SEALED1" for name in ("show", "why", "compare", "skip", "relabel")]
    result = refine("argue E61", "sex", *asked, "abandon", "argue sealed1")
    assert all("is sealed" in out for out in [*result.after[2:7], result.last])


def test_an_edit_made_meanwhile_is_kept(refine, study):
    edit = append(study, "  - forbid: sex  # by hand\n")
    result = refine("note first", "argue E100", "harmonics", edit, "accept")
    assert "was edited meanwhile" in result.last and "# by hand" in study.read_text()
    assert steps(study) == ["note", "forbid sex", "argue E100 for EMT because harmonics = no"]


def test_undo_does_not_take_back_a_step_that_was_never_shown(refine, study):
    result = refine("argue E100", "note first", append(study, "  - forbid: sex\n"), "undo")
    assert "nothing was undone" in result.last and steps(study) == ["note", "forbid sex"]


def test_a_half_made_edit_is_not_overwritten_and_the_argument_waits(refine, study):
    sound = study.read_text()

    def mend():
        assert study.read_text() == sound + "  - forbid: [sex\n"
        study.write_text(sound)

    result = refine("argue E100", "harmonics", append(study, "  - forbid: [sex\n"), "accept", mend, "accept")
    assert "Nothing can be saved until the file is mended" in result.after[2]
    assert steps(study) == ["argue E100 for EMT because harmonics = no"]


def test_a_full_disk_loses_neither_the_file_nor_the_argument(refine, study, monkeypatch):
    before, fsync = study.read_bytes(), os.fsync

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def make_room():
        assert study.read_bytes() == before
        monkeypatch.setattr(os, "fsync", fsync)

    def fill():
        monkeypatch.setattr(os, "fsync", full)

    result = refine("argue E100", "harmonics", fill, "accept in my words", make_room, "accept")
    assert "No space left" in result.after[2] and "Saved" not in result.after[2]
    assert [step.note for step in Study.open(study).steps] == ["in my words"]


def test_users_text_stays_text(refine, study, monkeypatch):
    table = study.with_name("tremor.csv")
    table.write_text(table.read_text().replace("female", "[bold red]:smile:\x1b]0;x\x07"))
    result = refine("argue E61", "sex", "accept [/] \x1b[2J {x}", "history", "rules")
    assert "\x1b" not in result.out and "\x07" not in result.out
    assert r"[bold red]:smile:\x1b]0;x\x07" in result.after[1]
    assert r"[/] \x1b[2J {x}" in result.after[3]


@pytest.mark.parametrize("columns", [24, 40, 80])
def test_no_line_is_wider_than_the_window(refine, columns):
    script = [
        "argue E61",
        "sex",
        "exactly",
        "hint",
        "accept",
        "derive d = age * 2",
        "y",
        "rules",
        "why",
        "help",
    ]
    out = refine(*script, "history", "cases", "changes", columns=columns).out
    assert max(map(cell_len, out.splitlines())) <= columns


def test_writes_the_report_but_never_over_the_table(refine, study, monkeypatch):
    written = []
    monkeypatch.setattr("abml.report.write_report", lambda opened, path, **_: written.append(path))
    result = refine("report", f"report {study.with_name('tremor.csv')}")
    assert written == [study.with_suffix(".html")] and "would overwrite it" in result.last


def test_every_command_is_in_the_manual_and_in_help(refine, request):
    manual, shown = (request.config.rootpath / "docs/refine.md").read_text("utf-8"), refine("help").last
    assert [c.name for c in distinct_commands() if f"`{c.name}" not in manual or c.usage not in shown] == []
