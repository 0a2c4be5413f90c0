"""From the rules that fire to probabilities and an answer, as expressions. It follows `rules/combine.py`."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from abml.render.exports.graph import (
    ONE,
    Expr,
    added,
    apply,
    clipped,
    count,
    every,
    first,
    largest,
    ratio,
    some,
    when,
)
from abml.rules.combine import Outcomes
from abml.rules.model import Model
from abml.rules.rule import Rule

_WIDEST = 600  # in log-odds; PostgreSQL takes a number that rounds to 0 for an error


class Firing(NamedTuple):
    rule: Rule
    fires: Expr
    possible: Expr  # it fires, or gaps leave it open


def scores(model: Model, firings: Sequence[Firing]) -> list[Expr]:
    """Each conclusion's intercept plus what its rules add."""
    starts = zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True)
    return [added([start, *map(_weight, _about(name, firings))]) for name, start in starts]


def probabilities(model: Model, firings: Sequence[Firing]) -> list[Expr]:
    outcomes = model.outcomes
    laws, denials = (_best_quality(outcomes, firings, against, decisive=True) for against in (False, True))
    floors = [when(denial > 0, 0, law) for law, denial in zip(laws, denials, strict=True)]
    beliefs = _beliefs(model, firings)
    if outcomes.components:
        raised = [b if f.is_constant else largest([b, f]) for b, f in zip(beliefs, floors, strict=True)]
        shares = _normalised(_class_shares(outcomes, raised))
    else:
        shares = _raise_to(floors, beliefs)
    denied = [(denial > 0) & (law < 1) for law, denial in zip(laws, denials, strict=True)]
    if not all(denial.is_constant for denial in denials):
        shares = _without(shares, [some(_held(denied, row)) for row in outcomes.membership.tolist()])
    latest_first = [firing for firing in reversed(firings) if firing.rule.exception]
    return [
        first(((fires, int(rule.conclusion == name)) for rule, fires, _ in latest_first), share)
        for name, share in zip(model.classes, shares, strict=True)
    ]


def answer(model: Model, shares: Sequence[Expr]) -> Expr:
    """A position in the classes: the likeliest, or the cheapest under costs. The first wins a tie."""
    if not model.costs:
        return _best(shares)
    columns = model.cost_matrix().T.tolist()
    costs = [
        added(share * cost for share, cost in zip(shares, column, strict=True) if cost) for column in columns
    ]
    certain = [(share.equals(1), at) for at, share in enumerate(shares) if model.exceptions]
    return first(certain, _best([0 - cost for cost in costs]))


def _best(numbers: Sequence[Expr]) -> Expr:
    best = largest(numbers)
    return first(((number >= best, at) for at, number in enumerate(numbers[:-1])), len(numbers) - 1)


def _about(conclusion: str, firings: Sequence[Firing]) -> list[Firing]:
    return [one for one in firings if one.rule.conclusion == conclusion and not one.rule.exception]


def _weight(firing: Firing) -> Expr:
    return first([(firing.fires, firing.rule.weight), (firing.possible, firing.rule.if_unknown)], 0)


def _best_quality(
    outcomes: Outcomes, firings: Sequence[Firing], against: bool = False, decisive: bool = False
) -> list[Expr]:
    side = [one for one in firings if one.rule.against == against and (one.rule.decisive or not decisive)]
    side.sort(key=lambda one: -one.rule.quality)
    return [
        first(((one.fires, one.rule.quality) for one in _about(c, side)), 0) for c in outcomes.conclusions
    ]


def _beliefs(model: Model, firings: Sequence[Firing]) -> list[Expr]:
    totals, best = scores(model, firings), _best_quality(model.outcomes, firings)
    if model.outcomes.components:
        return [ONE / (_exp(0 - total) + 1) for total in totals] if model.is_weighted else best
    weighed = _normalised([_exp(total - largest(totals)) for total in totals])
    if model.is_weighted:
        return weighed
    return [
        when(added(best) > 0, share, other) for share, other in zip(_normalised(best), weighed, strict=True)
    ]


def _exp(number: Expr) -> Expr:
    return apply("exp", clipped(number, -_WIDEST, _WIDEST))


def _normalised(shares: Sequence[Expr]) -> list[Expr]:
    whole = added(shares)
    return [ratio(share, whole) for share in shares]


def _held(values: Sequence[Expr], membership: Sequence[bool], held: bool = True) -> list[Expr]:
    return [value for value, is_member in zip(values, membership, strict=True) if is_member == held]


def _class_shares(outcomes: Outcomes, beliefs: Sequence[Expr]) -> list[Expr]:
    rows = outcomes.membership.tolist()
    if outcomes.is_comorbid_pair:
        both = largest([added(beliefs) - 1, 0])
        return [both if all(row) else 1 - _held(beliefs, row, False)[0] for row in rows]
    held = [clipped(belief, 1e-12, 1 - 1e-12) for belief in beliefs]
    factors = ([p if has else 1 - p for p, has in zip(held, row, strict=True)] for row in rows)
    return [reduce(Expr.__mul__, row) for row in factors]


def _raise_to(floors: Sequence[Expr], beliefs: Sequence[Expr]) -> list[Expr]:
    """Lift a class to its decisive rule's quality, unless decisive rules disagree. A law silences the others."""
    has_law = some(floor.equals(1) for floor in floors)
    speaks = [(floor > 0) & (floor.equals(1) | ~has_law) for floor in floors]
    classes = list(zip(speaks, floors, beliefs, strict=True))
    lifted = [
        every([speaking, count(speaks).equals(1), floor > belief]) for speaking, floor, belief in classes
    ]
    shrink = first(((lift, ratio(1 - f, 1 - b)) for lift, (_, f, b) in zip(lifted, classes, strict=True)), 1)
    return [
        when(lift, floor, belief * shrink) for lift, (_, floor, belief) in zip(lifted, classes, strict=True)
    ]


def _without(shares: Sequence[Expr], denied: Sequence[Expr]) -> list[Expr]:
    """Less the classes that laws rule out, unless they leave none. If the rest had nothing, they share alike."""
    is_left = [~out | every(denied) for out in denied]
    has_share = some(left & (share > 0) for left, share in zip(is_left, shares, strict=True))
    return _normalised(
        [when(left, when(has_share, s, 1), 0) for left, s in zip(is_left, shares, strict=True)]
    )
