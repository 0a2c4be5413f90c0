"""What the expert's steps changed."""

from collections.abc import Sequence
from dataclasses import replace

from abml.report import figures
from abml.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Row, Section, Span, Table, Text
from abml.report.findings import Findings
from abml.report.phrases import counted, sentence
from abml.rules.model import Model
from abml.study.evidence import history_points
from abml.study.state import standing
from abml.study.steps import Argue, Derive, Relabel, Skip, Step


def history(findings: Findings) -> Section | None:
    study = findings.study
    if not study.steps:
        return None
    points = history_points(study, findings.runner)
    caption = (
        "The learning cases are cross-validated, and flatter: the expert saw them, and argued ones drop out."
    )
    if points[0].sealed is not None:
        caption += " To pick a step by its score on the sealed cases would flatter too."
    plot = figures.plot(figures.history, points, findings.title, wide=True)
    before, after = study.at(0).model, findings.model
    blocks: list[Block] = [
        Figure("The score along the history", plot, caption, wide=True),
        Heading("The rules before and after"),
        Row([_rules("Before", before, after, "dropped"), _rules("After", after, before, "new")]),
        Heading("The steps"),
        _steps(findings),
    ]
    return Section("What the expert changed", blocks)


def _rules(title: str, model: Model, other: Model, mark: str) -> Block:
    if not model.rules:
        return Paragraph(f"{title}: no rules.")
    shared = {rule.key for rule in other.rules}
    items = [
        [sentence(rule, model.attributes), " ", Span(f"({'kept' if rule.key in shared else mark})", "soft")]
        for rule in model.rules
    ]
    return Bullets(items, f"{title}: {counted(len(items), 'rule')}")


def _steps(findings: Findings) -> Table:
    steps = findings.study.steps
    in_force = set(standing(steps))
    rows: list[Sequence[Text]] = []
    for number, step in enumerate(steps, 1):
        # Why one case was relabelled or skipped is that patient's story.
        private = isinstance(step, Relabel | Skip) and not findings.patients
        what = [_step(step, findings.patients), " ", Span("(retracted)" * (number not in in_force), "strong")]
        rows.append([str(number), what, "" if private else findings.note(step.note), step.by])
    return Table(["Step", "What", "Note", "By"], rows, words=4)


def _step(step: Step, patients: bool) -> str:
    if isinstance(step, Derive):
        return f"derive {step.name}"
    if patients or not isinstance(step, Argue | Relabel | Skip):
        return str(step)
    return str(replace(step, case="a case"))
