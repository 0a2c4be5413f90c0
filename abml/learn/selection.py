"""Which rules enter the model, and with what weight."""

from dataclasses import dataclass

import numpy as np

from abml.learn.argued import ArguedRule
from abml.learn.covering import Codes, codes_of, cover
from abml.learn.space import P, Space
from abml.learn.weights import Contest, Weighing
from abml.search.compiled import unpack
from abml.search.encoding_kernels import NO_CONDITION


@dataclass(frozen=True)
class Draft:
    conclusion: int
    codes: Codes
    argued: tuple[ArguedRule, ...] = ()


def parts(rule: Codes) -> set[Codes]:
    found = {rule[:length] for length in range(1, len(rule) + 1)}
    found |= {(code,) for code in rule}
    found |= {rule[:left] + rule[left + 1 :] for left in range(len(rule)) if len(rule) > 1}
    return {tuple(sorted(part)) for part in found}


def select(
    space: Space, contest: Contest, among: np.ndarray, argued: list[Draft]
) -> tuple[list[Draft], np.ndarray, Weighing]:
    table, settings = space.table, space.settings
    train = unpack(among, table.length)
    counts = np.bincount(contest.labels[train], minlength=contest.outcomes)
    total = counts.sum()
    found: set[tuple[int, Codes]] = set()
    for conclusion in contest.conclusions:
        explained = np.zeros_like(among)
        for draft in argued:
            if draft.conclusion == conclusion:
                explained |= draft.argued[0].cover
        for rule in cover(space, conclusion, among, explained):
            found.update(
                (conclusion, part) for part in (parts(rule) if settings.combine == "pilar" else [rule])
            )
        beams = space.search.run(
            among,
            space.positive[conclusion],
            space.allowed[conclusion],
            -1.0,
            space.locations[conclusion],
            depths=1,
            width=P.get("singles", 20),
        )
        found.update(
            (conclusion, codes_of(r)) for r, s in zip(beams.rules[0], beams.scores[0]) if s > P.get("sig", 4)
        )
    drafts = argued + [Draft(c, codes) for c, codes in sorted(found, key=lambda f: (len(f[1]), f))]
    codes = np.array(
        [d.codes + (NO_CONDITION,) * (settings.max_conditions - len(d.codes)) for d in drafts], dtype=np.int64
    ).reshape(-1, settings.max_conditions)
    covers = table.covers(codes)
    for position, draft in enumerate(argued):
        covers[position] = draft.argued[0].cover
    conclusions = np.array([d.conclusion for d in drafts], dtype=np.int64)
    lengths = np.array([len(d.codes) for d in drafts], dtype=np.int64)
    right, covered, quality = space.measure(covers, conclusions, lengths, among)
    is_argued = np.arange(len(drafts)) < len(argued)
    cost = (P.get("opt", 0.5) * np.maximum(right - quality * covered, 0) + 0.3 * lengths) / settings.detail
    ridge = np.full(len(drafts), P.get("ridge", 0.5))
    prior = counts[conclusions + contest.shift] / total
    with np.errstate(all="ignore"):
        lift = np.nan_to_num(np.log(quality / (1 - quality) * (1 - prior) / prior), posinf=0, neginf=0)
    cost = np.where(is_argued, -ridge * np.maximum(lift, 0) / 2, cost)
    first = contest.weigh(covers, conclusions, right, cost, ridge, among, counts)
    keep = np.flatnonzero((first.weights > 0.3) | is_argued)
    cost = np.where(is_argued, cost, cost / 2)
    second = contest.weigh(
        covers[keep],
        conclusions[keep],
        right[keep],
        cost[keep],
        ridge[keep],
        among,
        counts,
        first._replace(weights=first.weights[keep]),
    )
    return [drafts[k] for k in keep], covers[keep], second
