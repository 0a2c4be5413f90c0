"""How far a rule of the default method can be relied on."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abml.learn.arguments import as_law
from abml.learn.columns import Fold
from abml.learn.evc import search_cost
from abml.learn.statements import Testimony
from abml.learn.weights import expit
from abml.rules.rule import Rule
from abml.search.beam import Contingency


def with_qualities(rules: Sequence[Rule], fold: Fold, conclusion: str, left_out: np.ndarray) -> list[Rule]:
    """A rule's quality is what the reference model expects of its cases, each `left_out` of learning.

    Their own labels would flatter it, since the rule or its reasons were picked for those.
    """
    space, train, rows = fold.space, fold.train, fold.real_rows
    chances = expit(left_out + space.sampling_shift(train, conclusion))
    stands_for = 1 / space.kept_shares(train, conclusion).take(space.concepts[conclusion].positive[rows])
    covers = np.array([fold.columns.truths.of(rule.conditions)[0] for rule in rules], dtype=bool)
    covers = covers.reshape(len(rules), len(fold.columns.cases)).take(rows, axis=1)
    appraised = []
    for rule, expected, count in zip(
        rules, (covers @ (chances * stands_for)).tolist(), (covers @ stands_for).tolist(), strict=True
    ):
        chance = expected / count if count else 0.5
        is_for = (rule.conclusion == conclusion) != rule.against
        appraised.append(replace(rule, quality=round(chance if is_for else 1 - chance, 3)))
    return appraised


def with_decisive(rules: Sequence[Rule], fold: Fold, heard: Sequence[Testimony]) -> list[Rule]:
    """Weights alone would drown an expert who states laws, since cases that only one law explains are rare."""
    task, constants, marked = fold.space.task, fold.constants, list(rules)
    testimonies = {id(testimony.arguer.argument): testimony for testimony in heard}
    records = {
        position: Contingency.of(fold.space.truths.of(rule.conditions)[0], task.bearing_out(rule), fold.train)
        for position, rule in enumerate(rules)
        if rule.arguments
    }
    clean = sum(not record.wrong for record in records.values())
    for position, record in records.items():
        rule = rules[position]
        if not (record.wrong or rule.against) and record.prior < 1:
            unpicked = record.right - _picked(rule, testimonies[id(rule.arguments[0])], record.prior)
            # The expert's other rules give the odds that this is a law, and each case that it gets right adds.
            odds = clean / (len(records) - clean + 1) * (unpicked + 1) * (1 - record.prior)
            if unpicked >= constants.decisive_cases and odds >= constants.decisive_odds:
                quality = round((unpicked + 1) / (unpicked + 2), 3)
                rule = replace(rule, quality=min(quality, 0.999), decisive=True)
        marked[position] = as_law(rule)
    return marked


def _picked(rule: Rule, testimony: Testimony, prior: float) -> float:
    """How many of its right cases are owed to the way in which the rule was made."""
    cost = testimony.cost + search_cost(testimony.arguer.concept.locations[len(rule.added)])
    # The first reason brought its own case, and each further one may have been given to dodge a counter-example.
    # The best of `exp(cost)` tries has a run of right cases by luck.
    return len(rule.arguments[0].because) + cost / -math.log(prior)
