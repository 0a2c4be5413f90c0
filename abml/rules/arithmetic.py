"""From the rules that fire to the answer, written out so that a reader can redo it with a calculator."""

from typing import NamedTuple

import numpy as np

from abml.data.attributes import number_text
from abml.rules.combine import Outcomes
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.model import Model
from abml.rules.rule import rule_name

_EXCEPTIONS = "If an exception fires, its class is the answer, with probability 1. Of several, take the last."
_SHARES = "Turn the scores into probabilities: exp(score), divided by the total for all classes."
_FLOORS = "Where a decisive rule fires, raise its conclusion's probability to at least the rule's quality."
_SHRINKING = "Shrink the others in proportion. Skip this if decisive rules fire for different classes."
_RULING_OUT = (
    "Where a law against fires, the classes with its conclusion get 0; divide the others by their total. "
    "Laws for and against the same conclusion cancel, and so do laws that would leave no class."
)
_COSTS = "For each answer, add up each class's probability times the cost of that mistake. Take the cheapest."


class Working(NamedTuple):
    instruction: str
    lines: list[str]


def workings(model: Model, truth: np.ndarray) -> list[Working]:
    """The steps for one case; `truth` is what each rule is of it."""
    if model.exceptions:
        return _with_exceptions(model, truth)
    column = truth[:, None]
    beliefs = model.combiner.beliefs(model.rules, column)[0]
    if not model.is_weighted:
        steps = [_best_rules(model, truth, beliefs)]
    else:
        scores = model.combiner.scores(model.rules, column)[0]
        weighed = model.combiner.weighed(model.rules, column)[0]
        steps = [_sums(model, truth, scores), _from_scores(model, scores, weighed)]
        if any(rule.decisive and not rule.against for rule in model.rules):
            steps.append(_floors(model, weighed, beliefs))
    shares, probabilities = model.outcomes.class_probabilities(beliefs[None])[0], model.probabilities(column)
    if model.outcomes.components:
        steps.append(_from_components(model, beliefs, shares))
    if any(rule.decisive and rule.against for rule in model.rules):
        steps.append(_ruling_out(model, column, shares, probabilities[0]))
    return [*steps, _decision(model, probabilities)]


def exact(number: float, places: int = 2) -> str:
    """With more places only where a model's number has them."""
    if round(number, places) == round(number, 9):
        return f"{number + 0.0:.{places}f}"
    return number_text(round(number, 9))


def classes_from_components(outcomes: Outcomes) -> str:
    """How to get the classes' probabilities from the components'."""
    instruction = "For each class, multiply P for each component it has and 1 - P for each it lacks."
    if outcomes.is_comorbid_pair:
        first, second = outcomes.conclusions
        formulas = [
            f"{name} is P({first}) + P({second}) - 1, but not below 0"
            if held.all()
            else f"{name} is 1 - P({outcomes.conclusions[held.argmin()]})"
            for name, held in zip(outcomes.classes, outcomes.membership, strict=True)
        ]
        instruction = f"Work out the classes: {'; '.join(formulas)}."
    return f"{instruction} If these do not add up to 1, divide each by their total."


def _with_exceptions(model: Model, truth: np.ndarray) -> list[Working]:
    count = len(model.learned.rules)
    if not (truth[count:] == TRUE).any():
        return [Working(_EXCEPTIONS, ["No exception fires."]), *workings(model.learned, truth[:count])]
    last = int(np.flatnonzero(truth == TRUE)[-1])
    return [Working(_EXCEPTIONS, [f"P({model.rules[last].conclusion}) = 1.000 ({rule_name(last)})"])]


def _sums(model: Model, truth: np.ndarray, scores: np.ndarray) -> Working:
    lines = []
    for name, start, score in zip(model.outcomes.conclusions, model.combiner.intercepts, scores, strict=True):
        terms = [_term(model, truth, p) for p, rule in enumerate(model.rules) if rule.conclusion == name]
        lines.append(f"score({name}) = {exact(start)} (start){''.join(terms)} = {exact(score)}")
    instruction = "Add the weight of each rule that fires to its starting score."
    if any(rule.if_unknown for rule in model.rules):
        instruction += " Where unknown findings leave a rule open, add its weight if unknown."
    return Working(instruction, lines)


def _term(model: Model, truth: np.ndarray, position: int) -> str:
    """What a rule adds to its sum; empty if it takes no part."""
    rule, name = model.rules[position], rule_name(position)
    if truth[position] == TRUE:
        added = rule.weight
    elif truth[position] == UNKNOWN and rule.if_unknown:
        added, name = rule.if_unknown, f"{name} unknown"
    else:
        return ""
    return f" {'-' if added < 0 else '+'} {exact(abs(added))} ({name})"


def _from_scores(model: Model, scores: np.ndarray, weighed: np.ndarray) -> Working:
    rows = list(zip(model.outcomes.conclusions, scores, weighed, strict=True))
    if model.outcomes.components:
        lines = [f"P({name}) = 1 / (1 + exp({exact(-score)})) = {p:.3f}" for name, score, p in rows]
        return Working("Turn each score into a probability: 1 / (1 + exp(-score)).", lines)
    with np.errstate(over="ignore"):
        total = f"{np.exp(scores).sum():.5g}"
    lines = [f"total = {' + '.join(f'exp({exact(score)})' for score in scores)} = {total}"]
    lines += [f"P({name}) = exp({exact(score)}) / {total} = {p:.3f}" for name, score, p in rows]
    return Working(_SHARES, lines)


def _floors(model: Model, weighed: np.ndarray, beliefs: np.ndarray) -> Working:
    instruction = _FLOORS
    if any(rule.is_law for rule in model.rules):
        instruction += " A law has quality 1, and where one fires only laws count."
    if not model.outcomes.components:
        instruction += f" {_SHRINKING}"
    lines, lifted = [], int((beliefs - weighed).argmax())
    for name, before, after in zip(model.outcomes.conclusions, weighed, beliefs, strict=True):
        if after > before:
            lines.append(f"P({name}) = max({before:.3f}, {after:.3f}) = {after:.3f}")
        elif after < before:
            rest = f"(1 - {beliefs[lifted]:.3f}) / (1 - {weighed[lifted]:.4f})"
            lines.append(f"P({name}) = {before:.4f} * {rest} = {after:.3f}")
    return Working(instruction, lines or ["Nothing changes here."])


def _best_rules(model: Model, truth: np.ndarray, beliefs: np.ndarray) -> Working:
    instruction = "For each conclusion, take the quality of its best rule that fires, or 0 where none does."
    lines, shared = [], not model.outcomes.components
    for name in model.outcomes.conclusions:
        firing = [
            p for p, rule in enumerate(model.rules) if rule.stance == f"for {name}" and truth[p] == TRUE
        ]
        best = max(firing, key=lambda p: model.rules[p].quality, default=None)
        found = "0" if best is None else f"{exact(model.rules[best].quality, 3)} ({rule_name(best)})"
        lines.append(f"{'best' if shared else 'P'}({name}) = {found}")
    if shared:
        default = (f"{name} {p:.3f}" for name, p in zip(model.classes, model.default[1], strict=True))
        instruction += f" Divide each by their total. Where no rule fires, take {', '.join(default)}."
        lines += [f"P({name}) = {p:.3f}" for name, p in zip(model.classes, beliefs, strict=True)]
    return Working(instruction, lines)


def _from_components(model: Model, beliefs: np.ndarray, probabilities: np.ndarray) -> Working:
    outcomes, shares = model.outcomes, model.outcomes.shares(beliefs[None])[0]
    lines = []
    for name, held, share in zip(outcomes.classes, outcomes.membership, shares, strict=True):
        if not outcomes.is_comorbid_pair:
            factors = [f"{p:.3f}" if has else f"(1 - {p:.3f})" for p, has in zip(beliefs, held, strict=True)]
            figures = " * ".join(factors)
        elif held.all():
            figures = f"max({beliefs[0]:.3f} + {beliefs[1]:.3f} - 1, 0)"
        else:
            figures = f"1 - {beliefs[held.argmin()]:.3f}"
        lines.append(f"({name}) = {figures} = {share:.3f}")
    instruction = classes_from_components(outcomes)
    if np.isclose(total := shares.sum(), 1):
        return Working(instruction, [f"P{line}" for line in lines])
    rows = zip(outcomes.classes, shares, probabilities, strict=True)
    scaled = [f"P({name}) = {share:.3f} / {total:.3f} = {p:.3f}" for name, share, p in rows]
    return Working(instruction, [f"share{line}" for line in lines] + scaled)


def _ruling_out(model: Model, column: np.ndarray, shares: np.ndarray, probabilities: np.ndarray) -> Working:
    out = model.combiner.ruled_out(model.rules, column)[0]
    rows, rest = zip(model.classes, out, shares, probabilities, strict=True), shares[~out].sum()
    lines = [
        f"P({name}) = {'' if is_out or not rest else f'{share:.4f} / {rest:.4f} = '}{p:.3f}"
        for name, is_out, share, p in rows
    ]
    return Working(_RULING_OUT, lines if out.any() else ["Nothing changes here."])


def _decision(model: Model, probabilities: np.ndarray) -> Working:
    answer = model.classes[model.decide(probabilities)[0]]
    if not model.costs:
        return Working("Take the likeliest class.", [f"likeliest: {answer}"])
    lines = []
    for name, costs in zip(model.classes, model.cost_matrix().T, strict=True):
        rows = zip(model.classes, probabilities[0], costs, strict=True)
        terms = [f"{p:.3f} * {number_text(cost)} (if {true})" for true, p, cost in rows if cost]
        lines.append(f"cost({name}) = {' + '.join(terms) or '0'} = {probabilities[0] @ costs:.3f}")
    return Working(_COSTS, [*lines, f"cheapest: {answer}"])
