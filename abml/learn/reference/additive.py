"""The candidate for the reference model that adds up every attribute, and the expert's reasons."""

from collections.abc import Iterator

import numpy as np

from abml.learn.constants import CASES_AN_ATTRIBUTE
from abml.learn.expert.features import ExpertFeatures
from abml.learn.logistic import expit, z_scores
from abml.learn.reference.laplace import StudentPrior
from abml.learn.reference.models import CandidateModel, ModelFitter


class Additive:
    """`nothing` is the model with only an intercept. `allowed` masks the indicators that may be used."""

    def __init__(self, fitter: ModelFitter, nothing: CandidateModel, allowed: np.ndarray) -> None:
        self._fitter, fold, constants = fitter, fitter.fold, fitter.fold.constants
        self._design = design = fold.columns.basis.design(fold.rows, fitter.data, allowed)
        columns = np.vstack([nothing.columns, design.columns])
        is_first = np.diff(design.attributes, prepend=-1) > 0
        self._starts = np.flatnonzero(is_first)  # of each attribute's columns
        scale = constants.attribute_scale / np.sqrt(max(len(is_first) / constants.many_columns, 1))
        prior = nothing.prior.joined(StudentPrior.pooling(is_first.cumsum() - 1, scale))
        even = fitter.of(columns, prior, design.cost)

        # An attribute that tells nothing by itself seldom tells much beside the others. That prior has seen the
        # labels, so the model keeps the evidence of the even one.
        alone = self._by_indicator(np.abs(z_scores(design.columns, fitter.data)))
        relevance = expit(constants.relevant_slope * (alone[design.indicators] - constants.relevant_z))
        scales = prior.scales * np.append(1, relevance + (1 - relevance) * constants.irrelevant_scale)
        uneven = fitter.of(columns, prior._replace(scales=scales), start=even.fitted)
        self.unargued = uneven.charged(uneven.evidence - even.evidence)
        self.is_wide = len(fold.encoded.encoding.names) * CASES_AN_ATTRIBUTE > len(fold.rows)
        # By indicator: how far its attribute stands from chance, by itself or beside the others.
        self.z = np.maximum(alone, self._by_indicator(even.fitted.z_scores[1:]))

    def with_expert(self, expert: ExpertFeatures) -> CandidateModel:
        """After the expert's columns comes the sum of the trusted reasons, whose weight is their common mean."""
        constants, plain = self._fitter.fold.constants, self.unargued
        columns = np.vstack([plain.columns, expert.columns, expert.shares @ expert.columns])
        scales = constants.reason_scale * np.sqrt(np.append(expert.shares + 1e-6, 1))
        prior = StudentPrior.of(len(scales), scales, np.append(0 * expert.shares, constants.reason_weight))
        return self._fitter.of(columns, plain.prior.joined(prior), plain.cost, plain.fitted)

    def effects(self, weights: np.ndarray) -> np.ndarray:
        """Attributes by cases: what the table's own columns add to the score, with these weights of the model."""
        fold, design = self._fitter.fold, self._design
        effects = np.zeros((len(fold.columns.positions), len(fold.rows)))
        if len(self._starts):
            terms = weights[1 : len(design.columns) + 1, None] * design.columns
            effects[design.attributes[self._starts]] = np.add.reduceat(terms, self._starts)
        return effects

    def expert_terms(
        self, weights: np.ndarray, expert: ExpertFeatures
    ) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
        """What each of the expert's columns adds to the score, after the attributes that it reads."""
        own = weights[len(self.unargued.columns) : -1] + weights[-1] * expert.shares
        return zip(expert.attributes, own[:, None] * expert.columns, strict=True)

    def _by_indicator(self, values: np.ndarray) -> np.ndarray:
        """From one value for each column of the design. The thresholds of a scale share the largest of its own."""
        encoding = self._fitter.fold.encoded.encoding
        own, largest = np.zeros(len(encoding.conditions)), np.zeros(len(encoding.names))
        owners = encoding.owners
        own[self._design.indicators] = values
        np.maximum.at(largest, self._design.attributes, values)
        return np.where((encoding.ordered | (encoding.sizes == 2))[owners], largest[owners], own)
