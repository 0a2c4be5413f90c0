"""The whole model as one graph of expressions, from a row's raw cells to what `predict` says of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from abml.render.exports import combining
from abml.render.exports.cells import Finding, doubt_cause, read_cell, scale_cause
from abml.render.exports.combining import Firing
from abml.render.exports.conditions import verdict
from abml.render.exports.formulas import formula_finding
from abml.render.exports.graph import NO, Expr, added, among, every, first, listed, some, when
from abml.rules.card import Total
from abml.rules.grounds import NOTHING_KNOWN, UNDECIDED
from abml.rules.model import Model
from abml.rules.predictions import check_confidence, confidence_words
from abml.rules.rule import rule_name


@dataclass(frozen=True)
class Description:
    model: Model
    findings: dict[str, Finding]  # raw and derived
    firings: list[Firing]
    probabilities: list[Expr]
    answer: Expr  # a position in the classes, whether or not there are grounds for it
    why: Expr  # empty unless it is undecided

    @property
    def results(self) -> dict[str, Expr]:
        """The columns of `predict`, but for the id."""
        classes = self.model.classes
        named = first(((self.answer.equals(at), name) for at, name in enumerate(classes[:-1])), classes[-1])
        return {
            "prediction": when(among(self.why, [""]), named, UNDECIDED),
            **{f"p_{name}": share for name, share in zip(classes, self.probabilities, strict=True)},
            "rules": listed(((one.fires, rule_name(at)) for at, one in enumerate(self.firings)), " "),
            "why": self.why,
        }

    def points(self, total: Total) -> Expr:
        """One of a card's sums."""
        lines = ((self.firings[line.position], line) for line in total.lines)
        return added(
            first([(one.fires, line.points), (one.possible, line.if_unknown)], 0) for one, line in lines
        )

    @property
    def labels(self) -> dict[Expr, str]:
        """Words for the steps that a reader may look for."""
        labels: dict[Expr, str] = {}
        for name, finding in self.findings.items():
            labels |= {finding.known: f"{name} is known", finding.value: f"{name} as a number"}
        labels |= {self.findings[a.name].doubted: f"{a.name} is doubted" for a in self.model.inputs}
        labels |= {one.fires: f"{rule_name(at)} fires" for at, one in enumerate(self.firings)}
        scores = zip(self.model.outcomes.conclusions, combining.scores(self.model, self.firings), strict=True)
        return labels | {score: f"score of {name}" for name, score in scores}


def describe(model: Model, min_confidence: float = 0.0) -> Description:
    check_confidence(min_confidence, model.classes)
    findings, rescaled = {}, []
    for attribute in model.inputs:
        findings[attribute.name], is_rescaled = read_cell(attribute, model.edges.get(attribute.name, ()))
        rescaled.append((is_rescaled, scale_cause(attribute)))
    for derivation in model.derivations:
        if derivation.name in model.used:
            findings[derivation.name] = formula_finding(derivation.tree, findings, model.attributes)
    firings, in_doubt = _firings(model, findings)
    shares = combining.probabilities(model, firings)
    answer = combining.answer(model, shares)

    raw = [findings[attribute.name] for attribute in model.inputs]
    is_blank = ~some([*(one.known for one in raw), *(one.fires for one in firings)]) if raw else NO
    rests_on_doubt = some(one.doubted for one in raw) & (
        is_blank | _could_differ(model, firings, in_doubt, answer)
    )
    doubts = listed(((findings[a.name].doubted, doubt_cause(a)) for a in model.inputs), "; ")
    chosen = first(((answer.equals(at), share) for at, share in enumerate(shares)), 0)
    causes: list[tuple[Expr, Expr | str]] = [
        (some(is_rescaled for is_rescaled, _ in rescaled), listed(rescaled, "; ")),
        (rests_on_doubt, doubts),
        (is_blank, NOTHING_KNOWN),
        # As it is written out, to eight places.
        (chosen < min_confidence - 5e-9 if min_confidence else NO, confidence_words(min_confidence)),
    ]
    return Description(model, findings, firings, shares, answer, first(causes, ""))


def _firings(model: Model, findings: dict[str, Finding]) -> tuple[list[Firing], list[Expr]]:
    """How each rule turns out, and whether doubted cells leave that open."""
    firings, in_doubt = [], []
    for rule in model.rules:
        verdicts = [verdict(condition, findings, model.attributes) for condition in rule.conditions]
        firings.append(Firing(rule, every(v.holds for v in verdicts), every(v.possible for v in verdicts)))
        touched = some(
            some(findings[name].doubted for name in condition.attributes) & ~found.surely
            for condition, found in zip(rule.conditions, verdicts, strict=True)
        )
        in_doubt.append(every([touched, *(v.perhaps for v in verdicts)]))
    return firings, in_doubt


def _could_differ(model: Model, firings: Sequence[Firing], in_doubt: Sequence[Expr], answer: Expr) -> Expr:
    """Whether the answer would be another if the doubted rules all turned out in one class's favour."""
    differs = []
    for at in range(len(model.classes)):
        settled = [
            Firing(rule, fires | is_open, possible | is_open)
            if model.supports(rule)[at]
            else Firing(rule, fires & ~is_open, possible & ~is_open)
            for (rule, fires, possible), is_open in zip(firings, in_doubt, strict=True)
        ]
        differs.append(~combining.answer(model, combining.probabilities(model, settled)).equals(answer))
    return some(differs)
