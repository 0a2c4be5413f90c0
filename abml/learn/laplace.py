"""Bayesian logistic regression by Laplace's approximation, with priors whose scales give way to the cases."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from abml.learn.weights import expit, log_likelihood
from abml.search.compiled import kernel

_MOST_STEPS = 20
_TOLERANCE = 0.2  # in log-likelihood: what a further step may still promise
_LONGEST_STEP = 6.0  # in any case's log-odds


class Prior(NamedTuple):
    """For each column, a weight that follows Student's t. The columns of a family share their true scale."""

    means: np.ndarray
    scales: np.ndarray
    families: np.ndarray  # numbered from 0
    pooled: np.ndarray  # whether the column's scale is multiplied by one that all such columns learn together

    @classmethod
    def of(cls, count: int, scale: float, mean: float | np.ndarray = 0.0) -> "Prior":
        """For columns that have nothing to do with each other."""
        return cls(
            np.full(count, mean, float), np.full(count, scale), np.arange(count), np.zeros(count, dtype=bool)
        )

    @classmethod
    def pooling(cls, families: np.ndarray, scale: float) -> "Prior":
        """For columns that learn their scale together."""
        count = len(families)
        return cls(np.zeros(count), np.full(count, scale), families, np.ones(count, dtype=bool))

    def times(self, factor: float) -> "Prior":
        return self._replace(means=self.means * factor, scales=self.scales * factor)

    def joined(self, other: "Prior") -> "Prior":
        shifted = other._replace(families=other.families + self.families.max(initial=-1) + 1)
        return Prior(*map(np.concatenate, zip(self, shifted, strict=True)))


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a symmetric matrix's lower Cholesky factor. The matrix is used up."""
    return dtrtri(dpotrf(matrix.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]


class Curvature:
    """Of the log-posterior, factored over the columns or over the cases, whichever are fewer.

    The design's rows are scaled by the `deviations` of the cases' labels, and its columns by their prior `spreads`.
    """

    def __init__(self, design: np.ndarray, deviations: np.ndarray, spreads: np.ndarray) -> None:
        self._by_cases = len(design) < design.shape[1]
        self._design, self.deviations, self._spreads = design, deviations, spreads
        rows = _scaled(design, deviations, spreads)
        gram = rows @ rows.T if self._by_cases else rows.T @ rows
        gram.ravel()[:: len(gram) + 1] += 1
        self._inverse_root = inverse_root(gram)
        self._whitened = self._inverse_root @ rows if self._by_cases else self._inverse_root

    @property
    def log_determinant(self) -> float:
        return -2 * np.log(self._inverse_root.diagonal()).sum()

    def solve(self, slope: np.ndarray) -> np.ndarray:
        product = self._whitened @ slope @ self._whitened
        return slope - product if self._by_cases else product

    def determined(self) -> np.ndarray:
        """From 0 to 1: how far the cases, and not the prior, settle each weight."""
        squares = np.einsum("ij,ij->j", self._whitened, self._whitened)
        return squares if self._by_cases else 1 - squares

    def unexplained(self, columns: np.ndarray) -> np.ndarray:
        """The second derivatives between further columns, given as rows, less what the model can mimic."""
        columns = columns * self.deviations
        if self._by_cases:
            left = columns @ self._inverse_root.T
            return left @ left.T
        mimicked = columns @ self._mimicry().T
        return columns @ columns.T - mimicked @ mimicked.T

    def leverages(self) -> np.ndarray:
        """From 0 to 1: how far each case's own label settles its fit."""
        if self._by_cases:
            return 1 - (self._inverse_root**2).sum(axis=0)
        return (self._mimicry() ** 2).sum(axis=0)

    def _mimicry(self) -> np.ndarray:
        """Columns by cases; its square is the hat matrix."""
        mimicry = self._inverse_root * self._spreads @ self._design.T
        mimicry *= self.deviations
        return mimicry


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: np.ndarray
    common: float  # by which the cases have multiplied the variance of the pooled columns
    own: np.ndarray  # and that of each family
    evidence: float  # the log of the labels' probability under the prior
    scores: np.ndarray  # each case's log-odds
    residuals: np.ndarray
    curvature: Curvature

    def without(self, column: int) -> "Posterior":
        """As a start for a fit that lacks one of the last columns, which is a family by itself. Count from -1."""
        return replace(self, weights=np.delete(self.weights, column), own=np.delete(self.own, column))

    @cached_property
    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each case's score had it not been learned from, and the factor by which doubt about that shrinks it."""
        leverages = np.clip(self.curvature.leverages(), 0, 1 - 1e-9)
        variances = leverages / (1 - leverages) / self.curvature.deviations**2
        return self.scores - variances * self.residuals, 1 / np.sqrt(1 + variances * np.pi / 8)


def posterior(
    design: np.ndarray, labels: np.ndarray, prior: Prior, tails: float, start: Posterior | None = None
) -> Posterior:
    """`design` is cases by columns; `start` may know the first of them.

    Newton's steps for the weights take turns with MacKay's for the scales.
    """
    weights, own = prior.means.copy(), np.ones(prior.families.max() + 1)
    common, design = start.common if start else 1.0, np.ascontiguousarray(design)
    if start:
        weights[: len(start.weights)], own[: len(start.own)] = start.weights, start.own
    scores = design @ weights
    for turn in range(_MOST_STEPS):
        spreads, slope, deviations = _slope(design, labels, scores, prior, weights, common, own)
        curvature = Curvature(design, deviations, spreads)
        promise = _step(design, spreads, slope, curvature.solve(slope), weights, scores)
        if turn and (promise < _TOLERANCE or turn == _MOST_STEPS - 1):
            break
        common = _rescale(prior, tails, weights, curvature.determined(), common, own)
    surprise = _surprise(prior, tails, weights, spreads, common, own)
    evidence = log_likelihood(labels, scores) - (surprise + curvature.log_determinant) / 2
    return Posterior(weights, common, own, evidence, scores, labels - expit(scores), curvature)


@kernel
def _slope(
    design: np.ndarray,
    labels: np.ndarray,
    scores: np.ndarray,
    prior: Prior,
    weights: np.ndarray,
    common: float,
    own: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights' prior deviations, the log-posterior's slope in those units, and the labels' deviations."""
    spreads, slope, deviations = np.empty(len(weights)), np.zeros(len(weights)), np.empty(len(labels))
    for case, chance in enumerate(expit(scores)):
        deviations[case] = math.sqrt(chance * (1 - chance) + 1e-12)
        for column in range(len(weights)):
            slope[column] += (labels[case] - chance) * design[case, column]
    for column, weight in enumerate(weights):
        stretch = own[prior.families[column]] * (common if prior.pooled[column] else 1.0)
        spreads[column] = spread = prior.scales[column] * math.sqrt(stretch)
        slope[column] = slope[column] * spread - (weight - prior.means[column]) / spread
    return spreads, slope, deviations


@kernel
def _step(
    design: np.ndarray,
    spreads: np.ndarray,
    slope: np.ndarray,
    step: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> float:
    """Move the weights and scores by Newton's step, or as much of it as is safe. Gives what the whole one promises."""
    promise, longest = 0.0, _LONGEST_STEP
    for column, spread in enumerate(spreads):
        promise += step[column] * slope[column] / 2
        step[column] *= spread
    changes = design @ step
    for change in changes:
        longest = max(longest, abs(change))
    for column in range(len(weights)):
        weights[column] += step[column] * _LONGEST_STEP / longest
    for case, change in enumerate(changes):
        scores[case] += change * _LONGEST_STEP / longest
    return promise


@kernel
def _rescale(
    prior: Prior, tails: float, weights: np.ndarray, determined: np.ndarray, common: float, own: np.ndarray
) -> float:
    """MacKay's step: a variance is its weights' squares over how many of them the cases determine. Gives `common`."""
    means, scales, families, pooled = prior
    squares = count = tails
    for column, family in enumerate(families):
        if pooled[column]:
            squares += ((weights[column] - means[column]) / scales[column]) ** 2 / own[family]
            count += determined[column]
    common, sums = squares / count, np.zeros((2, len(own)))
    for column, family in enumerate(families):
        sums[0, family] += ((weights[column] - means[column]) / scales[column]) ** 2 / (
            common if pooled[column] else 1.0
        )
        sums[1, family] += determined[column]
    for family in range(len(own)):
        own[family] = (sums[0, family] + tails) / (sums[1, family] + tails)
    return common


@kernel
def _surprise(
    prior: Prior, tails: float, weights: np.ndarray, spreads: np.ndarray, common: float, own: np.ndarray
) -> float:
    """Minus twice the log of the prior of these weights and variances, but for constants."""
    surprise = tails * (math.log(common) + 1 / common - 1)
    for stretch in own:
        surprise += tails * (math.log(stretch) + 1 / stretch - 1)
    for column, weight in enumerate(weights):
        surprise += ((weight - prior.means[column]) / spreads[column]) ** 2
    return surprise


@kernel
def _scaled(design: np.ndarray, deviations: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    rows = np.empty(design.shape)
    for case, deviation in enumerate(deviations):
        for column in range(len(spreads)):
            rows[case, column] = design[case, column] * deviation * spreads[column]
    return rows
