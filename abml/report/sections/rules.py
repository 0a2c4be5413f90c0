"""Each rule with what speaks for it."""

from collections.abc import Sequence

from abml.report.blocks import BREAK, Band, Paragraph, Section, Span, Table, Text
from abml.report.findings import Findings
from abml.report.phrases import NONE, figure, listed, percent, sentence
from abml.rules.argument import Argument
from abml.rules.arithmetic import exact
from abml.rules.rule import Rule
from abml.rules.wording import conclusion_words, reason_words, rule_name
from abml.study.evidence import Evidence, Tally, rule_evidence


def rules(findings: Findings) -> Section | None:
    model = findings.model
    if not model.rules:
        return None
    evidence = rule_evidence(findings.study, findings.runner)
    sealed, weighted = evidence[0].sealed is not None, model.combiner.method == "pilar"
    rows: list[Sequence[Text] | Band] = []
    for conclusion in dict.fromkeys(rule.conclusion for rule in model.rules):
        rows.append(Band(f"Rules for {conclusion_words(conclusion, model.outcomes)}"))
        rows += [
            [rule_name(position), _statement(findings, found.rule), *_figures(found, weighted)]
            for position, found in enumerate(evidence)
            if found.rule.conclusion == conclusion
        ]
    header = [
        "No.",
        "Rule",
        "Learning cases",
        *["Sealed cases"] * sealed,
        "Quality",
        *["Weight"] * weighted,
        "Found again",
    ]
    guide = (
        "For the cases that a rule covers: how many have its conclusion (right), how many do not (wrong), and the "
        "share right with its 95% interval. The learning cases flatter a rule, since it was chosen to fit them. "
        "Quality is its estimated chance of being right on a new case. Found again is the share of "
        f"{evidence[0].resamples} runs, each without a fifth of the learning cases, that gave the rule again, "
        "perhaps with other thresholds."
    )
    if any(rule.arguments for rule in model.rules):
        guide += (
            " An argued rule is always kept, so for it this is the share of runs in which it carried weight."
        )
    return Section("The rules, one by one", [Paragraph(guide), Table(header, rows, words=2)])


def _figures(evidence: Evidence, weighted: bool) -> list[Text]:
    rule = evidence.rule
    return [
        *(_tally(tally) for tally in (evidence.learning, evidence.sealed) if tally),
        [exact(rule.quality, 3), *[BREAK, Span("decisive", "soft")] * rule.decisive],
        *[exact(rule.weight)] * weighted,
        percent(evidence.reappears / evidence.resamples) if evidence.resamples else NONE,
    ]


def _tally(tally: Tally) -> Text:
    if tally.share is None:
        return "covers none"
    counts = f"{tally.right:,} right, {tally.wrong:,} wrong"
    return [f"covers {tally.right + tally.wrong:,}", BREAK, counts, BREAK, figure(tally.share, as_share=True)]


def _statement(findings: Findings, rule: Rule) -> Text:
    attributes = findings.model.attributes
    remarks = [_argument(findings, argument) for argument in rule.arguments] or ["Found by the learner."]
    if rule.added:
        remarks.append(
            f"The learner added “{'” and “'.join(reason_words(c, attributes) for c in rule.added)}”."
        )
    if rule.stand_in:
        remarks.append(f"It adds nothing, since this rule covers for it: {rule.stand_in}.")
    return [
        sentence(rule, attributes),
        BREAK,
        Span(str(rule), "code"),
        BREAK,
        Span(" ".join(remarks), "soft"),
    ]


def _argument(findings: Findings, argument: Argument) -> str:
    because, despite = (
        listed([reason_words(reason, findings.model.attributes) for reason in reasons])
        for reasons in (argument.because, argument.despite)
    )
    text = (
        "Argued" + f" by {argument.by}" * bool(argument.by) + f" for case {argument.case}" * findings.patients
    )
    text += f", because {because}" + f", despite {despite}" * bool(despite) + "."
    return text + f" Note: “{findings.note(argument.note).strip()}”" * bool(argument.note)
