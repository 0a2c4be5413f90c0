"""What an audit found in the rules, and what a discovery found beyond them."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil

from abml.audit import MASKED, UNTESTED, Audit
from abml.audit.checks import CHECKS
from abml.audit.discovery import Discovery
from abml.audit.probes import Probe
from abml.audit.regularities import STANDINGS, Regularity
from abml.data.quoting import quote_name, quote_value
from abml.data.sides import describe
from abml.rules.rule import Rule, rule_name
from abml.study.judgement import Retest
from abml.study.snapshot import Snapshot
from abml.views.blocks import Block, Bullets, Notice, Paragraph, Span, Tabular, Text, entry, soft, strong
from abml.views.rules import named_rule, rule_code


def audit_view(audit: Audit, most: int | None, patients: bool) -> list[Block]:
    """At most `most` items of each kind. Without `patients`, no case is named and no probe's findings are shown."""
    found: dict[str, list[str]] = {title: [] for title in CHECKS.values()}
    for flaw in audit.flaws:
        found[CHECKS[flaw.check]].append(flaw.sentence(patients))
    found |= {UNTESTED: list(map(str, audit.untested)), MASKED: list(map(str, audit.masked))}
    clean = "; ".join(title.lower() for title in CHECKS.values() if not found[title])
    probes = [_probe_entry(number, probe, patients) for number, probe in enumerate(audit.probes, 1)]
    about_probes = (
        "Probes are imagined patients, made so that each condition of each rule decides an answer, and with "
        "findings that no real case has together with a rule. They count in no figure."
    )
    return [
        *([Paragraph(f"Looked for and not found: {clean}.")] if clean else []),
        *(_some(title, items, most, "audit") for title, items in found.items() if items),
        Paragraph(about_probes),
        *retests_view(audit.retests),
        _some("Probes to judge, the least like any real case first", probes, most, "audit"),
    ]


def retests_view(retests: Sequence[Retest]) -> list[Block]:
    """The judged probes, put to the rules again."""
    failed = [Notice([Span("FAILED: ", "bad"), str(retest)]) for retest in retests if not retest.passed]
    passed = f"Judged probes that the rules answer as judged: {len(retests) - len(failed)} of {len(retests)}."
    return [Paragraph(passed if retests else "No probe has been judged right or wrong yet."), *failed]


def probe_view(probe: Probe, snapshot: Snapshot, width: int) -> list[Block]:
    """One probe, to be judged: the few findings that matter most, and only then the rest."""
    attributes, values = snapshot.task.cases.attributes, {**probe.derived, **probe.findings}
    leading: list[Text] = [
        [strong(*finding_texts({name: values[name]})), soft(f"  {describe(attributes[name])}".rstrip())]
        for name in probe.leading
    ]
    blocks: list[Block] = [Bullets(leading, "What matters most:")] if leading else []
    blocks += map(Paragraph, _probe_remarks(probe))
    others = {name: value for name, value in values.items() if name not in probe.leading}
    is_whole = len(probe.findings) == len(snapshot.state.cohort.task.cases.attributes)
    if findings := finding_texts(others):
        count = max(width // (max(map(len, findings)) + 2), 1)
        height = ceil(len(findings) / count)
        rows = [list(map(soft, [*findings[row::height], *[""] * count][:count])) for row in range(height)]
        title = f"Its other findings{'' if is_whole else '; all else is unknown'}:"
        blocks.append(Tabular([""] * count, rows, title, words=count))
    elif not is_whole:
        blocks.append(Paragraph("All else is unknown."))
    fired = [named_rule(snapshot.model, position) for position in probe.fired]
    return [*blocks, Bullets(fired, "Rules that fire:" if fired else "No rule fires.")]


def finding_texts(findings: Mapping[str, str]) -> list[str]:
    """As they would be typed for a reason."""
    return [f"{quote_name(name)} = {quote_value(value)}" for name, value in findings.items()]


def _probe_remarks(probe: Probe) -> list[str]:
    remarks = []
    if probe.gaps:
        remarks.append(f"No real case has: {'; '.join(map(str, probe.gaps))}")
    if failed := probe.failed:
        remarks.append(f"Step {failed.judgement.number} judged this one to be {failed.judgement.label}.")
    return remarks


def _probe_entry(number: int, probe: Probe, patients: bool) -> Text:
    deciding = " ".join(rule_name(test.rule) for test in probe.tests if not test.failing)
    near = "; ".join(str(test) for test in probe.tests if test.failing)
    details = [
        f"Rules that fire: {' '.join(map(rule_name, probe.fired)) or 'none'}",
        deciding and f"The answer rests on: {deciding}",
        near and f"Near misses: {near}",
    ]
    # The findings are drawn from the real cases, and may be one patient's own values.
    if patients:
        nearest = f"The nearest real case is {probe.nearest}, at distance {probe.distance:.2f}."
        values = {**probe.derived, **probe.findings}
        parts = {
            "What matters most": {name: values[name] for name in probe.leading},
            "Findings": probe.findings,
            "Derived": probe.derived,
        }
        findings = [f"{title}: {', '.join(finding_texts(part))}" for title, part in parts.items() if part]
        details = [*findings, *_probe_remarks(probe), *details, nearest]
    return entry(f"{number}. The rules answer {probe.answer} ({probe.probability:.2f}).", *details)


def discovery_view(
    discovery: Discovery, most: int | None, patients: bool, say: Callable[[Rule], Text] = rule_code
) -> list[Block]:
    """With `most`, only so many of each standing, and none that differs from another in thresholds only."""
    blocks: list[Block] = [Paragraph(discovery.summary)]
    for standing, title in STANDINGS.items():
        own = [r for r in (discovery.distinct if most else discovery.regularities) if r.standing == standing]
        if entries := [entry(say(found.rule), _regularity_figures(found, patients)) for found in own]:
            blocks.append(_some(title, entries, most, "discover"))
    return blocks


def _regularity_figures(regularity: Regularity, patients: bool) -> str:
    rule = regularity.rule
    figures = f"probability {rule.quality:.2f} ({rule.right} of {rule.covered}), p {regularity.p_text}"
    said = "" if regularity.stated_by is None else f", said by {rule_name(regularity.stated_by)}"
    case = f"; argue it on {regularity.case}" if patients else ""
    return f"{figures}, the model expects {regularity.expected:.2f}{said}{case}"


def _some(title: str, items: Sequence[Text], most: int | None, command: str) -> Bullets:
    shown = list(items[:most])
    if rest := len(items) - len(shown):
        shown.append([f"and {rest:,} more, which ", Span(f"abml {command} --all", "code"), " lists"])
    return Bullets(shown, f"{title}: {len(items) or 'none'}")
