"""From what an expert has typed to a task that holds it: arguments, rules, trends and vetoes, each checked."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from abml.data.attributes import find, match
from abml.errors import AbmlError, located_at
from abml.learn.expert.bans import Trend, Veto
from abml.learn.expert.directions import directions_of, upwards
from abml.learn.task import Task
from abml.rules.argument import Argument, stance_words
from abml.rules.condition import Reason, Tendency
from abml.rules.syntax import parse_open_reason, parse_reason, split_reasons


class Side(NamedTuple):
    """As it was typed. The conclusion may be left out where a case leaves no choice."""

    conclusion: str | None
    against: bool = False

    @classmethod
    def of(cls, in_favour: str | None, against: str | None) -> "Side":
        if in_favour is not None and against is not None:
            raise AbmlError("one step cannot be both `for` and `against`", "make two steps of it")
        return cls(in_favour) if against is None else cls(against, True)

    def as_keys(self) -> dict[str, str | None]:
        return {"against" if self.against else "for": self.conclusion}

    def __str__(self) -> str:
        return f" {stance_words(self.conclusion, self.against)}" if self.conclusion else ""


def with_argument(
    task: Task,
    row: int | None,
    side: Side,
    because: Iterable[str],
    despite: Iterable[str] = (),
    hinted: Iterable[str] = (),
    **stated: Any,
) -> Task:
    """Without a `row` it is a rule, which needs no case. `stated` are the other fields of an `Argument`."""
    case = "" if row is None else str(task.cases.ids[row])
    reasons, objections, taken = (_reasons(task, row, texts) for texts in (because, despite, hinted))
    if not reasons and row is None:
        raise AbmlError("the rule has no condition", "list its conditions under `rule`")
    if not reasons:
        raise AbmlError(f"the argument for {case} gives no reason", "list its reasons under `because`")
    for reason in reasons:
        if isinstance(reason, Tendency) and np.isnan(reason.measure(task.cases)).all():
            raise AbmlError(f"`{reason}` is unknown for every case", "state the threshold yourself")
    if both := [reason for reason in reasons if reason in objections]:
        raise AbmlError(f"`{both[0]}` stands under both `because` and `despite`", "keep one of them")
    with located_at(side.conclusion):
        conclusion = _named(task, side) if row is None else conclusion_for(task, row, side)
    argument = Argument(case, conclusion, reasons, objections, against=side.against, **stated)
    if row is not None:
        taken += task.hints(row, argument).taken()
    argument = replace(argument, hinted=tuple(reason for reason in reasons if reason in taken))
    _check_trends(task, argument, "retract the trend, or change the reasons")
    return replace(task, arguments=(*task.arguments, (row, argument)))


def with_trend(task: Task, typed: str, side: Side) -> Task:
    attributes = task.cases.attributes
    with located_at(typed):
        name = match(typed, attributes) or find(typed.strip("`"), attributes, "attribute")
        if not (rising := upwards(attributes[name])):
            fix = "give it `kind: ordinal` and its `values` in order, or `veto` one of them"
            raise AbmlError(f"the values of {name} have no order, so it can have no trend", fix)
    task = replace(task, banned=(*task.banned, Trend(rising, _named(task, side), side.against)))
    for _, argument in task.arguments:
        _check_trends(task, argument, "retract that first")
    return task


def with_veto(task: Task, texts: Iterable[str], side: Side) -> Task:
    if not (reasons := _reasons(task, None, texts)):
        raise AbmlError("the veto has no condition", "list the rule's conditions under `veto`")
    for reason in reasons:
        if not directions_of(reason, task.cases):
            cause = (
                f"no value in the table makes a difference to `{reason}`, so no learned rule could hold it"
            )
            raise AbmlError(cause, "write the condition as the rule has it")
    return replace(task, banned=(*task.banned, Veto(reasons, _named(task, side), side.against)))


def conclusion_for(task: Task, row: int, side: Side) -> str:
    """It must be one that the case has or, for an argument against, one that it lacks."""
    outcomes, label, word = task.outcomes, task.label(row), "against" if side.against else "for"
    held, fact = outcomes.conclusions_of(label), f"{task.cases.ids[row]} is {label}"
    fitting = [name for name in outcomes.conclusions if (name in held) != side.against]
    if not fitting:
        which, other = ("all", "for") if side.against else ("none", "against")
        raise AbmlError(f"{fact}, which has {which} of the components", f"argue `{other}` one of them")
    choices = f"write `{word}: {f'` or `{word}: '.join(fitting)}`"
    if side.conclusion is None and len(fitting) > 1:
        raise AbmlError(f"{fact}, so the argument must say what it is {word}", choices)
    typed = fitting[0] if side.conclusion is None else str(side.conclusion)
    if side.against and not match(typed, outcomes.conclusions) and (name := match(typed, outcomes.classes)):
        # A case is not of a class for lacking one of its components.
        lacking = [component for component in outcomes.conclusions_of(name) if component in fitting]
        if len(lacking) != 1:
            raise AbmlError(f"{fact}, so say which component it lacks", choices)
        return lacking[0]
    try:
        conclusion = outcomes.find_conclusion(typed)
    except AbmlError as error:
        raise AbmlError(error.cause, choices) from None
    if conclusion not in fitting:
        fix = f"{choices}, or relabel the case first"
        raise AbmlError(f"{fact}, so it cannot be argued {word} {conclusion}", fix)
    return conclusion


def _named(task: Task, side: Side) -> str:
    if side.conclusion is None:
        example = task.outcomes.conclusions[-1]
        raise AbmlError("it does not say what it is for", f"add `for` or `against`, as in `for: {example}`")
    with located_at(side.conclusion):
        return task.outcomes.find_conclusion(str(side.conclusion))


def _reasons(task: Task, row: int | None, texts: Iterable[str]) -> tuple[Reason, ...]:
    cases, reasons = task.cases, []
    for text in texts:
        with located_at(text):
            reasons += [
                parse_open_reason(one, cases.attributes) if row is None else parse_reason(one, cases, row)
                for one in split_reasons(text, cases.attributes)
            ]
    return tuple(dict.fromkeys(reasons))


def _check_trends(task: Task, argument: Argument, fix: str) -> None:
    if trend := task.bans.broken_trend(argument.because, argument.conclusion, argument.against):
        raise AbmlError(f"“{argument}” goes against the {trend}", fix)
