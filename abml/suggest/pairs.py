"""What can be made of a left and a right."""

from collections.abc import Iterator
from dataclasses import replace

from abml.data.cases import Cases
from abml.data.quoting import quote_name, quote_text
from abml.data.sides import describe, paired, stem
from abml.suggest.candidate import Candidate, call, is_finding, is_grade, known, name_from

_MOST_VALUES = 6


def pairs_of(cases: Cases) -> dict[str, tuple[str, ...]]:
    """By the name that the two sides share."""
    pairs = {title: names for title, names in paired(cases.attributes).items() if names[1:]}
    return {stem(title) or "side": names for title, names in pairs.items()}


def meaning(cases: Cases, title: str, names: tuple[str, ...]) -> str:
    """Of a pair or a single attribute, without its unit."""
    described = describe(*(replace(cases.attributes[name], unit="") for name in names))
    return described.strip(" ,.") or title.replace("_", " ")


def from_pairs(cases: Cases) -> Iterator[Candidate]:
    for title, names in pairs_of(cases).items():
        for candidate in _of_pair(cases, *names):
            description = f"{meaning(cases, title, names)}, {candidate.description}"
            yield replace(candidate, name=name_from(title, candidate.name), description=description)


def _of_pair(cases: Cases, *names: str) -> Iterator[Candidate]:
    attribute, columns = cases.attributes[names[0]], [cases.columns[name] for name in names]
    left, right = sides = list(map(quote_name, names))
    typed = [(cases.attributes[name], cases.columns[name]) for name in names]
    differ = Candidate("sides_differ", f"{left} != {right}", "different on the two sides")
    if all(is_finding(*side) for side in typed):
        yield from (*_present(left, right), differ)
    elif attribute.kind == "category":
        for value in attribute.values[:_MOST_VALUES]:
            formula = call("any", (f"{side} = {quote_text(value)}" for side in sides))
            yield Candidate(f"{value}_either_side", formula, f"{value} on either side")
        yield differ
    elif attribute.kind == "ordinal":
        floor = attribute.values[0]
        yield from _present(f"{left} > {quote_text(floor)}", f"{right} > {quote_text(floor)}", floor)
        yield from (*_extremes(sides, ""), differ)
    else:
        if any(is_grade(*side) for side in typed):
            yield from _present(f"{left} > 0", f"{right} > 0")
        else:
            yield Candidate("mean", call("mean", sides), "mean of the two sides", attribute.unit, True)
        yield from _extremes(sides, attribute.unit)
        gap = f"abs({left} - {right})"
        yield Candidate("asymmetry", gap, "difference between the sides", attribute.unit)
        if all((known(column) > 0).all() for column in columns):
            share = "difference between the sides as a share of their sum"
            yield Candidate("relative_asymmetry", f"{gap} / ({left} + {right})", share)


def _present(left: str, right: str, floor: str = "") -> Iterator[Candidate]:
    above = f"above {floor} " if floor else ""
    yield Candidate("either_side", call("any", [left, right]), f"{above}on either side", sums_up=True)
    yield Candidate("both_sides", f"{left} and {right}", f"{above}on both sides", sums_up=True)


def _extremes(sides: list[str], unit: str) -> Iterator[Candidate]:
    """Nothing says which way is worse: more tremor is, and so is less strength."""
    yield Candidate("higher_side", call("max", sides), "the higher of the two sides", unit, sums_up=True)
    yield Candidate("lower_side", call("min", sides), "the lower of the two sides", unit, sums_up=True)
