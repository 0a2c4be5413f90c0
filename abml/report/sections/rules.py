"""Each rule with what speaks for it."""

from abml.report.findings import Findings
from abml.rules.arithmetic import exact
from abml.rules.rule import Rule, rule_name
from abml.study.evidence import Evidence, Tally, rule_evidence
from abml.views.blocks import BREAK, Aside, Band, Paragraph, Section, Table, TableRow, Text, entry, soft
from abml.views.numbers import NONE, figure, percent
from abml.views.rules import argument_remarks, firmness, rule_code, rule_groups, support_remarks


def rules(findings: Findings) -> Section | None:
    model = findings.model
    if not model.rules:
        return None
    evidence, rows = rule_evidence(findings.study, findings.runner), list[TableRow]()
    cells = [_cells(findings, position, found) for position, found in enumerate(evidence)]
    for title, positions in rule_groups(model).items():
        rows.append(Band(title))
        for position in positions:
            rows += [list(cells[position].values()), Aside(_origin(findings, model.rules[position]))]
    runs = max(found.resamples for found in evidence)
    guide = (
        "The cases that each rule covers, how many bear it out (right) and how many do not (wrong), and the "
        "share right with its 95% interval, against the share of all learning cases that would. "
        "The learning cases flatter a rule, since it was chosen to fit them. "
        f"Quality is its estimated chance of being right on a new case. Found again is the share of {runs} runs, "
        "each without a fifth of the learning cases, that gave the rule again, "
        "perhaps with other thresholds."
    )
    if any(rule.arguments for rule in model.rules):
        guide += " An argued rule is always kept, so for it this counts the runs in which it carried weight."
    return Section("The rules, one by one", [Paragraph(guide), Table(list(cells[0]), rows)])


def _cells(findings: Findings, position: int, evidence: Evidence) -> dict[str, Text]:
    """By the title of their column."""
    rule, learning = evidence.rule, _tally(evidence.learning)
    quality = entry(exact(rule.quality, 3), firmness(rule))
    cells = {
        "Rule": [soft(rule_name(position)), " ", findings.sentence(rule)],
        "Learning cases": [learning, BREAK, findings.against_all(rule)] if rule.covered else learning,
        "Sealed cases": evidence.sealed and _tally(evidence.sealed),
        "Quality": NONE if rule.exception else quality,
        "Weight": (NONE if rule.exception else exact(rule.weight)) if findings.model.is_weighted else None,
        "Found again": percent(evidence.reappears / evidence.resamples) if evidence.resamples else NONE,
    }
    return {title: cell for title, cell in cells.items() if cell}


def _tally(tally: Tally) -> Text:
    if tally.share is None:
        return "covers none"
    counts = f"{tally.right + tally.wrong:,}: {tally.right:,} right, {tally.wrong:,} wrong"
    return [counts, BREAK, figure(tally.share, as_share=True)]


def _origin(findings: Findings, rule: Rule) -> Text:
    if not rule.arguments:
        return ["Found by the learner: ", rule_code(rule)]
    shown = findings.privacy.rule(rule) if findings.privacy else rule
    remarks = argument_remarks(shown, lambda reason: reason.words(findings.model.attributes))
    return [" ".join(remarks + support_remarks(shown)), BREAK, rule_code(shown)]
