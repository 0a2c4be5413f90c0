"""The screening model: entropy cuts with logistic weights, first for tremor or none, then for which."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logsumexp, xlogy

from abml.data.attributes import Attribute, text_key
from abml.data.ranges import with_range
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify
from abml.learn.constants import INTERCEPT_RIDGE
from abml.learn.logistic import Observations, Penalty, fit_logistic
from abml.progress import doing
from abml.rules.combine import Combiner, Outcomes
from abml.rules.condition import Comparison
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.search.encoding import shortest_between
from abml.series.health import HEALTHY_REMARK, healthy_class
from abml.series.long_table import literal_column
from abml.series.manifest import SUMMARIES
from abml.series.people import describe, device_bound, split_name

_RIDGE = 2.0
_LASSO = 1.0
_TOLERANCE = 1e-6
_HELD = 1e9  # a ridge that keeps an intercept where it starts
_LEAST_WEIGHT = 0.05
_MOST_TREMOR_CUTS, _MOST_KIND_CUTS = 8, 4
_MOST_ROUNDS = 3  # over the steps
_KIND_COST = 0.001  # next to nothing, so that the answer is healthy just where tremor is the less likely


@dataclass(frozen=True, eq=False)
class _Cut:
    condition: Comparison  # the side that speaks for its step's conclusion
    votes: np.ndarray  # for each person: 1 for the conclusion, -1 for its rival, and otherwise 0
    weight: float = 0.0


@dataclass(frozen=True, eq=False)
class _Step:
    """A logistic model of who has one conclusion: tremor, or a kind of it."""

    conclusion: str
    rival: str | None  # what the other side of each cut speaks for, with the same weight
    most_cuts: int
    cuts: list[_Cut]
    intercept: float = 0.0


@doing("Learning the rules")
def learn_screening(measured: pd.DataFrame, labels: pd.Series, healthy: str | None = None) -> Model:
    """From spiral attributes, and each row's class. Rows without a class or a spiral are left out."""
    measured, target, truth = _learning_cases(measured, labels)
    healthy = healthy_class(target.values, healthy)
    kinds = [name for name in target.values if name != healthy]
    outcomes = _outcomes(target.values, healthy, kinds)
    has = dict(zip(outcomes.conclusions, outcomes.membership[truth].T, strict=True))
    steps = _fit_steps(_steps(measured, has, healthy, kinds), outcomes, truth, has[healthy])
    rules = [rule for step in steps for rule in _rules(step, has)]
    priors = {kind: steps[0].intercept + np.log(has[kind][~has[healthy]].mean()) for kind in kinds}
    # Rounded down, so that rounding cannot tip even odds towards a kind of tremor.
    intercepts = tuple(float(np.floor(1000 * priors.get(c, 0)) / 1000) for c in outcomes.conclusions)
    used = [name for rule in rules for name in rule.attributes]
    return Model(
        rules=tuple(sorted(rules, key=lambda r: (outcomes.conclusions.index(r.conclusion), -r.weight))),
        combiner=Combiner(outcomes, intercepts),
        attributes={name: _as_learned(name, measured[name].to_numpy(float)) for name in used},
        target=target.name,
        id_column="id",
        costs={a: {b: _KIND_COST for b in kinds if b != a} for a in kinds if len(kinds) > 1},
        remarks=_remarks(healthy, used, len(kinds)),
    )


def _learning_cases(measured: pd.DataFrame, labels: pd.Series) -> tuple[pd.DataFrame, Attribute, np.ndarray]:
    name = str(labels.name or "class")
    usable = measured.notna().any(axis=1).to_numpy()
    cells = labels.loc[measured.index[usable]].rename(name)
    target, column = literal_column(Table.of(cells.to_frame()), name, "category")
    known = ~np.isnan(column)
    if not known.all():
        notify(f"left out of learning, for want of a `{name}`: {listing(cells.index[~known])}")
    if len(target.values) < 2:
        raise AbmlError(f"`{name}` has fewer than two classes among the measured people", "add the others")
    if len(target.values) > max(2, known.sum() / 2):
        cause = f"`{name}` has {len(target.values)} classes for {known.sum()} people"
        raise AbmlError(cause, "is it the diagnosis?")
    return measured[usable][known], target, column[known].astype(np.intp)


def _as_learned(name: str, values: np.ndarray) -> Attribute:
    """With its range. Where there is no unit to mistake, a value near 0 is only a neater drawing than any seen."""
    return with_range(describe(name), values if device_bound([name]) else np.append(values, 0))


def _outcomes(classes: tuple[str, ...], healthy: str, kinds: list[str]) -> Outcomes:
    """With several kinds of tremor, one more component holds them all; the first step's rules conclude it."""
    if len(kinds) == 1:
        return Outcomes(classes)
    tremor = "tremor"
    while tremor in map(text_key, classes):
        tremor = f"any {tremor}"
    return Outcomes(classes, {tremor: tuple(kinds)} | {name: (name,) for name in (healthy, *kinds)})


def _steps(measured: pd.DataFrame, has: dict[str, np.ndarray], healthy: str, kinds: list[str]) -> list[_Step]:
    # A sum falls with every spiral that a person did not draw, and says no more than the mean.
    # Autoregressive coefficients are no part of the thesis's model, and no doctor could check one on a drawing.
    names = [name for name in measured if split_name(name)[0] != "sum" and not re.search(r"_ar\d$", name)]
    tremor, ill = next(name for name in has if name != healthy), ~has[healthy]
    steps = [_Step(tremor, healthy, _MOST_TREMOR_CUTS, _cuts(measured[names], ill, np.ones_like(ill)))]
    # Either hand may be the worse one, and any spiral may be missing, so the kind is told from all together.
    across = measured[[name for name in names if split_name(name)[0] in (*SUMMARIES, "")]]
    for kind in kinds if len(kinds) > 1 else ():
        # A rule for a kind also speaks against health, so each side must earn its own place.
        cuts = [replace(cut, votes=np.maximum(cut.votes, 0)) for cut in _cuts(across, has[kind], ill)]
        steps.append(_Step(kind, None, _MOST_KIND_CUTS, cuts))
    return steps


def _cuts(measured: pd.DataFrame, has: np.ndarray, among: np.ndarray) -> list[_Cut]:
    """The cuts that tell who has a conclusion, `among` some people. Of those that divide them alike, the first."""
    cuts: dict[bytes, _Cut] = {}
    for name, values in zip(measured.columns, measured.to_numpy(float).T, strict=True):
        for threshold in entropy_cuts(values[among], has[among]):
            above, below = values > threshold, values <= threshold
            cut = _Cut(Comparison(name, ">", threshold), above.astype(float) - below)
            if has[above & among].mean() <= has[below & among].mean():
                cut = _Cut(cut.condition.opposite, -cut.votes)
            cuts.setdefault(above[among].tobytes() + below[among].tobytes(), cut)
    return list(cuts.values())


def entropy_cuts(values: np.ndarray, labels: np.ndarray) -> list[float]:
    """Rising thresholds among the known values. Each pays for its own description (Fayyad and Irani, 1993)."""
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known], kind="stable")]
    return _sorted_cuts(values[order], labels[order, None] == np.unique(labels))


def _sorted_cuts(values: np.ndarray, classes: np.ndarray) -> list[float]:
    places = np.flatnonzero(np.diff(values))
    if not len(places):
        return []
    total, size = classes.sum(axis=0), len(values)
    below = classes.cumsum(axis=0)[places]
    remaining = _bits(below) + _bits(total - below)
    best = int(remaining.argmin())
    whole, low, high = (_spread(counts) for counts in (total, below[best], total - below[best]))
    price = math.log2(size - 1) + math.log2(3 ** int(np.count_nonzero(total)) - 2) - (whole - low - high)
    if _bits(total) - remaining[best] <= price:
        return []
    at = places[best] + 1
    cut = shortest_between(values[at - 1], values[at])
    return [*_sorted_cuts(values[:at], classes[:at]), cut, *_sorted_cuts(values[at:], classes[at:])]


def _bits(counts: np.ndarray) -> np.ndarray:
    """Entropy times the number of cases."""
    size = counts.sum(axis=-1)
    return (xlogy(size, size) - xlogy(counts, counts).sum(axis=-1)) / math.log(2)


def _spread(counts: np.ndarray) -> float:
    """Entropy times the number of classes present."""
    return float(np.count_nonzero(counts) * _bits(counts) / counts.sum())


def _fit_steps(steps: list[_Step], outcomes: Outcomes, truth: np.ndarray, well: np.ndarray) -> list[_Step]:
    """The steps with weights. Each is fitted in turn, given what the others add to the classes' scores."""
    # A study's share of patients says nothing of those who will be screened, so the smaller side is repeated.
    # The scores start from the shares that remain, which keeps those out of the intercept.
    side = np.where(well, well.sum(), (~well).sum())
    rows = np.repeat(np.arange(len(truth)), np.round(side.max() / side).astype(np.intp))
    start = np.log(np.bincount(truth[rows]))
    # Several kinds share even odds with health, so that their rules cannot lean on a low start.
    intercept_ridge = _HELD if outcomes.components else INTERCEPT_RIDGE
    fitted, added = list(steps), np.zeros((len(steps), len(rows), len(start)))
    for _ in range(min(len(steps), _MOST_ROUNDS)):
        for at, step in enumerate(steps):
            ours = outcomes.membership[:, outcomes.conclusions.index(step.conclusion)]
            scores = start + added.sum(axis=0) - added[at]
            offset = logsumexp(scores[:, ours], axis=1) - logsumexp(scores[:, ~ours], axis=1)
            fitted[at] = _fit_step(step, rows, ours[truth], offset, intercept_ridge)
            added[at] = np.outer(sum(cut.weight * cut.votes[rows] for cut in fitted[at].cuts), ours)
    return fitted


def _fit_step(
    step: _Step, rows: np.ndarray, has: np.ndarray, offset: np.ndarray, intercept_ridge: float
) -> _Step:
    """The step with weights. Its lightest cuts are dropped and the rest refitted, until few are left to read."""
    cuts, copies = step.cuts, len(rows) / len(has)  # a repeated person is no new evidence
    while True:
        columns = np.array([np.ones(len(has)), *(cut.votes for cut in cuts)])[:, rows]
        prior = Penalty.nonnegative(len(cuts), copies * _RIDGE, copies * _LASSO, intercept_ridge)
        data = Observations(has[rows].astype(float), offset=offset)
        found = fit_logistic(columns, data, prior, np.zeros(len(columns)), _TOLERANCE)
        intercept, *weights = found.weights.tolist()
        weighed = [replace(cut, weight=weight) for cut, weight in zip(cuts, weights, strict=True)]
        ranked = sorted((cut for cut in weighed if cut.weight >= _LEAST_WEIGHT), key=lambda cut: -cut.weight)
        cuts = ranked[: max(step.most_cuts, int(0.7 * len(cuts)))]
        if len(cuts) == len(weighed):
            return replace(step, cuts=cuts, intercept=intercept)


def _rules(step: _Step, has: dict[str, np.ndarray]) -> Iterator[Rule]:
    for cut in step.cuts:
        yield _rule(cut.condition, step.conclusion, cut.weight, has[step.conclusion], cut.votes > 0)
        if step.rival:
            yield _rule(cut.condition.opposite, step.rival, cut.weight, has[step.rival], cut.votes < 0)


def _rule(condition: Comparison, conclusion: str, weight: float, has: np.ndarray, covers: np.ndarray) -> Rule:
    right, covered = int(has[covers].sum()), int(covers.sum())
    quality = float((right + 2 * has.mean()) / (covered + 2))  # the m-estimate
    return Rule((condition,), conclusion, quality, round(weight, 3), right, covered - right)


def _remarks(healthy: str, used: list[str], kinds: int) -> tuple[str, ...]:
    remarks = [
        HEALTHY_REMARK.format(healthy),
        "The probabilities assume that half of all people are healthy.",
    ]
    if kinds > 1:
        remarks.append("The answer is healthy unless all kinds of tremor together are likelier.")
    if device_bound(used):
        remarks.append("The rules hold only for the device that they were learned on.")
    if not used:
        remarks.append("No attribute tells the classes apart beyond chance; more people may help.")
    return tuple(remarks)
