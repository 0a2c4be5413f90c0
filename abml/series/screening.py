"""The screening model: entropy cuts with logistic weights, first for tremor or none, then for which."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from abml.data.attributes import Attribute, text_key
from abml.data.columns import type_column
from abml.data.ranges import with_range
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify
from abml.rules.combine import Combiner, Outcomes
from abml.rules.condition import Comparison, Condition
from abml.rules.model import Model
from abml.rules.rule import Rule
from abml.series.cuts import entropy_cuts
from abml.series.health import HEALTHY_REMARK, healthy_class
from abml.series.manifest import SUMMARIES
from abml.series.people import describe, split_name

_RIDGE = 2.0
_LASSO = 1.0
_MOST_CUTS = {1: 8, 2: 4}  # for tremor or none, and for each kind
_KIND_COST = 0.001  # next to nothing, so that the answer is healthy just where tremor is the less likely


@dataclass(frozen=True)
class _Cut:
    """A threshold, with what each side speaks for, if anything. All its rules have one weight."""

    attribute: str
    threshold: float
    above: tuple[str, ...]
    below: tuple[str, ...]
    step: int

    def sides(self, measured: pd.DataFrame) -> list[tuple[Condition, str, np.ndarray]]:
        """Each rule's condition and conclusion, and the cases that it covers."""
        values = measured[self.attribute].to_numpy()
        sides = ((">", self.above, values > self.threshold), ("<=", self.below, values <= self.threshold))
        return [
            (Comparison(self.attribute, sign, self.threshold), conclusion, covers)
            for sign, conclusions, covers in sides
            for conclusion in conclusions
        ]


def learn_screening(measured: pd.DataFrame, labels: pd.Series, healthy: str | None = None) -> Model:
    """From spiral attributes, and each row's class. Rows without a class or a spiral are left out."""
    measured, target, truth = _learning_cases(measured, labels)
    healthy = healthy_class(target.values, healthy)
    outcomes = _outcomes(target.values, healthy)
    has = dict(zip(outcomes.conclusions, outcomes.membership[truth].T, strict=True))
    cuts = _candidate_cuts(measured, outcomes, has, healthy)
    # A study's share of patients says nothing of those who will be screened, so both sides weigh the same.
    importance = np.where(has[healthy], 0.5 / has[healthy].mean(), 0.5 / (~has[healthy]).mean())
    ill = np.array(outcomes.classes) != healthy
    cuts, weights, priors = _select(cuts, _votes(cuts, measured, outcomes), truth, importance, ill)
    rules = [
        _rule(condition, conclusion, weight, has[conclusion], covers)
        for cut, weight in zip(cuts, weights, strict=True)
        for condition, conclusion, covers in cut.sides(measured)
    ]
    # Rounded down, so that rounding cannot tip even odds towards a kind of tremor.
    prior_of = dict(zip(outcomes.classes, np.floor(1000 * priors) / 1000, strict=True))
    kinds = [name for name in outcomes.classes if name != healthy]
    used = [condition.attribute for rule in rules for condition in rule.conditions]
    return Model(
        rules=tuple(sorted(rules, key=lambda r: (outcomes.conclusions.index(r.conclusion), -r.weight))),
        combiner=Combiner(outcomes, tuple(float(prior_of.get(c, 0)) for c in outcomes.conclusions)),
        attributes={name: with_range(describe(name), measured[name].to_numpy(float)) for name in used},
        target=target.name,
        id_column="id",
        costs={a: {b: _KIND_COST for b in kinds if b != a} for a in kinds if len(kinds) > 1},
        remarks=_remarks(healthy, bool(rules), len(kinds)),
    )


def _learning_cases(measured: pd.DataFrame, labels: pd.Series) -> tuple[pd.DataFrame, Attribute, np.ndarray]:
    name = str(labels.name or "class")
    usable = measured.notna().any(axis=1).to_numpy()
    cells = labels.loc[measured.index[usable]].rename(name)
    target, column = type_column(Table.of(cells.to_frame()), cells, Attribute(name, "category"))
    known = ~np.isnan(column)
    if not known.all():
        notify(f"left out of learning, for want of a `{name}`: {listing(cells.index[~known])}")
    if len(target.values) < 2:
        raise AbmlError(f"`{name}` has fewer than two classes among the measured people", "add the others")
    if len(target.values) > max(2, known.sum() / 2):
        raise AbmlError(
            f"`{name}` has {len(target.values)} classes for {known.sum()} people", "is it the diagnosis?"
        )
    return measured[usable][known], target, column[known].astype(np.intp)


def _outcomes(classes: tuple[str, ...], healthy: str) -> Outcomes:
    """With several kinds of tremor, one more component holds them all; the first step's rules conclude it."""
    kinds = tuple(name for name in classes if name != healthy)
    if len(kinds) == 1:
        return Outcomes(classes)
    tremor = "tremor"
    while tremor in map(text_key, classes):
        tremor = f"any {tremor}"
    return Outcomes(classes, {tremor: kinds} | {name: (name,) for name in (healthy, *kinds)})


def _candidate_cuts(
    measured: pd.DataFrame, outcomes: Outcomes, has: Mapping[str, np.ndarray], healthy: str
) -> list[_Cut]:
    # A sum falls with every spiral that a person did not draw, and says no more than the mean.
    scopes = {name: (split_name(name) or ("", name))[0] for name in measured}
    # Autoregressive coefficients are no part of the thesis's model, and no doctor could check one on a drawing.
    names = [name for name, scope in scopes.items() if scope != "sum" and not re.search(r"_ar\d$", name)]
    kinds = [name for name in outcomes.classes if name != healthy]
    tremor = outcomes.conclusions[0] if outcomes.components else kinds[0]
    cuts = _contrast(measured[names], has[tremor], (tremor,), (healthy,), 1)
    # Either hand may be the worse one, and any spiral may be missing, so the kind is told from all together.
    across = measured.loc[has[tremor], [name for name in names if scopes[name] in (*SUMMARIES, "")]]
    for kind in kinds if len(kinds) > 2 else kinds[1:]:
        others = tuple(other for other in kinds if other != kind)
        # A rule for a kind also speaks against health, so each side must earn its own place.
        for cut in _contrast(across, has[kind][has[tremor]], (kind,), others, 2):
            cuts += [replace(cut, below=()), replace(cut, above=())]
    return cuts


def _contrast(
    measured: pd.DataFrame, chosen: np.ndarray, ours: tuple[str, ...], theirs: tuple[str, ...], step: int
) -> list[_Cut]:
    cuts, splits = [], set()
    for name, values in zip(measured.columns, measured.to_numpy(float).T, strict=True):
        for threshold in entropy_cuts(values, chosen):
            above, below = values > threshold, values <= threshold
            if (split := above.tobytes() + below.tobytes()) not in splits:
                splits.add(split)
                rises = chosen[above].mean() > chosen[below].mean()
                cuts.append(_Cut(name, threshold, *((ours, theirs) if rises else (theirs, ours)), step))
    return cuts


def _votes(cuts: list[_Cut], measured: pd.DataFrame, outcomes: Outcomes) -> np.ndarray:
    """Cases by classes by cuts: whether the cut's weight goes to that class. An unknown value has no vote."""
    votes = np.zeros((len(measured), len(outcomes.classes), len(cuts)))
    for at, cut in enumerate(cuts):
        for _, conclusion, covers in cut.sides(measured):
            votes[covers, :, at] += outcomes.membership[:, outcomes.conclusions.index(conclusion)]
    return votes


def _select(
    cuts: list[_Cut], votes: np.ndarray, truth: np.ndarray, importance: np.ndarray, ill: np.ndarray
) -> tuple[list[_Cut], np.ndarray, np.ndarray]:
    """Drop the lightest cuts and refit, until few enough are left to read."""
    kept, steps = np.arange(len(cuts)), np.array([cut.step for cut in cuts])
    contrasts = {1: 1, 2: int(ill.sum())}
    while True:
        weights, priors = _fit(votes[:, :, kept], truth, importance, ill)
        stays = weights >= 0.05
        for step in (1, 2):
            rivals = np.flatnonzero(steps[kept] == step)
            ranked = rivals[np.argsort(-weights[rivals], kind="stable")]
            stays[ranked[max(_MOST_CUTS[step] * contrasts[step], int(0.7 * len(ranked))) :]] = False
        if stays.all():
            return [cuts[at] for at in kept], weights, priors
        kept = kept[stays]


def _fit(
    votes: np.ndarray, truth: np.ndarray, importance: np.ndarray, ill: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial logistic regression with an elastic net: a weight for each cut, a prior for each class."""
    _, classes, count = votes.shape
    wanted = np.eye(classes)[truth] * importance[:, None]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, priors = parameters[:count], _priors(parameters[count:], ill)
        logs = log_softmax(votes @ weights + priors, axis=1)
        surplus = np.exp(logs) * importance[:, None] - wanted
        penalty = _LASSO * weights.sum() + _RIDGE * weights @ weights / 2
        slopes = np.tensordot(surplus, votes, 2) + _LASSO + _RIDGE * weights
        pull = surplus.sum(axis=0)
        if ill.sum() > 1:
            pull = ill * (pull - np.exp(priors) * pull[ill].sum())
        return penalty - (wanted * logs).sum(), np.append(slopes, pull)

    bounds = [(0, None)] * count + [(None, None)] * classes
    best = minimize(loss, np.zeros(count + classes), jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:count], _priors(best[count:], ill)


def _priors(free: np.ndarray, ill: np.ndarray) -> np.ndarray:
    """Log-odds against health. Several kinds share even odds, so that their rules cannot lean on a low start."""
    if ill.sum() == 1:
        return free - free[~ill]
    return np.where(ill, log_softmax(np.where(ill, free, -np.inf)), 0)


def _rule(condition: Condition, conclusion: str, weight: float, has: np.ndarray, covers: np.ndarray) -> Rule:
    right, covered = int(has[covers].sum()), int(covers.sum())
    quality = float((right + 2 * has.mean()) / (covered + 2))  # the m-estimate
    return Rule((condition,), conclusion, quality, round(float(weight), 3), right, covered - right)


def _remarks(healthy: str, has_rules: bool, kinds: int) -> tuple[str, ...]:
    remarks = [
        HEALTHY_REMARK.format(healthy),
        "The probabilities assume that half of all people are healthy.",
    ]
    if kinds > 1:
        remarks.append("The answer is healthy unless all kinds of tremor together are likelier.")
    if not has_rules:
        remarks.append("No attribute tells the classes apart beyond chance; more people may help.")
    return tuple(remarks)
