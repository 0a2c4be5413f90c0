"""Each rule with what speaks for it, and how to work out a patient's probabilities with a calculator."""

import numpy as np

from abml.data.words import findings_words
from abml.evaluate.metrics import Tally
from abml.report.findings import Findings
from abml.rules.arithmetic import exact, workings
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.model import Model
from abml.rules.predictions import answer_names
from abml.rules.rule import Rule, rule_name
from abml.rules.supposing import invented_case
from abml.study.evidence import Evidence
from abml.views import blocks
from abml.views.blocks import BREAK, Paragraph, Section, Tabular, Text, entry, soft, strong
from abml.views.evaluation import costs
from abml.views.explanation import workings_view
from abml.views.numbers import NONE, listed, percent, signed
from abml.views.rules import argument_remarks, fate, firmness, rule_code, rule_groups, support_remarks
from abml.views.scores import record


def rules(findings: Findings) -> Section | None:
    model = findings.model
    if not model.rules:
        return None
    evidence, rows = findings.relearned().evidence, list[blocks.TableRow]()
    cells = [_cells(findings, position, found) for position, found in enumerate(evidence)]
    for title, positions in rule_groups(model).items():
        rows.append(blocks.Band(title))
        for position in positions:
            rows += [list(cells[position].values()), blocks.Aside(_origin(findings, model.rules[position]))]
    runs = max(found.resamples for found in evidence)
    guide = (
        "The cases that each rule covers, how many bear it out (right) and how many do not (wrong), and the "
        "share right with its 95% interval, against the share of all those cases that would. "
        "The learning cases flatter a rule, since it was chosen to fit them. "
        f"Quality is its estimated chance of being right on a new case. Found again is the share of {runs} runs, "
        "each without a fifth of the learning cases, that gave the rule again, "
        "perhaps with other thresholds."
    )
    guide += " The direction of a firm rule is beyond reasonable doubt; that of a tentative one is not."
    return Section(
        "The rules, one by one", [Paragraph(guide), Tabular(list(cells[0]), rows), *_statements(findings)]
    )


def _statements(findings: Findings) -> list[blocks.Block]:
    items: list[Text] = []
    for statement in findings.model.statements:
        doubts = [] if statement.rules else support_remarks(statement.whole)
        said = [f"Step {statement.step}: ", findings.sentence(statement.whole)]
        items.append(entry(said, fate(statement, findings.model), *doubts))
    return [blocks.Bullets(items, "What became of each argument and stated rule:")] if items else []


def _cells(findings: Findings, position: int, evidence: Evidence) -> dict[str, Text]:
    """By the title of their column."""
    rule = evidence.rule
    quality = entry(exact(rule.quality, 3), firmness(rule))
    cells = {
        "Rule": [soft(rule_name(position)), " ", findings.sentence(rule)],
        "Learning cases": _against_all(evidence.learning),
        "Sealed cases": evidence.sealed and _against_all(evidence.sealed),
        "Quality": NONE if rule.exception else quality,
        "Weight": (NONE if rule.exception else exact(rule.weight)) if findings.model.is_weighted else None,
        "Found again": percent(evidence.reappears / evidence.resamples) if evidence.resamples else NONE,
    }
    return {title: cell for title, cell in cells.items() if cell}


def _against_all(tally: Tally) -> Text:
    return (
        [record(tally), BREAK, f"against {percent(tally.base_rate)} of all"] if tally.share else record(tally)
    )


def _origin(findings: Findings, rule: Rule) -> Text:
    if not rule.arguments:
        return ["Found by the learner: ", rule_code(rule), *(f" {said}" for said in support_remarks(rule))]
    shown = findings.privacy.rule(rule) if findings.privacy else rule
    remarks = argument_remarks(shown, lambda reason: reason.words(findings.model.attributes))
    return [" ".join(remarks + support_remarks(shown)), BREAK, rule_code(shown)]


def by_hand(findings: Findings) -> Section:
    model, least = findings.model, findings.evaluation.min_confidence
    case = invented_case(model)
    truth = model.truth(case)[:, 0]
    known = findings_words(case, [name for name, column in case.columns.items() if not np.isnan(column[0])])
    firing, still_open = (
        listed([rule_name(position) for position in np.flatnonzero(truth == state).tolist()]) or "none"
        for state in (TRUE, UNKNOWN)
    )
    opening = (
        "The printed numbers are the whole model. A rule fires when all its conditions hold. If none fails "
        "but some rest on unknown findings, the rule is open, and adds only its weight if unknown."
    )
    tables = [_weights(model) if model.is_weighted else None, costs(findings.evaluation)]
    patient = f"{'; '.join(known)}. All else is unknown" if known else "Nothing is known"
    facts = f" {patient}. Rules that fire: {firing}. Open: {still_open}."
    example = Paragraph([strong("An invented patient."), facts])
    content = [Paragraph(opening), *filter(None, tables), example, *workings_view(workings(model, truth))]
    if least:
        answer = answer_names(model, model.probabilities(truth[:, None]), least)[0]
        withheld = f"An answer with a probability below {least:g} is withheld, so it is {answer}."
        content.append(Paragraph(withheld))
    return Section("Working out a patient by hand", content)


def _weights(model: Model) -> Tabular:
    rows = []
    for conclusion, start in zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True):
        weights = [
            f"{rule_name(position)}\u00a0{signed(rule.weight)}"
            + (f" ({signed(rule.if_unknown)}\u00a0if unknown)" if rule.if_unknown else "")
            + (f" ({firmness(rule)}, quality {exact(rule.quality, 3)})" if rule.decisive else "")
            for position, rule in enumerate(model.learned.rules)
            if rule.conclusion == conclusion
        ]
        rows.append([conclusion, exact(start), ", ".join(weights) or NONE])
    return Tabular(["Score", "Start", "Weights"], rows, words=3)
