"""Orange's `Arguments` column as a history: `{a,b}` argues for a case's class, and `~{c}` against it."""

import re
from typing import Any

import numpy as np

from abml.data.attributes import match
from abml.data.columns import distinct_texts
from abml.data.quoting import quote_name, quote_value
from abml.data.table import Table
from abml.errors import AbmlError, notify
from abml.learn.task import Task

_ARGUMENT = re.compile(r"(~?) ?\{([^{}]*)\}")
_REASON = re.compile(r"(.+?) ?(<=|>=|!=|==|[<>=]) ?(.*)")

Entry = dict[str, Any]  # a step, with the keys of the study file


def argument_column(table: Table) -> str | None:
    name = match("Arguments", table.frame.columns)
    if name is None or not any("{" in text for text in distinct_texts(table.frame[name])[1]):
        return None
    return name


def written_arguments(table: Table, column: str | None) -> dict[int, str]:
    """The text of each row that has one."""
    if column is None:
        return {}
    codes, texts = distinct_texts(table.frame[column])
    return {row: texts[codes[row]] for row in np.flatnonzero(codes >= 0).tolist()}


def history_of(table: Table, column: str | None, task: Task) -> list[Entry]:
    """What cannot become an argument is reported, and stays in the history as a note."""
    history = []
    for row, text in written_arguments(table, column).items():
        steps, failures = _steps(text, row, task)
        history += steps
        for written, cause in failures:
            notify(f"{table.place(row)}: `{written}` is kept only as a note, since {cause}")
            history.append({"note": f"Case {task.cases.ids[row]} came with {written}, not in force: {cause}"})
    return history


def _steps(text: str, row: int, task: Task) -> tuple[list[Entry], list[tuple[str, str]]]:
    if _ARGUMENT.sub("", text).strip(" ,;"):
        return [], [(text, "it is not of the form {a,b} or ~{a,b}")]
    steps: list[Entry] = []
    failures = []
    for found in sorted(_ARGUMENT.finditer(text), key=lambda found: found[1]):  # those in favour first
        reasons = [_reason(part.strip(), task) for part in found[2].split(",") if part.strip()]
        try:
            if not found[1]:
                steps.append(_checked(task, row, reasons, []))
            elif steps:
                steps = [_checked(task, row, s["because"], s.get("despite", []) + reasons) for s in steps]
            else:
                raise AbmlError("an argument against needs an argument for the same case, as its `despite`")
        except AbmlError as error:
            failures.append((found[0], error.cause))
    return steps, failures


def _reason(text: str, task: Task) -> str:
    """A comparison without a value, such as `age<=`, leaves the threshold to the learner."""
    compared = None if match(text, task.cases.attributes) else _REASON.fullmatch(text)
    if not compared:
        return quote_name(text)
    name, operator, value = compared.groups()
    if not value and operator[0] in "<>":
        return f"{quote_name(name)} is {'low' if operator[0] == '<' else 'high'}"
    return f"{quote_name(name)} {operator} {value and quote_value(value)}"


def _checked(task: Task, row: int, because: list[str], despite: list[str]) -> Entry:
    argument = task.with_argument(row, None, because, despite).arguments[-1][1]
    step: Entry = {"argue": argument.case, "for": argument.conclusion}
    step["because"] = [str(reason) for reason in argument.because]
    return step | ({"despite": [str(reason) for reason in argument.despite]} if despite else {})
