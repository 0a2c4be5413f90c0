"""Derived attributes that the table bears out, as steps to take."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from abml.data.attributes import match
from abml.learn.task import Task
from abml.progress import doing, tracked
from abml.study.history import History
from abml.study.score import Score, verdict_between
from abml.study.state import State
from abml.study.suggested import search_of

SHOWN = 6


@dataclass(frozen=True)
class Suggestion:
    """One of them, as it would be if it alone were taken now."""

    step: Mapping[str, Any]
    task: Task
    score: Score | None
    score_before: Score | None

    @property
    def verdict(self) -> str:
        return verdict_between(self.score_before, self.score)

    def as_json(self) -> dict[str, object]:
        scores = {"score_before": self.score_before, "score": self.score}
        figures = ("accuracy", "error", "brier")
        plain = {key: s and {name: getattr(s, name) for name in figures} for key, s in scores.items()}
        return {"step": self.step, **plain, "verdict": self.verdict or None}


@doing("Trying derived attributes")
def suggested_steps(state: State) -> list[dict[str, Any]]:
    """Best first, without those that were taken. None rests on another."""
    names = [*state.task.cases.attributes, *state.cohort.table.frame.columns]
    made, steps = [derivation.tree for derivation in state.derivations], []
    for found in search_of(state).found():
        attribute, formula = found.derivation.attribute, found.derivation.formula
        if found.derivation.tree not in made and state.replaced.isdisjoint(found.replaces):
            names.append(next(_free_names(attribute.name, names)))
            step = {"derive": names[-1], "as": formula, "replaces": list(found.replaces)}
            step |= {"description": attribute.description, "unit": attribute.unit, "suggested": True}
            steps.append({key: value for key, value in step.items() if value})
    return steps


def previewed(study: History, most: int = SHOWN) -> list[Suggestion]:
    """The best few, each with its score. That has no say in the list, or it would flatter."""
    steps = tracked(suggested_steps(study.state)[:most], "Scoring the suggestions")
    snapshots = ((step, study.preview(step)) for step in steps)
    return [Suggestion(step, after.task, after.score, study.at().score) for step, after in snapshots]


def _free_names(name: str, taken: Collection[str]) -> Iterator[str]:
    return (one for one in chain([name], (f"{name}_{n}" for n in count(2))) if not match(one, taken))
