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
        asked = re.search(r"(\S+) is (\S+) because>$", window.text)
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


def _reasons(study: Study, case: str, conclusion: str) -> list[str]:
    """The two values that speak most for the conclusion."""
    task, row = study.state.task, study.cohort.row_of(case)
    names = speaking_for(task, row, conclusion)[:2]
    reasons = []
    for name in names:
        column = task.cases.columns[name]
        side = ">=" if (column < column[row]).sum() > (column > column[row]).sum() else "<="
        operator = "=" if task.cases.attributes[name].kind == "category" else side
        reasons.append(f"{quote_name(name)} {operator} {quote_value(task.cases.show(name, row))}")
    return reasons
