"""Where each step of a second history goes, when it is joined to a first."""

from collections.abc import Sequence
from dataclasses import replace

from abml.study.living.comparing import attributes
from abml.study.state import State, Step, steps_in_force
from abml.study.steps.derive import Derive
from abml.study.steps.note import Note
from abml.study.steps.retract import Retract

_AGREES = "Agrees with step"


class Joining:
    """A step that the first has too is not repeated. What cannot be done twice becomes a note of agreement."""

    def __init__(self, first: State, second: State) -> None:
        self.steps: list[Step] = list(first.steps)
        self.numbers: dict[int, int] = {}  # each of the second's steps, in `steps`
        self.added: dict[int, Step] = {}  # the second's own, by their old numbers, as they are to be written
        self._first, self._second, matched = first, second, 0
        for number, step in enumerate(second.steps, 1):
            if isinstance(step, Retract):
                step = replace(step, number=self.numbers[step.number])
            later = range(matched + 1, len(first.steps) + 1)
            if twin := next((n for n in later if _is_same(first.steps[n - 1], step)), None):
                self.numbers[number] = matched = twin
                continue
            if done := self._done_already(number, step):
                step = Note(note=f"{_AGREES} {done}. {step.note}".strip(), by=step.by, at=step.at)
            self.steps.append(step)
            self.numbers[number], self.added[number] = len(self.steps), step

    @property
    def own(self) -> tuple[set[int], set[int]]:
        """The numbers of the steps that only the first has, and of those that only the second has."""
        return set(range(1, len(self._first.steps) + 1)) - set(self.numbers.values()), set(self.added)

    def _done_already(self, number: int, step: Step) -> int | None:
        in_force = steps_in_force(self.steps)
        if step.cancels:
            return next((n for n, other in in_force.items() if other.cancels == step.cancels), None)
        if number not in self._second.in_force:
            return None
        own = (n for n in in_force if n <= len(self._first.steps) and self._does_as(self.steps[n - 1], step))
        return next(own, None)

    def _does_as(self, earlier: Step, step: Step) -> bool:
        if isinstance(earlier, Derive) and isinstance(step, Derive):
            name = step.attribute.casefold()
            made = [attributes(state).get(name) for state in (self._first, self._second)]
            is_alike = made[0] and made[1] and made[0][0].position == made[1][0].position
            return bool(is_alike) and (earlier.attribute.casefold(), earlier.replaces) == (
                name,
                step.replaces,
            )
        return step.is_final and unsigned(earlier) == unsigned(step)


def unsigned(step: Step) -> Step:
    return replace(step, note="", by="", at="")


def fates(steps: Sequence[Step]) -> dict[int, Step | None]:
    """For each step that is taken back: the one that took its place, if it was edited."""
    retractions = ((n, step) for n, step in steps_in_force(steps).items() if step.cancels)
    return {step.cancels or 0: steps[n] if step.awaits_next else None for n, step in retractions}


def _is_same(earlier: Step, step: Step) -> bool:
    """Also where an earlier merge made a note of it."""
    is_note_of = isinstance(earlier, Note) and earlier.note.startswith(_AGREES) and bool(step.at or step.by)
    may_be_noted = step.cancels or step.is_final or isinstance(step, Derive)
    return earlier == step or bool(
        is_note_of and may_be_noted and (earlier.by, earlier.at) == (step.by, step.at)
    )
