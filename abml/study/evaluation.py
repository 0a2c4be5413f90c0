"""A study's rules before and after its history, beside other learners, all on the same cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from abml.data.attributes import Attribute, find
from abml.data.cases import Cases
from abml.display import Displayed
from abml.errors import AbmlError, located
from abml.evaluate.curves import Answered, answered_rows
from abml.evaluate.folds import PROTOCOLS, SEAL_SOME, Folds, protocol_folds
from abml.evaluate.intervals import group_codes
from abml.evaluate.metrics import Scores, Truth
from abml.evaluate.running import Runner
from abml.evaluate.scoring import cautions, costs_of, plain, scores_as_json, scores_of
from abml.evaluate.subgroups import Subgroup, split_cases
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.condition import attributes_of
from abml.rules.predictions import check_confidence
from abml.rules.rule import Rule
from abml.study.history import History
from abml.study.judgement import with_exceptions
from abml.study.optimism import copies_across_folds, people_on_both_sides, seen_by_the_expert
from abml.study.state import State
from abml.study.steps.derive import Derive
from abml.study.suggested import Swap, swap_for

RULES = "Rules"

_Answers = dict[str, np.ndarray | None]  # each learner's probabilities; None if it cannot be fitted


@dataclass(frozen=True, eq=False)
class Result:
    learner: str
    stage: str  # before, derived or after
    scores: Scores
    optimism: str  # why its figures may be too good; empty where they are honest


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    study: History
    protocol: str
    folds: Folds  # over the learning cases and then, unless the protocol is `folds`, the sealed ones
    cases: Cases  # the scored ones
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    min_confidence: float = 0.0
    subgroups: Sequence[Subgroup] = ()  # of the headline

    @property
    def headline(self) -> Result:
        """The rules as the study now stands."""
        return next(r for r in self.results if (r.learner, r.stage) == (RULES, "after"))

    @property
    def answered(self) -> list[Answered]:
        """Accuracy against the share of cases answered."""
        return answered_rows(self.headline.scores, self.min_confidence)

    def as_json(self) -> dict[str, Any]:
        header, results = self.study.header, {result: self._result_as_json(result) for result in self.results}
        return {
            "title": header.title,
            "description": header.description,
            "protocol": self.protocol,
            "folds": self.folds.count,
            "repeats": self.folds.repeats,
            "seed": header.settings.seed,
            "cases": len(self.cases),
            "classes": list(self.headline.scores.truth.classes),
            "notes": list(self.notes),
            "headline": results[self.headline],
            "min_confidence": self.min_confidence,
            "answered": plain(self.answered),
            "subgroups": [subgroup.as_json() for subgroup in self.subgroups],
            "results": list(results.values()),
        }

    def _result_as_json(self, result: Result) -> dict[str, Any]:
        scores = result.scores
        lead = None if result is self.headline else self.headline.scores.minus(scores)
        return {
            "learner": result.learner,
            "stage": result.stage,
            "honest": not result.optimism,
            "optimism": result.optimism,
            **scores_as_json(scores),
            "headline_minus_this": plain(lead),
        }


def evaluate(
    study: History,
    protocol: str | None = None,
    *,
    folds: int | None = None,
    repeats: int | None = None,
    baselines: bool = True,
    min_confidence: float = 0.0,
    by: Sequence[str] = (),
    runner: Runner = Runner(),  # noqa: B008 - it is frozen
) -> Evaluation:
    """Score the study on its sealed cases or, by `protocol`, as the `thesis` did or in plain `folds`.

    Each of `by` is a column or a condition, for figures by subgroup.
    """
    cohort, model, settings = study.cohort, study.model, study.header.settings
    check_confidence(min_confidence, model.classes)
    protocol = find(protocol or ("sealed" if len(cohort.sealed_ids) else "folds"), PROTOCOLS, "protocol")
    with located(str(study.path)):
        classes, labels, groups, kept = _rows(study.state, protocol)
        dealt = protocol_folds(protocol, labels, groups, kept, folds, repeats, settings.seed)
    states = _stages(study.state)
    tasks = {stage: _on_all_rows(state, labels) for stage, state in states.items()}
    works = [(stage, partial(_rules, settings, states[stage].exceptions)) for stage in states]
    if baselines:
        works += [(stage, partial(_baselines, settings)) for stage in _baseline_stages(tasks)]
    # Under the other protocols, no scored case had a part in choosing an attribute.
    swaps = {test.tobytes(): swap_for(study.state, ~test) for test in dealt.tests if protocol == "folds"}
    in_folds = [partial(_in_fold, work, tasks[s], {} if s == "before" else swaps) for s, work in works]

    scored = dealt.scored
    codes = group_codes(None if groups is None else groups[scored], scored.sum())
    truth = Truth(classes, labels[scored], codes, costs_of(model, len(classes)))
    cases = tasks["after"].cases.take(np.flatnonzero(scored))
    splits = split_cases(cases, cohort.rows_of(cases.ids), by, codes) if by else []
    by_work = dealt.run(in_folds, runner, "Evaluating")
    raw = _on_all_rows(State.start(cohort), labels).cases
    leak = people_on_both_sides(cohort) or copies_across_folds(dealt, raw)
    results, notes = [], []
    for (stage, _), by_fold in zip(works, by_work, strict=True):
        optimism = "; also, ".join(filter(None, (seen_by_the_expert(study.state, protocol, stage), leak)))
        for learner in by_fold[0]:
            parts = [fold[learner] for fold in by_fold]
            if all(part is not None for part in parts):
                scores = scores_of(truth, model, dealt.by_repeat(parts), dealt.positions)
                results.append(Result(learner, stage, scores, optimism))
            else:
                notes.append(f"{learner} is left out: it could not be fitted to so few cases.")
    notes = list(dict.fromkeys(notes)) + cautions(results[0].scores, model)
    notes += _sampling_notes(dealt) if baselines else []
    found = Evaluation(study, protocol, dealt, cases, tuple(results), tuple(notes), min_confidence)
    return replace(found, subgroups=[part.scored(found.headline.scores) for part in splits])


def _rows(state: State, protocol: str) -> tuple[tuple[str, ...], np.ndarray, np.ndarray | None, np.ndarray]:
    """The classes, and each row's class as the table has it, its group, and whether it is kept from scoring."""
    cohort = state.cohort
    classes, labels, groups = cohort.task.outcomes.classes, cohort.task.labels, cohort.groups
    if protocol == "folds":
        # A retracted argument counts too: its case may have shaped the steps that stand.
        cases = (step.argued_case for step in state.steps if step.argued_case)
        argued = [cohort.row_of(case) for case in cases if cohort.has(case)]
        return classes, labels, groups, np.isin(np.arange(len(labels)), argued)
    if not len(cohort.sealed_ids):
        raise AbmlError("the study has no sealed cases", f"use the protocol `folds`, or {SEAL_SOME}")
    sealed = cohort.sealed
    classes += tuple(sorted(set(sealed.labels) - set(classes)))
    labels = np.concatenate([labels, [classes.index(label) for label in sealed.labels]])
    groups = None if groups is None or sealed.groups is None else np.concatenate([groups, sealed.groups])
    return classes, labels, groups, np.arange(len(labels)) < len(cohort.task.labels)


def _on_all_rows(state: State, labels: np.ndarray) -> Task:
    task = state.task
    if len(labels) == len(task.labels):
        return task
    cases = task.cases.joined(state.extend(state.cohort.sealed.cases))
    sealed = state.cohort.sealed.groups
    groups = None if task.groups is None or sealed is None else np.concatenate([task.groups, sealed])
    labels = np.concatenate([task.labels, labels[len(task.labels) :]])
    return replace(task, cases=cases, labels=labels, groups=groups)


def _stages(after: State) -> dict[str, State]:
    """`before` the history, with its `derived` attributes only, and `after` it. Twins are left out."""
    before, steps = State.start(after.cohort), after.holding.values()
    task = replace(before.task, cases=after.task.cases, derivations=after.derivations)
    derived = replace(before, task=task.forbidding(after.replaced, None), replaced=after.replaced)
    advised = any(step.shapes_rules and not isinstance(step, Derive) for step in steps)
    found = {"before": before} if advised or derived.derivations else {}
    if advised and derived.derivations:
        found["derived"] = derived
    return found | {"after": after}


def _baseline_stages(tasks: dict[str, Task]) -> list[str]:
    """They read no argument, so `before` differs for them only by its attributes or labels."""
    first, last = tasks.get("before", tasks["after"]), tasks["after"]
    same = _open_to_all(first) == _open_to_all(last) and (first.labels == last.labels).all()
    return ["after"] if same else ["before", "after"]


def _in_fold(
    work: Callable[[Task, Cases], _Answers], task: Task, swaps: dict[bytes, Swap], test: np.ndarray
) -> _Answers:
    """A learner is handed the training cases alone, and no label of a case that it is tested on."""
    task = swaps.get(test.tobytes(), Swap()).applied(task)
    train = ~test & (task.labels < len(task.outcomes.classes))
    return work(task.take(np.flatnonzero(train)), task.cases.take(np.flatnonzero(test)))


def _rules(settings: Settings, exceptions: Sequence[Rule], task: Task, new: Cases) -> _Answers:
    model = with_exceptions(learn(task, settings), exceptions, task, ())
    return {RULES: model.probabilities(model.truth(new))}


def _baselines(settings: Settings, task: Task, new: Cases) -> _Answers:
    from abml.evaluate.baselines import baseline_probabilities

    cases = replace(task.cases, attributes=_open_to_all(task))
    return baseline_probabilities(replace(task, cases=cases), new, settings.seed)


def _open_to_all(task: Task) -> dict[str, Attribute]:
    """The attributes that a rule could hold: none replaced or forbidden, unless an argument has it."""
    barred = {name for name, conclusion in task.forbidden if conclusion is None}
    barred -= {name for _, argument in task.arguments for name in attributes_of(argument.because)}
    return {name: attribute for name, attribute in task.cases.attributes.items() if name not in barred}


def _sampling_notes(folds: Folds) -> list[str]:
    from abml.evaluate.baselines import MOST_CASES

    training = max(np.count_nonzero(~test) for test in folds.tests)
    sampled = {name: most for name, most in MOST_CASES.items() if training > most}
    return [f"{name} learned from a sample of {most:,} cases." for name, most in sampled.items()]
