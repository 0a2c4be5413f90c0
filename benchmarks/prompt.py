"""Seconds from Enter to the next prompt of `abml refine`, in a pseudo-terminal of 80 by 24."""

import re
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from abml.data.quoting import quote_name, quote_value
from abml.refine.study import Study
from abml.refine.telling import speaking_for
from abml.study.starting.example import copy_example
from benchmarks.sources import PADS, available
from benchmarks.support import installed, print_table

if TYPE_CHECKING:
    from benchmarks.window import Window

ARGUMENTS = 10
_PADS = """\
data: pads.csv
id: id
target: diagnosis
components: {essential: [ET, ET+PD], parkinson: [PD, ET+PD]}
"""


def run(data: Path) -> None:
    if not (installed("pexpect", "pexpect") and installed("pyte", "pyte")):
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        studies = {"Example": _times(copy_example(folder).fresh, "age - tremor_duration")}
        if available(data, PADS):
            shutil.copy(data / PADS.place, folder)
            (folder / "pads.yaml").write_text(_PADS, encoding="utf-8")
            studies["PADS"] = _times(folder / "pads.yaml", "max(rest_tremor_left, rest_tremor_right)")
    summaries = (statistics.median, max)
    print_table(
        ["After", *(f"{name}, {summary}" for name in studies for summary in ("median", "slowest"))],
        (
            [action, *(summary(times[action]) for times in studies.values() for summary in summaries)]
            for action in studies["Example"]
        ),
    )


def _times(path: Path, formula: str) -> dict[str, list[float]]:
    from benchmarks.window import Window  # needs the packages that `run` looks for

    times, study = defaultdict(list), Study.open(path)
    with Window(path) as window:
        for action, typed in _script(window, study, formula):
            if re.search(r"^! ", window.enter(typed), re.M):
                raise RuntimeError(f"`{typed}` was refused:\n{window.text}")
            times[action].append(window.seconds)
    return times


def _script(window: "Window", study: Study, formula: str) -> Iterator[tuple[str, str]]:
    for number in range(ARGUMENTS):
        asked = re.search(r"(\S+) is (?:not )?(\S+) because>$", window.text)
        if not asked:  # nothing is left to argue
            break
        yield "Enter, for the case", ""
        for reason in _reasons(study, *asked.groups()):
            yield "a reason", reason
        yield "hint", "hint"
        yield "accept", "accept"
        if number % 3 == 2:
            yield "rules", "rules"
            yield "derive, to its preview", f"derive derived_{number} as {formula}"
            yield "derive, saved", "yes"
            yield "undo", "undo"
            yield "cases", "cases"
    yield from _without_a_case(Study.open(study.path), formula)


def _without_a_case(study: Study, formula: str) -> Iterator[tuple[str, str]]:
    conclusion = study.model.outcomes.conclusions[-1]
    learned = [rule for rule in study.model.rules if not rule.arguments]
    for rule in learned[:3]:
        yield "veto, trend", f"veto {', '.join(map(str, rule.conditions))} {rule.stance}"
    yield "a rule", f"rule 2 of (age > 60, sex = male, family_history = no) for {conclusion}"
    yield "accept", "accept"
    yield "derive, to its preview", f"derive edited as {formula}"
    yield "derive, saved", "yes"
    yield "veto, trend", f"trend edited for {conclusion}"
    yield "edit, to its preview", "edit edited"
    yield "edit, to its preview", " + 1"
    yield "edit, saved", "yes"


def _reasons(study: Study, case: str, conclusion: str) -> list[str]:
    """The two values that speak most for the case's side of the conclusion."""
    task, row = study.state.task, study.cohort.row_of(case)
    names = speaking_for(task, row, conclusion)[:2]
    reasons = []
    for name in names:
        column = task.cases.columns[name]
        side = ">=" if (column < column[row]).sum() > (column > column[row]).sum() else "<="
        operator = "=" if task.cases.attributes[name].kind == "category" else side
        reasons.append(f"{quote_name(name)} {operator} {quote_value(task.cases.show(name, row))}")
    return reasons
