"""A study's state is a fold of its steps. The prompt, replay and the Python API all go through here."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from abml.data.attributes import Attribute, cell_text, find, match
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.errors import AbmlError, located, located_at
from abml.learn.task import Task
from abml.rules.rule import Rule
from abml.study.cohort import Cohort
from abml.study.impossible import Combination
from abml.study.judgement import Judgement, judged
from abml.study.steps import Argue, Derive, Forbid, Judge, Relabel, Retract, Skip, Step


@dataclass(frozen=True, eq=False)
class State:
    cohort: Cohort
    task: Task
    derivations: tuple[Derivation, ...] = ()
    replaced: frozenset[str] = frozenset()  # attributes that a derived one stands in for
    skipped: frozenset[int] = frozenset()  # rows
    judgements: tuple[Judgement, ...] = ()

    @property
    def attributes(self) -> dict[str, Attribute]:
        """Those worth showing: all but the replaced ones."""
        return {name: a for name, a in self.task.cases.attributes.items() if name not in self.replaced}

    @property
    def exceptions(self) -> tuple[Rule, ...]:
        return tuple(rule for judgement in self.judgements if (rule := judgement.exception))

    @property
    def impossible(self) -> list[Combination]:
        """Those declared whose attributes exist at this step, and those that the expert gave for a probe."""
        found = []
        for declared in self.cohort.header.impossible:
            with suppress(AbmlError):
                found.append(Combination.parse(declared.texts, self.task.cases.attributes))
        return found + [Combination(j.because) for j in self.judgements if j.because and j.label is None]

    def extend(self, cases: Cases) -> Cases:
        """Other cases with the derived attributes added."""
        for derivation in self.derivations:
            cases = derivation.extend(cases)
        return cases

    def after(self, step: Step, number: int = 0) -> "State":
        """The state after any step but a retraction, which needs the whole history."""
        with located(step.place):
            try:
                return self._apply(step, number)
            except AbmlError as error:
                raise self._with_hint(error) from None

    def _apply(self, step: Step, number: int) -> "State":
        match step:
            case Derive():
                return self._derive(step)
            case Argue():
                return self._argue(step)
            case Forbid():
                scope = self.task.outcomes.find_conclusion(step.conclusion) if step.conclusion else None
                return self._forbid(self._names(step.attributes), scope)
            case Relabel():
                with located_at(step.to):
                    label = self.task.outcomes.find_class(str(step.to))
                return self._relabel(self.cohort.row_of(step.case), label)
            case Skip():
                return replace(self, skipped=self.skipped | {self.cohort.row_of(step.case)})
            case Judge():
                judgement = judged(step, number, self.task, self.derivations, self.judgements)
                return replace(self, judgements=(*self.judgements, judgement))
        return self

    def _argue(self, step: Argue) -> "State":
        task = self.task.with_argument(
            self.cohort.row_of(step.case),
            step.conclusion,
            step.because,
            step.despite,
            step.hinted,
            exactly=step.exactly,
            always=step.always,
            dodged=tuple(map(str, step.counter_examples)),
            note=step.note,
            by=step.by,
        )
        return replace(self, task=task)

    def _names(self, typed: Sequence[str]) -> list[str]:
        attributes = self.task.cases.attributes
        with located_at(next((name for name in typed if not match(name, attributes)), None)):
            return [
                match(str(name), attributes) or find(name.strip("`"), attributes, "attribute")
                for name in typed
            ]

    def _forbid(self, names: Sequence[str], scope: str | None) -> "State":
        return replace(
            self, task=replace(self.task, forbidden=self.task.forbidden | {(n, scope) for n in names})
        )

    def _derive(self, step: Derive) -> "State":
        cases, name = self.task.cases, cell_text(step.name.strip("`"))
        if not name or match(name, [*cases.attributes, *self.cohort.table.frame.columns]):
            raise AbmlError(f"the name `{name}` is taken", "choose another")
        stated = Attribute(name, unit=step.unit, description=step.description)
        with located_at(step.formula):
            derivation = Derivation.parse(stated, str(step.formula), cases.attributes)
        replaced = self._names(step.replaces)
        return replace(
            self,
            task=replace(self.task, cases=derivation.extend(cases)),
            derivations=(*self.derivations, derivation),
            replaced=self.replaced.union(replaced),
        )._forbid(replaced, None)

    def _relabel(self, row: int, label: str) -> "State":
        task = self.task
        for argued_row, argument in task.arguments:
            if argued_row == row and argument.conclusion not in task.outcomes.conclusions_of(label):
                cause = f"{argument.case} is argued for {argument.conclusion}, which does not fit {label}"
                raise AbmlError(cause, "retract that argument first")
        labels = task.labels.copy()
        labels[row] = task.outcomes.classes.index(label)
        return replace(self, task=replace(task, labels=labels))

    def _with_hint(self, error: AbmlError) -> AbmlError:
        """Where the unknown attribute is a column after all, say why it cannot be used."""
        header = self.cohort.header
        roles = {
            name: "ignored" for name, attribute in header.attributes.items() if attribute.kind == "ignore"
        }
        roles |= {header.id or "": "the id", header.group or "": "the group", header.target: "the target"}
        for name, role in roles.items():
            if name and error.cause.casefold() == f"no attribute `{name}`".casefold():
                fix = "change its `kind` to use it" if role == "ignored" else "use the case's other columns"
                return AbmlError(f"{name} is {role}, so no reason or formula may read it", fix, error.place)
        return error


def check_impossible(states: Sequence[State]) -> None:
    """Each declared combination must make sense at some step, if only before a retraction."""
    for declared in states[0].cohort.header.impossible:
        errors = []
        for state in {state.derivations: state for state in states}.values():
            try:
                Combination.parse(declared.texts, state.task.cases.attributes)
                break
            except AbmlError as error:
                errors.append(state._with_hint(error))
        else:
            raise AbmlError(errors[-1].cause, errors[-1].fix, declared.place)


def standing(steps: Sequence[Step]) -> list[int]:
    """The numbers of the steps in force. Retracting a retraction brings its step back."""
    cancelled = set()
    for number in range(len(steps), 0, -1):
        step = steps[number - 1]
        if isinstance(step, Retract) and number not in cancelled:
            cancelled.add(step.number)
    return [number for number in range(1, len(steps) + 1) if number not in cancelled]


def next_state(states: Sequence[State], steps: Sequence[Step]) -> State:
    """The state after the last of `steps`, given the states before each of them."""
    step = steps[-1]
    if not isinstance(step, Retract):
        return states[-1].after(step, len(steps))
    if not 1 <= step.number < len(steps):
        raise AbmlError(f"there is no earlier step {step.number}", "count the steps from 1", step.place)
    if step.number not in standing(steps[:-1]):
        raise AbmlError(f"step {step.number} is already retracted", "", step.place)
    state = states[0]
    for number in standing(steps):
        try:
            state = state.after(steps[number - 1], number)
        except AbmlError as error:
            cause = f"without step {step.number}, step {number} fails ({error.cause})"
            raise AbmlError(cause, f"retract step {number} first", step.place) from None
    return state
