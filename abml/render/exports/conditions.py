"""Each kind of condition as expressions."""

from collections.abc import Mapping
from functools import singledispatch
from typing import NamedTuple

from abml.data.attributes import Attribute
from abml.data.formula_syntax import Node
from abml.render.exports.cells import Finding
from abml.render.exports.formulas import COMPARE, formula_finding
from abml.render.exports.graph import YES, Expr, among, count
from abml.rules.compound import AtLeast
from abml.rules.condition import IN, Comparison, Condition, Missing, OneOf
from abml.rules.formula import Formula

Findings = Mapping[str, Finding]
Attributes = Mapping[str, Attribute]


class Verdict(NamedTuple):
    holds: Expr
    possible: Expr  # it holds, or gaps leave it open
    surely: Expr  # these two are the same, if doubted cells could be anything
    perhaps: Expr


@singledispatch
def verdict(condition: Condition, findings: Findings, attributes: Attributes) -> Verdict:
    raise NotImplementedError(f"{type(condition).__name__} has no translation for exports")


def _of_test(passes: Expr, finding: Finding) -> Verdict:
    holds, possible = finding.known & passes, ~finding.known | passes
    return Verdict(holds, possible, holds & ~finding.doubted, possible | finding.doubted)


def _position(value: float | str, attribute: Attribute) -> float:
    return attribute.values.index(value) if isinstance(value, str) else value


@verdict.register
def _comparison(condition: Comparison, findings: Findings, attributes: Attributes) -> Verdict:
    finding, value = (
        findings[condition.attribute],
        _position(condition.value, attributes[condition.attribute]),
    )
    return _of_test(COMPARE[condition.operator](finding.value, value), finding)


@verdict.register
def _one_of(condition: OneOf, findings: Findings, attributes: Attributes) -> Verdict:
    finding, attribute = findings[condition.attribute], attributes[condition.attribute]
    is_listed = among(finding.value, [_position(value, attribute) for value in condition.value])
    return _of_test(is_listed if condition.operator == IN else ~is_listed, finding)


@verdict.register
def _missing(condition: Missing, findings: Findings, attributes: Attributes) -> Verdict:
    finding = findings[condition.attribute]
    return _of_test(~finding.known, finding._replace(known=YES))


@verdict.register
def _formula(condition: Formula, findings: Findings, attributes: Attributes) -> Verdict:
    # Under `not`, even a bare yes-or-no attribute comes out as 1 or 0.
    denial = formula_finding(Node("apply", "not", (condition.tree,)), findings, attributes)
    return _of_test(denial.value.equals(0), denial)


@verdict.register
def _at_least(condition: AtLeast, findings: Findings, attributes: Attributes) -> Verdict:
    parts = [verdict(part, findings, attributes) for part in condition.parts]
    return Verdict(*(count(tests) >= condition.count for tests in zip(*parts, strict=True)))
