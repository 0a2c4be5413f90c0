"""What the expert's steps changed."""

from abml.errors import counted
from abml.report.findings import Findings
from abml.rules.model import Model
from abml.study.evidence import history_points
from abml.views import plots
from abml.views.blocks import Block, Bullets, Figure, Heading, Section, SideBySide, soft
from abml.views.steps import step_entries


def history(findings: Findings) -> Section | None:
    study = findings.study
    if not study.steps:
        return None
    points = history_points(study, findings.runner)
    caption = (
        "The learning cases are cross-validated, each without its own argument; but the expert saw them all."
    )
    if points[0].sealed is not None:
        caption += " To pick a step by its score on the sealed cases would flatter too."
    plot = plots.plot(plots.history, points, findings.title, wide=True)
    before, after = study.at(0).model, findings.model
    lists = [
        _rules(findings, "Before", before, after, "dropped"),
        _rules(findings, "After", after, before, "new"),
    ]
    blocks: list[Block] = [
        Figure("The score along the history", plot, caption, wide=True),
        Heading("The rules before and after"),
        SideBySide(lists),
        Heading("The steps"),
        Bullets(step_entries(study.state, findings.privacy)),
    ]
    return Section("What the expert changed", blocks)


def _rules(findings: Findings, title: str, model: Model, other: Model, mark: str) -> Block:
    shared = {rule.key for rule in other.rules}
    items = [
        [findings.sentence(rule), soft(f" ({'kept' if rule.key in shared else mark})")]
        for rule in model.rules
    ]
    return Bullets(items, f"{title}: {counted(len(items), 'rule')}")
