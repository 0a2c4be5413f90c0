"""How to work out a patient's probabilities with a calculator."""

import numpy as np

import abml.views.evaluation as scoreboard
from abml.data.words import findings_words
from abml.report.findings import Findings
from abml.rules.arithmetic import exact, workings
from abml.rules.condition import TRUE, UNKNOWN
from abml.rules.model import Model
from abml.rules.predictions import answer_names
from abml.rules.rule import rule_name
from abml.rules.supposing import invented_case
from abml.views.blocks import Paragraph, Section, Table, Text, strong
from abml.views.explanation import workings_view
from abml.views.numbers import NONE, listed, signed
from abml.views.rules import firmness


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
    tables = [_weights(model) if model.is_weighted else None, scoreboard.costs(findings.evaluation)]
    patient = f"{'; '.join(known)}. All else is unknown" if known else "Nothing is known"
    example: Text = [
        strong("An invented patient."),
        f" {patient}. Rules that fire: {firing}. Open: {still_open}.",
    ]
    blocks = [
        Paragraph(opening),
        *filter(None, tables),
        Paragraph(example),
        *workings_view(workings(model, truth)),
    ]
    if least:
        answer = answer_names(model, model.probabilities(truth[:, None]), least)[0]
        blocks.append(
            Paragraph(f"An answer with a probability below {least:g} is withheld, so it is {answer}.")
        )
    return Section("Working out a patient by hand", blocks)


def _weights(model: Model) -> Table:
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
    return Table(["Score", "Start", "Weights"], rows, words=3)
