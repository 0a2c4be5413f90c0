"""How well the rules do."""

from abml.report.figures import figures
from abml.report.findings import Findings
from abml.views.blocks import Heading, Paragraph, Section
from abml.views.evaluation import comparisons, learners, method, warnings
from abml.views.scores import answered_table, by_subgroup, class_tables


def performance(findings: Findings) -> Section:
    evaluation, scores = findings.evaluation, findings.evaluation.headline.scores
    title = findings.title + (" (may be optimistic)" if evaluation.headline.optimism else "")
    blocks = [
        Paragraph(f"{method(evaluation)} Answers are scored against the table's original labels."),
        *(warnings(evaluation) if evaluation.headline.optimism else []),
        *class_tables(scores),
        *figures(
            scores, findings.model, title, answered_table(evaluation.answered, evaluation.min_confidence)
        ),
        *([Heading("By subgroup")] if evaluation.subgroups else []),
        by_subgroup(evaluation.subgroups),
        Heading("Beside other learners"),
        learners(evaluation),
        comparisons(evaluation),
    ]
    return Section("How well it does", list(filter(None, blocks)))
