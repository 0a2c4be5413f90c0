"""A study's state, and the steps that fold into it. The prompt, replay and Python all go through here."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import ClassVar

from abml.data.attributes import Attribute, find, match
from abml.data.cases import Cases
from abml.data.formulas import Derivation, extended
from abml.data.patterns import find_all, is_pattern
from abml.errors import AbmlError, UnknownName, located, located_at
from abml.learn.expert.stating import Side
from abml.learn.task import Task
from abml.rules.rule import Rule
from abml.study.cohort import Cohort
from abml.study.file.fingerprint import Fingerprint, read_fingerprint
from abml.study.file.keys import key
from abml.study.impossible import Combination
from abml.study.judgement import Judgement


@dataclass(frozen=True, kw_only=True)
class Step:
    """Its fields are its keys in the study file. Each kind has a file of its own in `steps/`."""

    kind: ClassVar[str]  # the key that starts it
    is_final: ClassVar[bool] = False  # it cannot be retracted
    quotes_values: ClassVar[bool] = False  # its `public` words may hold values from the table
    note: str = ""
    by: str = ""
    at: str = ""
    fingerprint: Fingerprint | None = key(reader=read_fingerprint, default=None, compare=False)
    place: str = field(default="", compare=False)

    def apply(self, state: "State") -> "State":
        raise NotImplementedError

    def check(self, state: "State") -> None:
        """What must hold of the history itself, also where the step is not applied by itself."""

    @property
    def public(self) -> str:
        """What a report may say of it. Unless a kind says more, that is only its name."""
        return self.kind

    @property
    def shapes_rules(self) -> bool:
        """Whether it can change an answer, and so flatter a score on the cases that the expert saw."""
        return True

    @property
    def argued_case(self) -> str | None:
        return None

    @property
    def cases_seen(self) -> tuple[str, ...]:
        """Other cases that shaped it."""
        return ()

    @property
    def cancels(self) -> int | None:
        """The number of the step that it takes back."""
        return None

    @property
    def awaits_next(self) -> bool:
        """Whether it takes effect only together with the next step."""
        return False


@dataclass(frozen=True, kw_only=True)
class SidedStep(Step):
    """What speaks for or against a conclusion."""

    conclusion: str | None = key("for", default=None)
    against: str | None = None

    @property
    def side(self) -> Side:
        return Side.of(self.conclusion, self.against)


@dataclass(frozen=True, eq=False)
class State:
    cohort: Cohort
    task: Task
    steps: tuple[Step, ...] = ()  # all that led here, retracted ones too
    replaced: frozenset[str] = frozenset()  # attributes that a derived one stands in for
    skipped: frozenset[int] = frozenset()  # rows
    judgements: tuple[Judgement, ...] = ()
    aside: Mapping[int, str] = field(
        default_factory=dict
    )  # steps that no longer hold, by number, each with why

    @classmethod
    def start(cls, cohort: Cohort) -> "State":
        return cls(cohort, cohort.task)

    def after(self, step: Step) -> "State":
        if self.steps and self.steps[-1].awaits_next:
            with located(step.place):
                step.check(self)
                return refolded(
                    self.cohort, (*self.steps, step), f"with step {self.steps[-1].cancels} edited"
                )
        try:
            return self.applying(step)
        except AbmlError as error:
            if (number := len(self.steps) + 1) not in self.cohort.header.set_aside or step.cancels:
                raise
            return replace(self, steps=(*self.steps, step), aside={**self.aside, number: error.cause})

    def require_whole(self) -> None:
        if self.steps and self.steps[-1].awaits_next:
            fix = "add the step that takes its place, or drop `edit`"
            raise AbmlError("nothing follows this half of an edit", fix, self.steps[-1].place)

    def applying(self, step: Step) -> "State":
        with located(step.place):
            try:
                return replace(step.apply(self), steps=(*self.steps, step))
            except UnknownName as error:
                raise self.explained(error) from None

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return self.task.derivations

    @property
    def in_force(self) -> dict[int, Step]:
        return steps_in_force(self.steps)

    @property
    def holding(self) -> dict[int, Step]:
        """Those in force, but for any that are set aside."""
        return {number: step for number, step in self.in_force.items() if number not in self.aside}

    @property
    def attributes(self) -> dict[str, Attribute]:
        """Those worth showing: all but the replaced ones."""
        return {name: a for name, a in self.task.cases.attributes.items() if name not in self.replaced}

    @property
    def exceptions(self) -> tuple[Rule, ...]:
        return tuple(judgement.exception for judgement in self.judgements if judgement.exception)

    @property
    def impossible(self) -> list[Combination]:
        """Those declared whose attributes exist at this step, and those that the expert gave for a probe."""
        found = []
        for declared in self.cohort.header.impossible:
            with suppress(AbmlError):
                found.append(Combination.parse(declared, self.task.cases.attributes))
        return found + [Combination(j.because) for j in self.judgements if j.because and j.label is None]

    def differs_in_rules(self, other: "State") -> bool:
        return self.task is not other.task or self.exceptions != other.exceptions

    def extend(self, cases: Cases) -> Cases:
        """Other cases with the derived attributes added."""
        return extended(cases, self.derivations)

    def require_class_as_it_was(self, row: int) -> None:
        """For the next step, if it rests on a class that it does not name."""
        case = self.task.cases.ids[row]
        if self.cohort.header.reclassified.get(case, 0) > len(self.steps):
            raise AbmlError(
                f"the table has since corrected {case}, and has it as {self.cohort.task.label(row)}"
            )

    def find_attribute(self, typed: str) -> str:
        attributes = self.task.cases.attributes
        with located_at(typed):
            return match(typed, attributes) or find(typed.strip("`"), attributes, "attribute")

    def find_attributes(self, typed: Iterable[str]) -> list[str]:
        """A `*` matches several, of those that there are at this step."""
        attributes, found = self.task.cases.attributes, []
        for text in typed:
            if match(text, attributes) or not is_pattern(text.strip("`"), attributes):
                found.append(self.find_attribute(text))
            else:
                with located_at(text):
                    found += find_all(text.strip("`"), attributes)
        return found

    def explained(self, error: AbmlError) -> AbmlError:
        """Where an unknown attribute is a column after all, the error says why it cannot be used."""
        if not isinstance(error, UnknownName) or error.what != "attribute":
            return error
        header = self.cohort.header
        roles = dict.fromkeys(header.ignored, "ignored")
        roles |= {header.id or "": "the id", header.group or "": "the group", header.target: "the target"}
        if not (name := match(error.typed, roles)):
            return error
        fix = "change its `kind` to use it" if roles[name] == "ignored" else "use the case's other columns"
        return AbmlError(f"{name} is {roles[name]}, so no reason or formula may read it", fix, error.place)


def refolded(cohort: Cohort, steps: Sequence[Step], change: str) -> State:
    """From the steps in force alone. One that does not hold waits, since it may rest on a later one's attribute."""
    state, errors = State.start(cohort), dict[int, AbmlError]()
    for latest, step in steps_in_force(steps).items():
        waiting = [] if step.cancels else [latest]
        while waiting:
            number = waiting.pop(0)
            try:
                state = replace(state, steps=tuple(steps[: number - 1])).applying(steps[number - 1])
            except AbmlError as error:
                errors[number] = error
            else:
                errors.pop(number, None)
                waiting = sorted(errors)
    aside = {
        number: errors.pop(number).cause for number in sorted(errors) if number in cohort.header.set_aside
    }
    if len(steps) in errors:
        raise errors[len(steps)]
    for number, failure in sorted(errors.items()):
        raise AbmlError(f"{change}, step {number} fails ({failure.cause})", f"retract step {number} first")
    return replace(state, steps=tuple(steps), aside=aside)


def steps_in_force(steps: Sequence[Step]) -> dict[int, Step]:
    """By number. Retracting a retraction brings its step back."""
    cancelled = set()
    for number in range(len(steps), 0, -1):
        if number not in cancelled:
            cancelled.add(steps[number - 1].cancels)
    return {number: step for number, step in enumerate(steps, 1) if number not in cancelled}


def signature(by: str) -> dict[str, str]:
    """The keys that say who took a step, and when."""
    return {"by": by, "at": datetime.now().astimezone().isoformat(timespec="seconds")}
