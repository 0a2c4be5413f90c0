"""A study's rules before and after its history, beside other learners, all on the same cases."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.evaluate.curves import CONFIDENCES, Answered, answered
from abml.evaluate.intervals import Estimate, group_codes
from abml.evaluate.metrics import Scores, Truth
from abml.evaluate.running import Runner
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.model import Model
from abml.rules.predictions import check_confidence
from abml.study.protocols import Plan, make_plan, optimism, stages
from abml.study.study import Study

RULES = "Rules"
FEW_CASES = 10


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
    if isinstance(figure, Estimate):
        return {name: float(number) for name, number in figure._asdict().items()}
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
    tasks = {stage: plan.task(state) for stage, state in stages(study).items()}
    found = _predict(plan, tasks, study.header.settings, baselines, runner)
    truth = truth_of(plan, study.model)
    results = tuple(
        Result(
            learner,
            stage,
            scores_of(truth, study.model, _by_repeat(plan, parts)),
            optimism(study, plan, stage),
        )
        for (learner, stage), parts in found.items()
        if all(part is not None for part in parts)
    )
    unfitted = dict.fromkeys(
        learner for (learner, _), parts in found.items() if any(p is None for p in parts)
    )
    notes = [f"{learner} is left out: it could not be fitted to so few cases." for learner in unfitted]
    notes += _notes(plan, truth, tasks["after"], baselines)
    return Evaluation(
        study, plan, tasks["after"].cases.ids[plan.scored], results, tuple(notes), min_confidence
    )


def truth_of(plan: Plan, model: Model) -> Truth:
    scored, costs = plan.scored, None
    if model.costs:
        costs = 1 - np.eye(len(plan.classes))
        costs[: len(model.classes), : len(model.classes)] = model.cost_matrix()
    groups = group_codes(None if plan.groups is None else plan.groups[scored], scored.sum())
    return Truth(plan.classes, plan.labels[scored], groups, costs)


def scores_of(truth: Truth, model: Model, probabilities: np.ndarray) -> Scores:
    """Every learner answers under the model's costs. A class that only sealed cases have gets no probability."""
    answers = np.array([model.decide(repeat) for repeat in probabilities])
    unlearned = len(truth.classes) - len(model.classes)
    # Rounded, so that noise in the last bits breaks no tie.
    return Scores(truth, np.pad(probabilities, ((0, 0), (0, 0), (0, unlearned))).round(12), answers)


def _predict(
    plan: Plan, tasks: dict[str, Task], settings: Settings, baselines: bool, runner: Runner
) -> dict[tuple[str, str], list[Any]]:
    """By learner and stage, the probabilities for each fold."""
    entries = [(stage, _rules) for stage in tasks]
    if baselines:
        first, last = tasks.get("before", tasks["after"]), tasks["after"]
        same = _open_to_all(first) == _open_to_all(last) and (first.labels == last.labels).all()
        entries += [(stage, _baselines) for stage in (["after"] if same else ["before", "after"])]
    work = [(stage, learner, test) for stage, learner in entries for test in plan.tests]
    calls = [(learner, tasks[stage], test, settings) for stage, learner, test in work]
    found = defaultdict(list)
    for fold, (stage, _, _) in zip(runner.map(_fold, calls, "Evaluating"), work, strict=True):
        for name, probabilities in fold.items():
            found[name, stage].append(probabilities)
    return found


def _fold(learner: Any, task: Task, test: np.ndarray, settings: Settings) -> dict[str, np.ndarray | None]:
    """The learner is handed the training cases alone, and no label of a case that it is tested on."""
    train = ~test & (task.labels < len(task.outcomes.classes))
    return learner(task.take(np.flatnonzero(train)), task.cases.take(np.flatnonzero(test)), settings)


def _rules(task: Task, new: Cases, settings: Settings) -> dict[str, np.ndarray]:
    model = learn(task, settings)
    return {RULES: model.probabilities(model.fired(new))}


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


def _notes(plan: Plan, truth: Truth, task: Task, baselines: bool) -> list[str]:
    notes, counts = [], dict(zip(truth.classes, truth.counts.tolist(), strict=True))
    if few := [f"{name} ({count})" for name, count in counts.items() if count < FEW_CASES]:
        notes.append(
            f"Few cases are scored of {', '.join(few)}. Balanced accuracy and AUC count every scored class "
            "alike, so a single case can move them far."
        )
    if unlearned := plan.classes[len(task.outcomes.classes) :]:
        notes.append(f"No learning case is {' or '.join(unlearned)}, so no learner can give that answer.")
    if twins := _twins(plan, task):
        notes.append(
            f"{twins} scored cases match another case in every attribute. If they are the same patients, the "
            "figures are too good: name the patients' column under `group`."
        )
    if baselines:
        from abml.evaluate.baselines import MOST_CASES

        training = len(plan.labels) - min(test.sum() for test in plan.tests)
        notes += [
            f"{name} learned from a sample of {most:,} cases."
            for name, most in MOST_CASES.items()
            if training > most
        ]
    return notes


def _twins(plan: Plan, task: Task) -> int:
    """Scored cases with a copy on the training side, where values vary too much for that to be chance."""
    frame = pd.DataFrame(dict(task.cases.columns))
    if plan.groups is not None or np.log2(frame.nunique().clip(lower=1)).sum() < 60:
        return 0
    rows = pd.util.hash_pandas_object(frame, index=False)
    return int(np.any([test & rows.isin(rows[~test]) for test in plan.tests], axis=0).sum())
