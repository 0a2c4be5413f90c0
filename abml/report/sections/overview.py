"""The rules on the first page, each with its record on the sealed cases."""

from abml.errors import counted
from abml.evaluate.metrics import Tally
from abml.report.findings import Findings
from abml.report.page import PAGE_LETTERS, height, lines_of, width
from abml.rules.card import totals
from abml.rules.model import Model
from abml.rules.rule import rule_name
from abml.study.evidence import Evidence
from abml.views.blocks import Band, Block, Paragraph, Span, TableRow, Tabular, Text, soft, strong
from abml.views.numbers import NONE, percent, signed, whole
from abml.views.rules import firmness, rule_groups

_DIGIT, _MARGIN = 1.15, 2  # a digit's width and a cell's margins, in letters
_PADDING, _HEADER_LINES = 0.17, 3
_FEWEST_RULES = 3  # shown however little room there is


def rule_table(findings: Findings, lines: float) -> list[Block]:
    """As many as fit in so many printed lines: exceptions and laws first, then the heaviest."""
    model = findings.model
    if not model.rules:
        return [
            Paragraph(f"No rule was found, so the answer is always {model.class_words(model.default[0])}.")
        ]
    evidence = findings.relearned().evidence
    rows = [_row(findings, position, found) for position, found in enumerate(evidence)]
    ranked = sorted(range(len(rows)), key=lambda at: _importance(model, at), reverse=True)[
        : max(int(lines), _FEWEST_RULES)
    ]
    strength = "Points" if model.is_card else "Weight" if model.is_weighted else "Quality"
    header = ["Rule", strength, "Right, learning", *(["Right, sealed"] if evidence[0].sealed else [])]
    while True:
        body, key = _grouped(model, evidence, rows, ranked), _key(model, evidence, len(rows) - len(ranked))
        if len(ranked) <= _FEWEST_RULES or _height(body) + height(key) <= lines:
            return [Tabular(header, body), key]
        ranked.pop()


def _importance(model: Model, position: int) -> tuple[bool, float]:
    rule = model.rules[position]
    return rule.exception or rule.decisive, abs(rule.weight) if model.is_weighted else rule.quality


def _height(body: list[TableRow]) -> float:
    rows = [row for row in body if isinstance(row, list)]
    figures = [max(map(width, column)) * _DIGIT + _MARGIN for column in zip(*rows, strict=True)][1:]
    lines = [lines_of(row[0], PAGE_LETTERS - sum(figures)) for row in rows]
    lines += [lines_of(strong(row.text), PAGE_LETTERS) for row in body if isinstance(row, Band)]
    return sum(lines) + _PADDING * len(lines) + _HEADER_LINES


def _grouped(
    model: Model, evidence: list[Evidence], rows: list[list[Text]], shown: list[int]
) -> list[TableRow]:
    body: list[TableRow] = []
    for title, positions in rule_groups(model).items():
        if own := [position for position in shown if position in positions]:
            body += [Band(title + _by_chance(evidence[own[0]])), *(rows[position] for position in own)]
    return body


def _by_chance(evidence: Evidence) -> str:
    """What the shares right have to beat. The exceptions have no one conclusion."""
    if evidence.rule.exception:
        return ""
    sealed = f", {percent(evidence.sealed.base_rate)} sealed" if evidence.sealed else ""
    return f". Right by chance: {percent(evidence.learning.base_rate)} learning{sealed}"


def _row(findings: Findings, position: int, evidence: Evidence) -> list[Text]:
    rule = evidence.rule
    origin = "" if rule.exception or not rule.arguments else "argued"
    marks = ", ".join(filter(None, [origin, firmness(rule), "unsupported in learning" if rule.doubt else ""]))
    strength = signed(rule.weight) if findings.model.is_weighted else f"{rule.quality:.3f}"
    strength = whole(_points(findings.model, position), plus=True) if findings.model.is_card else strength
    row: list[Text] = [
        [soft(rule_name(position)), " ", findings.sentence(rule), soft(f" ({marks})" if marks else "")],
        NONE if rule.exception else strength,
        soft(_record(evidence.learning)),
    ]
    if evidence.sealed:
        row.append(
            strong(f"✗ {_record(evidence.sealed)}") if _failed(evidence.sealed) else _record(evidence.sealed)
        )
    return row


def _points(model: Model, position: int) -> int:
    """With the sign that they have on the card."""
    lines = (line for total in totals(model) for line in total.lines)
    return next((line.points for line in lines if line.position == position), 0)


def _adding(model: Model) -> str:
    if not model.is_card:
        gaps = any(rule.if_unknown for rule in model.rules)
        weights = "Each rule that fits a patient adds its weight. " if model.is_weighted else ""
        return weights + ("An unknown finding counts for neither side. " if gaps else "")
    sums = totals(model)
    whose = model.class_words(sums[0].conclusion) if len(sums) == 1 else "its conclusion"
    return f"Each rule that fits a patient adds its points to the total for {whose}; the card has those if unknown. "


def _record(tally: Tally) -> str:
    if tally.share is None:
        return "fits none"
    return f"{tally.right:,}/{tally.right + tally.wrong:,} ({percent(tally.share.value)})"


def _failed(tally: Tally | None) -> bool:
    return bool(tally and tally.share and tally.wrong and tally.share.value <= tally.base_rate)


def _key(model: Model, evidence: list[Evidence], left_out: int) -> Paragraph:
    key: list[Text] = []
    if left_out:
        key += [
            strong(f"Not on this page: {counted(left_out, 'lighter rule')}"),
            ", in “The rules, one by one”. ",
        ]
    key.append(
        "“Right” counts the cases that bear a rule out, of those that it fits. The learning cases flatter it"
    )
    key.append("; the sealed ones test it. " if evidence[0].sealed else ", and no sealed case tests it. ")
    if failed := sum(_failed(found.sealed) for found in evidence):
        key.append(
            f"✗: taken alone, no better than chance there ({failed} of {counted(len(evidence), 'rule')}). "
        )
    key.append(_adding(model))
    if any(rule.decisive and not rule.against for rule in model.rules):
        key.append("A decisive rule also makes its conclusion nearly certain, and a law certain. ")
    if any(rule.is_law and rule.against for rule in model.rules):
        key.append("A law against a conclusion rules it out. ")
    if any(rule.arguments and not rule.exception for rule in model.rules):
        key.append("An argued rule comes from the expert. ")
    if any(rule.added for rule in model.rules):
        key += [Span("Italics", "added"), " mark what the learner added to an argument. "]
    key.append(f"Where all is known and no rule fits, the answer is {model.class_words(model.default[0])}.")
    return Paragraph(key)
