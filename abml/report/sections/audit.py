"""What the audit found in the rules, and what the data says beyond them."""

from collections.abc import Sequence

from abml import audit as auditing
from abml.audit import discovery
from abml.audit.checks import CHECKS
from abml.audit.gaps import Gap
from abml.audit.probes import Probe
from abml.audit.regularities import STANDINGS, Regularity
from abml.data.words import attribute_words
from abml.errors import AbmlError
from abml.report.blocks import (
    Band,
    Block,
    Bullets,
    Heading,
    Notice,
    Paragraph,
    Section,
    Span,
    Table,
    TableRow,
    Text,
)
from abml.report.findings import Findings
from abml.report.phrases import NONE, counted, listed, percent, sentence
from abml.rules.wording import rule_name
from abml.study.judgement import retest_summary

_MOST_LISTED = 5
_MOST_WORK = 2e9  # a few seconds of search; beyond that the report asks for shorter rules


def audit(findings: Findings) -> Section | None:
    if not findings.model.rules:
        return None
    result, blocks = auditing.audit(findings.study), list[Block]()
    for check, title in CHECKS.items():
        flaws = [flaw.sentence(findings.patients) for flaw in result.flaws if flaw.check == check]
        blocks += [_bullets(title, flaws)] if flaws else []
    found = {flaw.check for flaw in result.flaws}
    clean = [title.lower() for check, title in CHECKS.items() if check not in found]
    opening = "The rules are checked against each other and against the learning cases."
    opening += f" Looked for and not found: {'; '.join(clean)}." * bool(clean)
    return Section(
        "Audit of the rules",
        [Paragraph(opening), *blocks, Heading("Probes"), *_probes(result, findings)],
    )


def _bullets(title: str, items: Sequence[str]) -> Bullets:
    rest: list[Text] = [
        ["And ", f"{len(items) - _MOST_LISTED} more, which ", Span("abml audit --all", "code"), " lists."]
    ]
    return Bullets([*items[:_MOST_LISTED], *rest * (len(items) > _MOST_LISTED)], f"{title}: {len(items)}")


def _probes(result: auditing.Audit, findings: Findings) -> list[Block]:
    waiting = f"Waiting for the expert's judgement: {counted(len(result.probes), 'probe')}."
    text = (
        "Probes are imagined patients, made so that each condition of each rule decides an answer, and with "
        "findings that no real case has together with a rule. They count in no figure of this report."
    )
    blocks: list[Block] = [Paragraph(f"{text} {retest_summary(result.retests)} {waiting}")]
    blocks += [Notice(str(retest)) for retest in result.retests if not retest.passed]
    if result.probes:
        rows = [_probe_row(probe, findings) for probe in result.probes[:_MOST_LISTED]]
        header = ["The rules answer", "Rules that fire", "Rules one condition short", "No real case has"]
        caption: Text = [
            "The least like any real case first. ",
            Span("abml audit", "code"),
            " gives all their findings.",
        ]
        blocks.append(Table(header, rows, caption, words=4))
    for title, items in ((auditing.UNTESTED, result.untested), (auditing.MASKED, result.masked)):
        blocks += [_bullets(title, list(map(str, items)))] if items else []
    return blocks


def _probe_row(probe: Probe, findings: Findings) -> TableRow:
    near = dict.fromkeys(test.rule for test in probe.tests if test.failing)
    fired, missed = (" ".join(map(rule_name, sorted(rules))) or "none" for rules in (probe.fired, near))
    return [probe.answer, fired, missed, _gap(probe.gaps[0], findings) if probe.gaps else NONE]


def _gap(gap: Gap, findings: Findings) -> str:
    """Its findings are drawn from the real cases, and may be one patient's own values."""
    attributes, name = findings.study.state.task.cases.attributes, rule_name(gap.rule)
    if findings.patients:
        return f"{name} with " + listed([f"“{finding.words(attributes)}”" for finding in gap.findings])
    subjects = [f"“{attribute_words(finding.attribute, attributes)}”" for finding in gap.findings]
    return f"{name} with this probe's {listed(subjects)}"


def regularities(findings: Findings) -> Section | None:
    found = _affordable(findings)
    if found is None or not found.conditions:
        return None
    rows: list[TableRow] = []
    for standing, title in STANDINGS.items():
        own = [regularity for regularity in found.distinct if regularity.standing == standing]
        shown = f"{_MOST_LISTED} of " * (len(own) > _MOST_LISTED)
        rows += [Band(f"{title} ({shown}{len(own):,})")] if own else []
        rows += [_regularity_row(findings, regularity) for regularity in own[:_MOST_LISTED]]
    header = ["Rule", "Right", "The model expects", "p", *["Argue it on"] * findings.patients]
    caption: Text = [
        "The shares flatter, since these rules were picked for them. p is that of the rule's weakest test, before "
        "correction. ",
        Span("abml discover", "code"),
        " lists them all, each with a case on which to argue it.",
    ]
    text = "A regularity is a rule that is significantly more probable than each of its sub-rules."
    return Section(
        "Regularities in the data",
        [Paragraph(f"{text} {found.summary}"), *[Table(header, rows, caption)] * bool(rows)],
    )


def _affordable(findings: Findings) -> discovery.Discovery | None:
    for length in (3, 2, 1):
        try:
            return discovery.discover(findings.study, length, most_work=_MOST_WORK)
        except AbmlError:  # too many rules to try, or to list
            continue
    return None


def _regularity_row(findings: Findings, regularity: Regularity) -> TableRow:
    rule, stated_by, state = regularity.rule, regularity.stated_by, findings.study.state
    said = "" if stated_by is None else f" ({rule_name(stated_by)})"
    return [
        [sentence(rule, state.task.cases.attributes, state), Span(said, "soft")],
        [percent(rule.quality), " ", Span(f"({rule.right:,} of {rule.covered:,})", "soft")],
        percent(regularity.expected),
        regularity.p_text,
        *[regularity.case] * findings.patients,
    ]
