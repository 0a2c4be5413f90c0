"""Bayesian logistic regression by Laplace's approximation, with priors whose scales give way to the cases."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from abml.learn.constants import POSTERIOR_TOLERANCE
from abml.learn.logistic import Observations, fit_logistic, log_likelihood
from abml.search.compiled import kernel


class StudentPrior(NamedTuple):
    """For each column, a weight that follows Student's t. The columns of a family share their true scale."""

    means: np.ndarray
    scales: np.ndarray
    families: np.ndarray  # numbered from 0
    pooled: np.ndarray  # whether the column's scale is multiplied by one that all such columns learn together

    @classmethod
    def of(cls, count: int, scale: float | np.ndarray, mean: float | np.ndarray = 0.0) -> "StudentPrior":
        """For columns that have nothing to do with each other."""
        zeros = np.zeros(count)
        return cls(zeros + mean, zeros + scale, np.arange(count), zeros != 0)

    @classmethod
    def pooling(cls, families: np.ndarray, scale: float | np.ndarray) -> "StudentPrior":
        """For columns that learn their scale together."""
        zeros = np.zeros(len(families))
        return cls(zeros, zeros + scale, families, zeros == 0)

    def joined(self, other: "StudentPrior") -> "StudentPrior":
        shifted = other._replace(families=other.families + self.families.max(initial=-1) + 1)
        return StudentPrior(*map(np.concatenate, zip(self, shifted, strict=True)))


class Hessian:
    """Of the log-posterior, in units of the weights' prior deviations, which are the `spreads`.

    It is factored over the columns or over the cases, whichever are fewer. `deviations` are those of the labels.
    """

    def __init__(self, columns: np.ndarray, deviations: np.ndarray, spreads: np.ndarray) -> None:
        self._by_cases, self.deviations, self.spreads = columns.shape[1] < len(columns), deviations, spreads
        self._scaled = scaled = _scaled(columns, deviations, spreads)
        gram = scaled.T @ scaled if self._by_cases else scaled @ scaled.T
        gram.ravel()[:: len(gram) + 1] += 1
        self._inverse_root = dtrtri(dpotrf(gram.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]
        self._whitened = self._inverse_root @ scaled.T if self._by_cases else self._inverse_root

    @property
    def log_determinant(self) -> float:
        return -2 * np.log(self._inverse_root.diagonal()).sum()

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        product = self._whitened @ gradient @ self._whitened
        return gradient - product if self._by_cases else product

    def determined(self) -> np.ndarray:
        """From 0 to 1: how far the cases, and not the prior, settle each weight."""
        squares = np.einsum("ij,ij->j", self._whitened, self._whitened)
        return squares if self._by_cases else 1 - squares

    def unexplained(self, columns: np.ndarray) -> np.ndarray:
        """The second derivatives between further columns, less what the model's own can stand in for."""
        columns = columns * self.deviations
        if self._by_cases:
            left = columns @ self._inverse_root.T
            return left @ left.T
        explained = columns @ self._scaled.T @ self._inverse_root.T
        return columns @ columns.T - explained @ explained.T

    def leverages(self) -> np.ndarray:
        """From 0 to 1: how far each case's own label settles its fit."""
        if self._by_cases:
            return 1 - (self._inverse_root**2).sum(axis=0)
        return ((self._inverse_root @ self._scaled) ** 2).sum(axis=0)


@dataclass(frozen=True, eq=False)
class Posterior:
    weights: np.ndarray
    common: float  # by which the cases have multiplied the variance of the pooled columns
    own: np.ndarray  # and that of each family
    evidence: float  # the log of the labels' probability under the prior
    scores: np.ndarray  # each case's log-odds
    residuals: np.ndarray
    hessian: Hessian

    def without(self, column: int) -> "Posterior":
        """As a start for a fit that lacks one of the last columns, which is a family by itself. Count from -1."""
        return replace(self, weights=np.delete(self.weights, column), own=np.delete(self.own, column))

    @property
    def z_scores(self) -> np.ndarray:
        """Each weight's distance from 0, in its standard deviations."""
        return (
            np.abs(self.weights)
            / self.hessian.spreads
            / np.sqrt(np.maximum(1 - self.hessian.determined(), 1e-12))
        )

    @cached_property
    def left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each case's score had it not been learned from, and the factor by which doubt about that shrinks it."""
        leverages = np.minimum(self.hessian.leverages(), 1 - 1e-9)
        variances = leverages / (1 - leverages) / self.hessian.deviations**2
        return self.scores - variances * self.residuals, 1 / np.sqrt(1 + variances * np.pi / 8)


class _Rescaling:
    """A prior for `fit_logistic`, in which MacKay's steps for the scales take turns with Newton's for the weights."""

    hessian: Hessian

    def __init__(self, prior: StudentPrior, tails: float, common: float, own: np.ndarray) -> None:
        self._prior, self._tails, self.common, self.own, self._is_first = prior, tails, common, own, True

    def newton_step(
        self, columns: np.ndarray, data: Observations, chances: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, float]:
        means, scales, families, pooled = self._prior
        if not (is_first := self._is_first):
            squares, determined = ((weights - means) / scales) ** 2, self.hessian.determined()
            self.common = _rescale(families, pooled, self._tails, squares, determined, self.common, self.own)
        spreads = scales * np.sqrt(self.own[families] * np.where(pooled, self.common, 1))
        deviations = np.sqrt(data.counts * chances * (1 - chances) + 1e-12)
        self.hessian, self._is_first = Hessian(columns, deviations, spreads), False
        gradient = columns @ (data.counts * (data.target - chances)) * spreads - (weights - means) / spreads
        step = self.hessian.solve(gradient)
        return step * spreads, math.inf if is_first else float(step @ gradient) / 2


def posterior(
    columns: np.ndarray, data: Observations, prior: StudentPrior, tails: float, start: Posterior | None = None
) -> Posterior:
    """`tails` are the prior's degrees of freedom. `start` may know the first of the columns."""
    weights, own = prior.means.copy(), np.ones(prior.families.max() + 1)
    if start:
        weights[: len(start.weights)], own[: len(start.own)] = start.weights, start.own
    scales = _Rescaling(prior, tails, start.common if start else 1.0, own)
    weights, scores, chances, _ = fit_logistic(columns, data, scales, weights, POSTERIOR_TOLERANCE)
    stretches, distances = np.append(own, scales.common), (weights - prior.means) / scales.hessian.spreads
    penalty = tails * (np.log(stretches) + 1 / stretches - 1).sum() + distances @ distances
    evidence = log_likelihood(data, scores) - (penalty + scales.hessian.log_determinant) / 2
    residuals = data.counts * (data.target - chances)
    return Posterior(weights, scales.common, own, evidence, scores, residuals, scales.hessian)


@kernel
def _rescale(
    families: np.ndarray,
    pooled: np.ndarray,
    tails: float,
    squares: np.ndarray,
    determined: np.ndarray,
    common: float,
    own: np.ndarray,
) -> float:
    """MacKay's step: a variance is its weights' squares over how many of them the cases determine. Gives `common`."""
    total = count = tails
    for column, family in enumerate(families):
        if pooled[column]:
            total += squares[column] / own[family]
            count += determined[column]
    common, sums = total / count, np.zeros((2, len(own)))
    for column, family in enumerate(families):
        sums[0, family] += squares[column] / (common if pooled[column] else 1.0)
        sums[1, family] += determined[column]
    for family in range(len(own)):
        own[family] = (sums[0, family] + tails) / (sums[1, family] + tails)
    return common


@kernel
def _scaled(columns: np.ndarray, deviations: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    scaled = np.empty(columns.shape)
    for column, spread in enumerate(spreads):
        for case in range(len(deviations)):
            scaled[column, case] = columns[column, case] * deviations[case] * spread
    return scaled
