"""An audit and a discovery as plain lines."""

import textwrap
from collections.abc import Mapping, Sequence

from abml.audit import MASKED, UNTESTED, Audit
from abml.audit.checks import CHECKS
from abml.audit.discovery import Discovery
from abml.audit.probes import Probe
from abml.audit.regularities import STANDINGS, Regularity
from abml.data.quoting import quote_name, quote_value
from abml.errors import listing
from abml.rules.wording import rule_name
from abml.study.judgement import Retest, retest_summary

_WIDTH = 100


def audit_lines(audit: Audit, most: int | None = None) -> list[str]:
    """At most `most` items of each kind."""
    rules = [f"  {rule_name(position):<4}{rule}" for position, rule in enumerate(audit.model.rules)]
    lines = ["Rules", *(rules or ["  none"])]
    for check, title in CHECKS.items():
        lines += _part(title, [[flaw.sentence()] for flaw in audit.flaws if flaw.check == check], most)
    lines += _part(UNTESTED, [[str(untested)] for untested in audit.untested], None)
    lines += _part(MASKED, [[str(masked)] for masked in audit.masked], most) if audit.masked else []
    probes = [_probe_lines(number, probe) for number, probe in enumerate(audit.probes, 1)]
    lines += _part("Probes to judge (imagined patients, the least like any real case first)", probes, most)
    return lines + ["", *retest_lines(audit.retests)] * bool(audit.retests)


def retest_lines(retests: Sequence[Retest]) -> list[str]:
    return [retest_summary(retests), *(f"  FAILED: {retest}" for retest in retests if not retest.passed)]


def _part(title: str, items: Sequence[Sequence[str]], most: int | None) -> list[str]:
    lines = ["", f"{title}: {len(items) or 'none'}", *(f"  {line}" for item in items[:most] for line in item)]
    return (
        lines + [f"  and {len(items) - most} more; --all lists them"] if most and len(items) > most else lines
    )


def finding_texts(findings: Mapping[str, str]) -> list[str]:
    """As they would be typed for a reason."""
    return [f"{quote_name(name)} = {quote_value(value)}" for name, value in findings.items()]


def probe_remarks(probe: Probe) -> dict[str, str]:
    remarks = {"No real case has": "; ".join(map(str, probe.gaps))}
    if probe.failed:
        judgement = probe.failed.judgement
        remarks["Asked again"] = f"Step {judgement.number} judged this one to be {judgement.label}."
    return {title: text for title, text in remarks.items() if text}


def _probe_lines(number: int, probe: Probe) -> list[str]:
    head = f"{number}. The rules answer {probe.answer} ({probe.probability:.2f})."
    lines = [f"{head} The nearest real case is {probe.nearest}, at distance {probe.distance:.2f}."]
    lines += _wrapped("Findings", finding_texts(probe.findings), ", ")
    lines += _wrapped("Derived", finding_texts(probe.derived), ", ")
    lines.append(f"   Rules that fire: {' '.join(map(rule_name, probe.fired)) or 'none'}")
    deciding = " ".join(rule_name(test.rule) for test in probe.tests if not test.failing)
    lines += [f"   The answer rests on: {deciding}"] * bool(deciding)
    lines += _wrapped("Near misses", [str(test) for test in probe.tests if test.failing], "; ")
    return lines + [f"   {title}: {text}" for title, text in probe_remarks(probe).items()]


def _wrapped(title: str, items: Sequence[str], separator: str) -> list[str]:
    # With its spaces hidden, an item is never split between lines.
    text = separator.join(item.replace(" ", "\0") for item in items)
    wrapped = textwrap.wrap(f"{title}: {text}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return [f"   {line}".replace("\0", " ") for line in wrapped if items]


def discovery_lines(discovery: Discovery, most: int | None = None) -> list[str]:
    """With `most`, only so many of each standing, and none that differs from another in thresholds only."""
    lines = textwrap.wrap(discovery.summary, _WIDTH)
    shown = discovery.regularities if most is None else discovery.distinct
    for standing, title in STANDINGS.items() if shown else ():
        lines += _part(title, [_regularity_lines(r) for r in shown if r.standing == standing], most)
    return lines


def _regularity_lines(regularity: Regularity) -> list[str]:
    rule = regularity.rule
    figures = [f"probability {rule.quality:.2f} ({rule.right} of {rule.covered})", f"p {regularity.p_text}"]
    figures.append(f"the model expects {regularity.expected:.2f}")
    if regularity.stated_by is not None:
        figures.append(f"said by {rule_name(regularity.stated_by)}")
    return [str(rule), f"    {listing(figures)}; argue it on {regularity.case}"]
