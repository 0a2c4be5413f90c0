"""Each rule with what speaks for it."""

from abml.report.blocks import BREAK, Aside, Band, Paragraph, Section, Span, Table, TableRow, Text
from abml.report.findings import Findings
from abml.report.phrases import NONE, base_rate, figure, firmness, listed, percent, rule_groups, sentence
from abml.rules.argument import Argument
from abml.rules.arithmetic import exact
from abml.rules.rule import Rule
from abml.rules.wording import rule_name
from abml.study.evidence import Evidence, Tally, rule_evidence


def rules(findings: Findings) -> Section | None:
    model, state = findings.model, findings.study.state
    if not model.rules:
        return None
    evidence = rule_evidence(findings.study, findings.runner)
    sealed, weighted = evidence[0].sealed is not None, model.combiner.method == "pilar"
    rows: list[TableRow] = []
    for title, positions in rule_groups(model, state).items():
        rows.append(Band(title))
        for position in positions:
            rule = model.rules[position]
            statement: Text = [
                Span(rule_name(position), "soft"),
                " ",
                sentence(rule, model.attributes, state),
            ]
            figures = _figures(evidence[position], base_rate(rule, model, state), weighted)
            rows += [[statement, *figures], Aside(_origin(findings, rule))]
    header = [
        "Rule",
        "Learning cases",
        *["Sealed cases"] * sealed,
        "Quality",
        *["Weight"] * weighted,
        "Found again",
    ]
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
        guide += (
            " An argued rule is always kept, so for it this is the share of runs in which it carried weight."
        )
    return Section("The rules, one by one", [Paragraph(guide), Table(header, rows)])


def _figures(evidence: Evidence, against: str, weighted: bool) -> list[Text]:
    rule = evidence.rule
    return [
        [_tally(evidence.learning), BREAK, against] if evidence.learning.share else _tally(evidence.learning),
        *([_tally(evidence.sealed)] if evidence.sealed else []),
        NONE
        if rule.exception
        else [exact(rule.quality, 3), *[BREAK, Span(firmness(rule), "soft")] * rule.decisive],
        *[NONE if rule.exception else exact(rule.weight)] * weighted,
        percent(evidence.reappears / evidence.resamples) if evidence.resamples else NONE,
    ]


def _tally(tally: Tally) -> Text:
    if tally.share is None:
        return "covers none"
    counts = f"{tally.right + tally.wrong:,}: {tally.right:,} right, {tally.wrong:,} wrong"
    return [counts, BREAK, figure(tally.share, as_share=True)]


def _origin(findings: Findings, rule: Rule) -> Text:
    attributes = findings.model.attributes
    if not rule.arguments:
        return ["Found by the learner: ", Span(str(rule), "code")]
    remarks = [_argument(findings, argument, rule.exception) for argument in rule.arguments]
    if rule.added:
        remarks.append(f"The learner added “{'” and “'.join(c.words(attributes) for c in rule.added)}”.")
    if rule.doubt:
        remarks.append(f"The table gives it no support: {rule.doubt}.")
    if rule.stand_in:
        remarks.append(f"It adds nothing, since this rule covers for it: {rule.stand_in}.")
    return [" ".join(remarks), BREAK, Span(str(rule), "code")]


def _argument(findings: Findings, argument: Argument, imagined: bool) -> str:
    because, despite = (
        listed([reason.words(findings.model.attributes) for reason in reasons])
        for reasons in (argument.because, argument.despite)
    )
    case = f" for {argument.case}" * (imagined or findings.patients)
    text = (
        ("Declared a law" if argument.always else "Argued") + f" by {argument.by}" * bool(argument.by) + case
    )
    text += f", because {because}" + f", despite {despite}" * bool(despite) + "."
    return f"{text} Note: “{note}”" if (note := findings.note(argument.note)) else text
