"""What two studies of one cohort agree and differ on. No case that either has sealed is looked at."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from abml.errors import AbmlError
from abml.learn.expert.bans import Trend
from abml.progress import doing
from abml.study.history import History
from abml.study.state import State


class Stance(NamedTuple):
    """What one study says on a matter."""

    position: Hashable  # equal where two studies agree
    text: str
    side: Hashable = None  # of an argument: what it speaks for, whatever its thresholds


Stances = dict[Hashable, list[Stance]]  # by the matter that they are about; several may differ in a threshold


def _by_matter(said: Iterable[tuple[Hashable, Stance]]) -> Stances:
    """A position that is taken twice is listed once."""
    found: dict[Hashable, dict[Hashable, Stance]] = {}
    for matter, stance in said:
        found.setdefault(matter, {})[stance.position] = stance
    return {matter: list(stances.values()) for matter, stances in found.items()}


def unshared(own: Stances, others: Stances, matter: Hashable) -> list[Stance]:
    """What one study says on the matter, and the other does not."""
    positions = {stance.position for stance in others.get(matter, ())}
    return [stance for stance in own.get(matter, ()) if stance.position not in positions]


class Agreement(NamedTuple):
    both: list[str]
    differing: list[tuple[str, str]]
    only: tuple[list[str], list[str]]

    @classmethod
    def of(cls, first: Stances, second: Stances) -> "Agreement":
        found = cls([], [], ([], []))
        for matter in first | second:
            ours, theirs = unshared(first, second, matter), unshared(second, first, matter)
            found.both.extend(stance.text for stance in first.get(matter, ()) if stance not in ours)
            found.differing.extend((one.text, other.text) for one, other in zip(ours, theirs, strict=False))
            found.only[0].extend(stance.text for stance in ours[len(theirs) :])
            found.only[1].extend(stance.text for stance in theirs[len(ours) :])
        return found


class Answers(NamedTuple):
    case: str
    label: str  # in the table
    first: str
    second: str


@dataclass(frozen=True, eq=False)
class Comparison:
    studies: tuple[History, History]
    topics: Mapping[str, Agreement]
    cases: int  # that both learn from
    differing: list[Answers]

    def as_json(self) -> dict[str, Any]:
        topics = {
            topic: {"both": both, "differing": differing, "first": only[0], "second": only[1]}
            for topic, (both, differing, only) in self.topics.items()
        }
        answers = {"cases": self.cases, "differing": [found._asdict() for found in self.differing]}
        return {"studies": [str(study.path) for study in self.studies], **topics, "answers": answers}


@doing("Comparing the studies")
def compare_studies(first: History, second: History) -> Comparison:
    studies = first, second
    ids = first.state.task.cases.ids.intersection(second.state.task.cases.ids, sort=False)
    if not len(ids) or first.header.target != second.header.target:
        cause = f"{first.path} and {second.path} are not about the same cases and classes"
        raise AbmlError(cause, "to try a model on other patients, use `abml validate`")
    topics = {
        "arguments": Agreement.of(*(arguments(study.state) for study in studies)),
        "attributes": Agreement.of(*(attributes(study.state) for study in studies)),
        "advice": Agreement.of(*(advice(study.state) for study in studies)),
        "rules": Agreement.of(*map(_rules, studies)),
    }
    rows = [study.state.task.cases.ids.get_indexer(ids) for study in studies]
    answers = [
        np.array(study.model.classes)[study.model.answers(study.at().truth)][own].tolist()
        for study, own in zip(studies, rows, strict=True)
    ]
    labels = map(first.cohort.task.label, rows[0])
    every = map(Answers, ids.tolist(), labels, *answers)
    return Comparison(studies, topics, len(ids), [found for found in every if found.first != found.second])


def arguments(state: State) -> Stances:
    """Two are about the same matter if they give the same reasons, whatever their cases and thresholds."""
    found = []
    for _, argument in state.task.arguments:
        # Laws for two classes cannot both hold, as mere signs can.
        is_exclusive = argument.always and not argument.against
        score, side = _side(state, argument.conclusion, argument.against, is_exclusive)
        matter = frozenset(reason.shape for reason in argument.because), score
        position = side, frozenset(argument.because), argument.always
        found.append((matter, Stance(position, str(state.steps[argument.step - 1]), side)))
    return _by_matter(found)


def _side(state: State, conclusion: str, against: bool, is_exclusive: bool = False) -> tuple[str, Hashable]:
    """What is at stake, and the side that is taken. For one of two classes is against the other."""
    outcomes = state.task.outcomes
    if not outcomes.components and len(outcomes.classes) == 2:
        return "", against != (conclusion == min(outcomes.classes))
    return ("", conclusion) if is_exclusive and not outcomes.components else (conclusion, against)


def attributes(state: State) -> Stances:
    return {d.name.casefold(): [Stance(d.tree, f"{d.name} as {d.formula}")] for d in state.derivations}


def advice(state: State) -> Stances:
    """All else that bears on the rules."""
    return _by_matter(_advice(state))


def _advice(state: State) -> Iterator[tuple[Hashable, Stance]]:
    task = state.task
    for row in np.flatnonzero(task.labels != state.cohort.task.labels).tolist():
        case, label = task.cases.ids[row], task.label(row)
        yield ("relabel", case), Stance(label, f"relabel {case} to {label}")
    for name, scope in sorted(task.forbidden - {(name, None) for name in state.replaced}, key=str):
        yield ("forbid", name, scope), Stance(True, f"forbid {name}" + (f" for {scope}" if scope else ""))
    for ban in task.banned:
        score, side = _side(state, ban.conclusion, ban.against)
        if isinstance(ban, Trend):
            yield ("trend", ban.rising, score), Stance(side, str(ban))
        else:
            yield (
                ("veto", frozenset(reason.shape for reason in ban.reasons), score, side),
                Stance(True, str(ban)),
            )
    for judgement in state.judgements:
        said = f"step {judgement.number}: {state.steps[judgement.number - 1]}"
        yield ("probe", frozenset(judgement.cells.items())), Stance(judgement.label, said)


def _rules(study: History) -> Stances:
    return _by_matter(
        ((frozenset(c.shape for c in rule.conditions), rule.conclusion), Stance(rule.key, str(rule)))
        for rule in study.model.rules
    )
