"""A study's rules before and after its history, beside other learners, all on the same cases."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.people import shared_stem
from abml.errors import listing
from abml.evaluate.curves import CONFIDENCES, Answered, answered
from abml.evaluate.intervals import group_codes
from abml.evaluate.metrics import Scores, Truth
from abml.evaluate.running import Runner
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.model import Model
from abml.rules.predictions import check_confidence
from abml.rules.rule import Rule
from abml.study.cohort import Cohort
from abml.study.judgement import with_exceptions
from abml.study.protocols import Plan, copies_across_folds, make_plan, optimism, stages
from abml.study.state import State
from abml.study.study import Study
from abml.study.wording import class_words

RULES = "Rules"
FEW_CASES = 10

_Learner = Callable[[Task, Cases, Settings], dict[str, np.ndarray | None]]


@dataclass(frozen=True, eq=False)
class Result:
    learner: str
    stage: str  # before, derived or after
    scores: Scores
    optimism: str  # why its figures may be too good; empty where they are honest


@dataclass(frozen=True, eq=False)
class Evaluation:
    study: Study
    plan: Plan
    ids: pd.Index  # of the scored cases
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    min_confidence: float = 0.0

    @property
    def headline(self) -> Result:
        """The rules as the study now stands."""
        return next(r for r in self.results if (r.learner, r.stage) == (RULES, "after"))

    @property
    def answered(self) -> list[Answered]:
        """Accuracy against the share of cases answered."""
        return [
            answered(self.headline.scores, least) for least in sorted({*CONFIDENCES, self.min_confidence})
        ]

    def as_json(self) -> dict[str, Any]:
        header, plan, headline = self.study.header, self.plan, self.headline
        results = {result: self._result_as_json(result) for result in self.results}
        return {
            "title": header.title,
            "description": header.description,
            "protocol": plan.protocol,
            "folds": plan.folds,
            "repeats": plan.repeats,
            "seed": header.settings.seed,
            "cases": len(self.ids),
            "classes": list(plan.classes),
            "notes": list(self.notes),
            "headline": results[headline],
            "min_confidence": self.min_confidence,
            "answered": [_plain(row) for row in self.answered],
            "results": list(results.values()),
        }

    def _result_as_json(self, result: Result) -> dict[str, Any]:
        scores, names = result.scores, ("accuracy", "balanced_accuracy", "auc", "brier", "cost")
        return {
            "learner": result.learner,
            "stage": result.stage,
            "honest": not result.optimism,
            "optimism": result.optimism,
            **{name: _plain(getattr(scores, name)) for name in names},
            "by_class": [_plain(row) for row in scores.by_class],
            "confusion": scores.confusion.tolist(),
            "headline_minus_this": None
            if result is self.headline
            else _plain(self.headline.scores.minus(scores)),
        }


def _plain(figure: Any) -> Any:
    return {k: _plain(v) for k, v in figure._asdict().items()} if hasattr(figure, "_asdict") else figure


def evaluate(
    study: Study,
    protocol: str | None = None,
    *,
    folds: int | None = None,
    repeats: int | None = None,
    baselines: bool = True,
    min_confidence: float = 0.0,
    runner: Runner = Runner(),  # noqa: B008 - it is frozen
) -> Evaluation:
    """Score the study on its sealed cases or, by `protocol`, as the `thesis` did or in plain `folds`."""
    check_confidence(min_confidence, study.cohort.task.outcomes.classes)
    plan = make_plan(study, protocol, folds, repeats)
    states = stages(study)
    tasks = {stage: plan.task(state) for stage, state in states.items()}
    entries: list[tuple[str, _Learner]] = [
        (stage, partial(_rules, exceptions=state.exceptions)) for stage, state in states.items()
    ]
    entries += [(stage, _baselines) for stage in _baseline_stages(tasks) if baselines]
    found = _predict(plan, tasks, entries, study.header.settings, runner)
    truth = _truth(plan, study.model)
    leak = _rows_of_one_person(study.cohort) or copies_across_folds(plan, plan.task(study.at(0).state))
    results = tuple(
        Result(
            learner,
            stage,
            _scores(truth, study.model, _by_repeat(plan, parts), plan.dealt),
            "; also, ".join(filter(None, (optimism(study, plan, stage), leak))),
        )
        for (learner, stage), parts in found.items()
        if all(part is not None for part in parts)
    )
    unfitted = dict.fromkeys(
        learner for (learner, _), parts in found.items() if any(p is None for p in parts)
    )
    notes = [f"{learner} is left out: it could not be fitted to so few cases." for learner in unfitted]
    if len(truth.present) > 1 and results[0].scores.auc is None:
        notes.append("No fold holds cases of two classes, so there is no AUC. Fewer folds would give one.")
    notes += _notes(plan, truth, study.state, baselines)
    return Evaluation(
        study, plan, tasks["after"].cases.ids[plan.scored], results, tuple(notes), min_confidence
    )


def _rows_of_one_person(cohort: Cohort) -> str:
    """Why every figure may be too good, if ids seem to number each person's rows. No id is quoted."""
    if cohort.straddling:
        return (
            f"“{cohort.header.group}” names people who have both sealed and learning cases; "
            "seal all of a person's rows or none, as abml init does"
        )
    header, frames = cohort.header, (cohort.table.frame, cohort.sealed_table.frame)
    ignored = [name for name, attribute in header.attributes.items() if attribute.kind == "ignore"]
    for name in [] if header.group else filter(None, [header.id, *ignored]):
        parts = [frame[name] for frame in frames if name in frame and len(frame)]
        if parts and (shared_stem(parts[0]) or shared_stem(pd.concat(parts))):
            return (
                f"the ids in “{name}” seem to number several rows a person, so one person may be both learned "
                "from and scored; if so, add a column that names the person, and run abml init again with --group"
            )
    return ""


def _truth(plan: Plan, model: Model) -> Truth:
    scored, costs = plan.scored, None
    if model.costs:
        costs = 1 - np.eye(len(plan.classes))
        costs[: len(model.classes), : len(model.classes)] = model.cost_matrix()
    groups = group_codes(None if plan.groups is None else plan.groups[scored], scored.sum())
    return Truth(plan.classes, plan.labels[scored], groups, costs)


def _scores(truth: Truth, model: Model, probabilities: np.ndarray, dealt: np.ndarray) -> Scores:
    """Every learner answers under the model's costs. A class that only sealed cases have gets no probability."""
    answers = np.array([model.decide(repeat) for repeat in probabilities])
    unlearned = len(truth.classes) - len(model.classes)
    # Rounded, so that noise in the last bits breaks no tie.
    return Scores(truth, np.pad(probabilities, ((0, 0), (0, 0), (0, unlearned))).round(12), answers, dealt)


def _baseline_stages(tasks: dict[str, Task]) -> list[str]:
    """They read no argument, so `before` differs for them only by its attributes or labels."""
    first, last = tasks.get("before", tasks["after"]), tasks["after"]
    same = _open_to_all(first) == _open_to_all(last) and (first.labels == last.labels).all()
    return ["after"] if same else ["before", "after"]


def _predict(
    plan: Plan,
    tasks: dict[str, Task],
    entries: list[tuple[str, _Learner]],
    settings: Settings,
    runner: Runner,
) -> dict[tuple[str, str], list[Any]]:
    """By learner and stage, the probabilities for each fold."""
    work = [(stage, learner, test) for stage, learner in entries for test in plan.tests]
    calls = [(learner, tasks[stage], test, settings) for stage, learner, test in work]
    found = defaultdict(list)
    for fold, (stage, _, _) in zip(runner.map(_fold, calls, "Evaluating"), work, strict=True):
        for name, probabilities in fold.items():
            found[name, stage].append(probabilities)
    return found


def _fold(
    learner: _Learner, task: Task, test: np.ndarray, settings: Settings
) -> dict[str, np.ndarray | None]:
    """The learner is handed the training cases alone, and no label of a case that it is tested on."""
    train = ~test & (task.labels < len(task.outcomes.classes))
    return learner(task.take(np.flatnonzero(train)), task.cases.take(np.flatnonzero(test)), settings)


def _rules(
    task: Task, new: Cases, settings: Settings, exceptions: Sequence[Rule]
) -> dict[str, np.ndarray | None]:
    model = with_exceptions(learn(task, settings), exceptions, task, ())
    return {RULES: model.probabilities(model.truth(new))}


def _baselines(task: Task, new: Cases, settings: Settings) -> dict[str, np.ndarray | None]:
    from abml.evaluate.baselines import baseline_probabilities

    cases = replace(task.cases, attributes=_open_to_all(task))
    return baseline_probabilities(replace(task, cases=cases), new, settings.seed)


def _open_to_all(task: Task) -> dict[str, Attribute]:
    """The attributes that a rule could hold: none replaced or forbidden, unless an argument has it."""
    barred = {name for name, conclusion in task.forbidden if conclusion is None}
    barred -= {reason.attribute for _, argument in task.arguments for reason in argument.because}
    return {name: attribute for name, attribute in task.cases.attributes.items() if name not in barred}


def _by_repeat(plan: Plan, parts: list[np.ndarray]) -> np.ndarray:
    probabilities = np.zeros((plan.repeats, len(plan.labels), parts[0].shape[1]))
    times = np.zeros(len(plan.labels), dtype=np.intp)
    for test, part in zip(plan.tests, parts, strict=True):
        probabilities[times[test], test] = part
        times += test
    return probabilities[:, plan.scored]


def _notes(plan: Plan, truth: Truth, state: State, baselines: bool) -> list[str]:
    names = [class_words(state, name) for name in truth.classes]
    notes, counts = [], dict(zip(names, truth.counts.tolist(), strict=True))
    if few := [f"{name} ({count})" for name, count in counts.items() if count < FEW_CASES]:
        notes.append(
            f"Few scored cases are {listing(few)}. Balanced accuracy and AUC weigh each scored class alike, so one "
            "case can move them far: read them with the figures for each class."
        )
    if unlearned := names[len(state.task.outcomes.classes) :]:
        notes.append(f"No learning case is {' or '.join(unlearned)}, so no learner can give that answer.")
    if baselines:
        from abml.evaluate.baselines import MOST_CASES

        training = len(plan.labels) - min(test.sum() for test in plan.tests)
        notes += [
            f"{name} learned from a sample of {most:,} cases."
            for name, most in MOST_CASES.items()
            if training > most
        ]
    return notes
