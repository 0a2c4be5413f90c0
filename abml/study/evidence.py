"""What speaks for each rule, and how the score moved along the history."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.evaluate.intervals import group_codes
from abml.evaluate.metrics import Tally
from abml.evaluate.running import Runner
from abml.evaluate.stability import reappearances
from abml.progress import tracked
from abml.rules.rule import Rule
from abml.study.history import History
from abml.study.score import Score

MOST_POINTS = 30


@dataclass(frozen=True)
class Evidence:
    rule: Rule
    learning: Tally
    sealed: Tally | None
    reappears: int
    resamples: int  # none for an exception, which is not learned


class Point(NamedTuple):
    step: int
    rules: int
    learning: Score | None  # the loop's own score
    sealed: float | None  # accuracy


class Relearned(NamedTuple):
    """All that takes learning again and again."""

    evidence: list[Evidence]
    points: list[Point]


def relearned(study: History, runner: Runner) -> Relearned:
    evidence = rule_evidence(study, runner) if study.model.rules else []
    return Relearned(evidence, history_points(study) if study.steps else [])


def rule_evidence(study: History, runner: Runner) -> list[Evidence]:
    cohort, task, model = study.cohort, study.state.task, study.model
    counts, resamples = reappearances(model.rules, task, study.header.settings, runner)
    sealed, found = study.state.extend(cohort.sealed.cases), []
    groups = group_codes(cohort.groups, len(task.cases))
    sealed_groups = group_codes(cohort.sealed.groups, len(sealed))
    sealed_labels = pd.Index(model.classes).get_indexer(cohort.sealed.labels)
    for rule, count in zip(model.rules, counts, strict=True):
        positive = model.borne_out(rule, sealed_labels)
        unseen = Tally.of(rule.covers(sealed), positive, sealed_groups) if len(sealed) else None
        learning = Tally.of(rule.covers(task.cases), model.borne_out(rule, task.labels), groups)
        found.append(Evidence(rule, learning, unseen, count, 0 if rule.exception else resamples))
    return found


def history_points(study: History) -> list[Point]:
    """The start and each step; of a long history, evenly spaced steps."""
    numbers = np.unique(np.linspace(0, len(study.steps), MOST_POINTS).round().astype(int)).tolist()
    return [_point(study, number) for number in tracked(numbers, "Replaying")]


def _point(study: History, number: int) -> Point:
    snapshot, sealed = study.at(number), study.cohort.sealed
    model, accuracy = snapshot.model, None
    if len(sealed.cases):
        answers = model.answers(model.truth(snapshot.state.extend(sealed.cases)))
        accuracy = float((np.array(model.classes, dtype=object)[answers] == sealed.labels).mean())
    return Point(number, len(model.rules), snapshot.score, accuracy)
