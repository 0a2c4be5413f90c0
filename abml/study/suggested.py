"""What a suggested attribute pays: no case is scored with an attribute that its own class helped to choose.

Each fold searches for itself. Where it would not have suggested the attribute, it does without, and takes what it
would have been offered instead.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from abml.data.formula_syntax import Node
from abml.errors import AbmlError
from abml.learn.task import Task
from abml.rules.argument import Argument
from abml.study.cohort import Cohort
from abml.study.state import State, Step
from abml.study.steps.derive import Derive
from abml.study.steps.forbid import Forbid
from abml.study.steps.relabel import Relabel
from abml.suggest.search import Found, Search

_SEARCHES_KEPT = 8


@dataclass(frozen=True)
class Swap:
    """How a fold's attributes differ from the study's."""

    withdrawn: frozenset[str] = frozenset()
    restored: frozenset[str] = frozenset()  # those that the withdrawn ones had replaced
    instead: tuple[Found, ...] = ()

    def applied(self, task: Task) -> Task:
        if not self.withdrawn:
            return task
        forbidden = task.forbidden - {(name, None) for name in self.restored}
        arguments = tuple((row, self._hinted(argument)) for row, argument in task.arguments)
        task = replace(task, forbidden=forbidden, arguments=arguments).forbidding(self.withdrawn, None)
        for found in self.instead:
            # Under its formula, since its name may be taken.
            attribute = replace(found.derivation.attribute, name=found.derivation.formula)
            derivation = replace(found.derivation, attribute=attribute)
            task = replace(
                task, cases=derivation.extend(task.cases), derivations=(*task.derivations, derivation)
            )
            task = task.forbidding(found.replaces, None)
        return task

    def _hinted(self, argument: Argument) -> Argument:
        """A reason on a withdrawn attribute was lent by the table, as a hint is."""
        lent = [reason for reason in argument.because if self.withdrawn.intersection(reason.attributes)]
        return replace(argument, hinted=tuple(dict.fromkeys([*argument.hinted, *lent]))) if lent else argument


def search_of(state: State, before: int | None = None) -> Search:
    """As it stands now, or stood `before` a step. Taking one of its suggestions does not change the others."""
    return _search(state.cohort, _own_steps(state, before))


def suggested_formulas(state: State) -> set[Node]:
    names = {step.attribute for step in _taken(state).values()}
    return {derivation.tree for derivation in state.derivations if derivation.name in names}


def swap_for(state: State, train: np.ndarray) -> Swap:
    """`train` masks the cases that a fold learns from."""
    taken = _taken(state)
    made = {derivation.name: derivation for derivation in state.derivations}
    trees, lost, instead = [derivation.tree for derivation in made.values()], list[Derive](), list[Found]()
    for number, step in taken.items():
        search, derivation = search_of(state, number), made[step.attribute]
        own = search.found(train)
        if all(found.derivation.tree != derivation.tree for found in own):
            lost.append(step)
            spare = [found for found in own if found.derivation.tree not in trees and found not in instead]
            if (derivation.name, None) not in state.task.forbidden:
                instead += _stand_in(set(derivation.inputs), spare, search.found())
    if not lost:
        return Swap()
    withdrawn = frozenset(_resting_on({step.attribute for step in lost}, state))
    kept = [step for step in taken.values() if step not in lost]
    without = _folded(state.cohort, (*_own_steps(state), *kept))
    restored = frozenset(name for name in state.replaced if (name, None) not in without.task.forbidden)
    return Swap(withdrawn, restored, tuple(instead))


def _taken(state: State) -> dict[int, Derive]:
    return {n: step for n, step in state.holding.items() if isinstance(step, Derive) and step.suggested}


def _stand_in(inputs: set[str], spare: list[Found], offered: list[Found]) -> list[Found]:
    """One from the same inputs, or else one from inputs of which the whole cohort `offered` nothing.

    Any other would credit this suggestion with the worth of another.
    """
    spare = [found for found in spare if found not in offered]
    elsewhere = {name for found in offered for name in found.derivation.inputs}
    akin = [found for found in spare if inputs.intersection(found.derivation.inputs)]
    return (akin or [found for found in spare if elsewhere.isdisjoint(found.derivation.inputs)])[:1]


def _resting_on(names: Collection[str], state: State) -> Iterator[str]:
    """These, and all that is derived from them."""
    resting = set(names)
    for derivation in state.derivations:
        if derivation.name in resting or resting.intersection(derivation.inputs):
            resting.add(derivation.name)
            yield derivation.name


def _own_steps(state: State, before: int | None = None) -> tuple[Step, ...]:
    """The expert's, as far as they change the attributes or the classes."""
    own: list[Step] = []
    for step in (step for number, step in state.holding.items() if before is None or number < before):
        if isinstance(step, Forbid):  # one by one, since a suggested attribute may be among them
            own += [replace(step, attributes=(name,)) for name in step.attributes]
        elif isinstance(step, Relabel) or (isinstance(step, Derive) and not step.suggested):
            own.append(step)
    return tuple(own)


@lru_cache(_SEARCHES_KEPT)
def _search(cohort: Cohort, steps: tuple[Step, ...]) -> Search:
    """A replaced attribute may be an input. One that is forbidden, even for one conclusion, may not."""
    unreplaced = tuple(replace(step, replaces=()) if isinstance(step, Derive) else step for step in steps)
    forbidden = {name for name, _ in _folded(cohort, unreplaced).task.forbidden}
    inputs = cohort.task.cases.attributes.keys() - forbidden
    return Search(_folded(cohort, steps).task, inputs, cohort.independent_rows)


def _folded(cohort: Cohort, steps: tuple[Step, ...]) -> State:
    state = State.start(cohort)
    for step in steps:
        with suppress(AbmlError):  # it rests on an attribute that is left out here
            state = step.apply(state)
    return state
