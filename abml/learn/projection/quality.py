"""How far a rule of the default learner can be relied on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from abml.learn.expert.arguments import as_law
from abml.learn.expert.features import ArgumentFeatures
from abml.learn.logistic import expit
from abml.learn.score_task import Belief
from abml.rules.rule import Rule
from abml.search.beam import Contingency


def appraised(rules: Sequence[Rule], belief: Belief) -> list[Rule]:
    """With their quality, and `firm` where the labels bear out their weight beside the others.

    That is judged by one Newton step from the reference model. `Records` then asks it of each rule by itself.
    """
    score, fold, chances = belief.score, belief.score.fold, expit(belief.reference.scores)
    columns = np.array([np.ones(len(chances)), *(score.sign(r) * fold.values(r.conditions) for r in rules)])
    hessian = score.data.hessian(columns, chances) + np.eye(len(columns)) * fold.constants.ridge
    covariance, gradient = np.linalg.inv(hessian), columns @ (fold.counts * (score.data.target - chances))
    weights = np.abs([rule.weight for rule in rules]) + covariance[1:] @ gradient
    is_borne_out = weights > fold.constants.firm_z * np.sqrt(covariance.diagonal()[1:])
    figures = zip(rules, _qualities(rules, belief), is_borne_out.tolist(), strict=True)
    return [replace(rule, quality=quality, firm=firm) for rule, quality, firm in figures]


def with_qualities(rules: Sequence[Rule], belief: Belief) -> list[Rule]:
    return [replace(rule, quality=q) for rule, q in zip(rules, _qualities(rules, belief), strict=True)]


def _qualities(rules: Sequence[Rule], belief: Belief) -> Iterator[float]:
    """What the reference model expects of each rule's cases, each left out of learning.

    Their own labels would flatter it, since the rule or its reasons were picked for those.
    """
    score, fold = belief.score, belief.score.fold
    chances = expit(belief.reference.left_out + fold.encoded.sampling_shift(fold.train, score.conclusion))
    stands_for = 1 / fold.encoded.kept_shares(fold.train, score.conclusion).take(score.data.target > 0)
    expected = chances * stands_for
    for rule in rules:
        covers = fold.columns.of(rule.conditions).holds.take(fold.rows)
        chance = float(covers @ expected / count) if (count := covers @ stands_for) else 0.5
        yield rule.quality if rule.decisive else round(chance if score.sign(rule) > 0 else 1 - chance, 3)


def with_decisive(beliefs: Sequence[Belief]) -> list[Belief]:
    """With the laws among their stated rules marked, and those rules that the table shows to be as good as laws.

    Weights alone would drown an expert who states laws, since cases that only one law explains are rare.
    """
    fold = beliefs[0].score.fold
    encoded, constants = fold.encoded, fold.constants
    records = {
        key: Contingency.of(encoded.truths.of(rule.conditions)[0], encoded.task.bearing_out(rule), fold.train)
        for key, rule in {rule.key: rule for belief in beliefs for rule in belief.stated}.items()
    }
    clean = sum(not record.wrong for record in records.values())

    def marked(rule: Rule, features: ArgumentFeatures) -> Rule:
        record = records[rule.key]
        # Nothing but a law may overrule the totals of a card.
        if not (record.wrong or rule.against or encoded.settings.points) and 0 < record.prior < 1:
            # The first reason brought its own case, and each further one may have dodged a counter-example.
            # The best of `exp(cost)` tries has a run of right cases by luck.
            cost = features.cost + encoded.search_cost(rule.conclusion, len(rule.added))
            picked = len(features.argument.because) + cost / -math.log(record.prior)
            unpicked = (
                _people(encoded.truths.of(rule.conditions)[0] & fold.train, encoded.task.groups) - picked
            )
            # The expert's other rules give the odds that this is a law, and each case that it gets right adds.
            odds = clean / (len(records) - clean + 1) * (unpicked + 1) * (1 - record.prior)
            if unpicked >= constants.decisive_cases and odds >= constants.decisive_odds:
                rule = replace(
                    rule, quality=min(round((unpicked + 1) / (unpicked + 2), 3), 0.999), decisive=True
                )
        return as_law(rule)

    return [
        belief._replace(
            stated=[marked(rule, one) for rule, (one, _) in zip(belief.stated, belief.heard, strict=True)]
        )
        for belief in beliefs
    ]


def _people(cases: np.ndarray, groups: np.ndarray | None) -> int:
    return int(np.count_nonzero(cases)) if groups is None else len(set(groups[cases].tolist()))
