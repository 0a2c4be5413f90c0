"""Through a real pseudo-terminal."""

import json
import re
import signal
import sys

import pytest

from abml import Study
from abml.rules.model_file import model_as_json

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

import pexpect  # noqa: E402

from benchmarks.window import Window  # noqa: E402

DERIVE = {"derive": "rigidity", "as": "any(rigidity_left > 0, rigidity_right > 0)"}
REASONS = ["rigidity = true", "harmonics = no", "tremor_start != both"]


def replayed(abml, study):
    return json.loads(abml("replay", study, "--json").out)["model"]


def test_the_story_of_e61_survives_a_kill_and_replays_to_the_same_model(study, abml):
    twin = study.with_name("twin.yaml")
    twin.write_text(study.read_text())
    with Window(study, "--by", "tester", lines=60) as window:
        assert "Why is E61 PMT (PT or MT)?" in window.enter("argue E61 for PMT")
        preview = window.enter(f"derive rigidity as {DERIVE['as']}")
        assert re.search(r"ET .* true 2, false 24", preview)
        assert Study.open(study).steps == ()
        window.enter("yes")

        window.enter("rigidity")
        answer = window.enter("exactly").rpartition("Your rule")[2]
        assert "Covers 27 cases: 25 right, 2 wrong" in answer
        assert "Counter-examples: E45, E30." in answer
        assert re.search(r"harmonics +no +yes +·", answer)

        answer = window.enter("harmonics = no").rpartition("Your rule")[2]
        assert "Counter-examples: E30." in answer
        assert re.search(r"tremor_start +right +both", answer)
        assert not re.search(r"^(harmonics|rigidity) ", answer, re.M)

        assert "25 right, 0 wrong" in window.enter("tremor_start != both")
        assert len(Study.open(study).steps) == 1
        assert "Now the other part of E61: EMT" in window.enter("accept Stiff, and it began on one side.")
        shown = window.enter("rules").rpartition(" rules ─")[2]
        window.enter("postural_tremor is high")

        refused = abml("refine", study)
        assert refused.code == 2 and "another `abml refine` has this study open" in refused.err
        window.process.kill(signal.SIGKILL)
        window.wait(pexpect.EOF)

    argued = Study.open(study).steps[-1]
    assert (argued.case, list(argued.because), argued.counter_examples) == ("E61", REASONS, ("E45", "E30"))
    assert (argued.by, argued.note) == ("tester", "Stiff, and it began on one side.")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d", argued.at)
    assert study.read_text().startswith("# A comment of the user's.")

    by_hand = Study.open(twin)
    by_hand.record({**DERIVE, "description": "Stiffness of the arm, from both sides"})
    step = {"argue": "E61", "for": "PMT", "because": REASONS, "exactly": True}
    by_hand.record({**step, "note": argued.note, "by": "tester"})
    assert replayed(abml, study) == json.loads(json.dumps(model_as_json(by_hand.model)))
    assert re.findall(r"weight (\S+),", shown) == [f"{rule.weight:.2f}" for rule in by_hand.model.rules]

    with Window(study, lines=60) as window:
        assert window.text.endswith("E61 is EMT because>")
        assert window.enter("rules").rpartition(" rules ─")[2] == shown


def test_keys_and_a_closed_terminal_without_colour(study):
    with Window(study, columns=50, NO_COLOR="1") as window:
        window.enter("argue E61 for PMT")
        assert not re.search(r"\x1b\[[\d;]*3[0-8][;m]", window.raw)
        window.process.send("stiff\t")  # a word of the description
        window.wait("rigidity_")
        assert "To leave, press Ctrl-C again" in window.press("\x03")
        window.process.send("tremor_s\t")
        window.wait("tart")
        window.process.send(" =\t")
        window.wait("right")
        assert "IF   tremor_start = right" in window.enter()
        window.enter("accept")
        window.process.ptyproc.fileobj.close()
        window.process.wait()
    assert [step.because for step in Study.open(study).steps] == [("tremor_start = right",)]


def test_sixty_attributes_fit_the_window_and_the_rest_is_an_enter_away(study):
    table = study.with_name("tremor.csv")
    head, *rows = table.read_text().splitlines()
    extra = [f"measurement_{n}_{side}" for n in range(26) for side in ("left", "right")]
    rows = [row + "".join(f",{(i * 7 + j * j) % 23 / 8}" for j in range(52)) for i, row in enumerate(rows)]
    table.write_text("\n".join([",".join([head, *extra]), *rows]))
    with Window(study) as window:
        pages = [window.enter("argue E61")]
        assert pages[0].startswith("── E61 is MT") or "\n── E61 is MT" in pages[0]
        assert "The model believes" in pages[0] and re.search(r"rigidity_\* +2 +0 ", pages[0])
        while "more: press" in window.raw:
            pages.append(window.enter())
        assert len(pages) <= 4
        assert all(f"measurement_{n}_* " in "".join(pages) for n in range(26))
        window.enter("note kept")
        window.process.sendeof()
        assert "1 new step saved" in window.wait(pexpect.EOF)
        assert window.process.wait() == 0


def test_a_probe_keeps_its_heading_in_a_low_window_and_the_rest_is_an_enter_away(study):
    with Window(study, columns=60, lines=9) as window:
        first = window.enter("probes")
        assert "An imagined patient" in first and "more: press Enter" in first
        pages = ""
        while "more: press" in window.raw:
            pages += window.enter()
        assert "THEN" in pages and pages.endswith("the answer is>")
        window.enter("right")
    assert [step.verdict for step in Study.open(study).steps] == ["right"]
