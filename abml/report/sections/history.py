"""What the expert's steps changed."""

from collections.abc import Sequence
from dataclasses import replace

from abml.report import figures
from abml.report.blocks import Block, Bullets, Figure, Heading, Paragraph, Row, Section, Span, Table, Text
from abml.report.findings import Findings
from abml.report.phrases import counted, sentence
from abml.rules.model import Model
from abml.study.evidence import history_points
from abml.study.state import State, steps_in_force
from abml.study.steps import Step
from abml.study.steps.argue import Argue
from abml.study.steps.derive import Derive
from abml.study.steps.relabel import Relabel
from abml.study.steps.skip import Skip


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
    plot = figures.plot(figures.history, points, findings.title, wide=True)
    before, after = study.at(0).model, findings.model
    blocks: list[Block] = [
        Figure("The score along the history", plot, caption, wide=True),
        Heading("The rules before and after"),
        Row(
            [
                _rules("Before", before, after, "dropped", study.state),
                _rules("After", after, before, "new", study.state),
            ]
        ),
        Heading("The steps"),
        _steps(findings),
    ]
    return Section("What the expert changed", blocks)


def _rules(title: str, model: Model, other: Model, mark: str, state: State) -> Block:
    if not model.rules:
        return Paragraph(f"{title}: no rules.")
    shared = {rule.key for rule in other.rules}
    items = [
        [
            sentence(rule, model.attributes, state),
            " ",
            Span(f"({'kept' if rule.key in shared else mark})", "soft"),
        ]
        for rule in model.rules
    ]
    return Bullets(items, f"{title}: {counted(len(items), 'rule')}")


def _steps(findings: Findings) -> Table:
    steps = findings.study.steps
    in_force, authors = steps_in_force(steps), {step.by for step in steps}
    rows: list[Sequence[Text]] = []
    for number, step in enumerate(steps, 1):
        what: list[Text] = [_step(step, findings.patients)]
        what += [" ", Span("(retracted)", "strong")] if number not in in_force else []
        if note := findings.note(step.note):
            what.append(Span(f" “{note}”", "soft"))
        rows.append([str(number), what, *[step.by] * (len(authors) > 1)])
    caption = f"All by {steps[0].by}." if len(authors) == 1 and steps[0].by else ""
    return Table(["Step", "What", *["By"] * (len(authors) > 1)], rows, caption, words=3)


def _step(step: Step, patients: bool) -> str:
    if isinstance(step, Derive):
        return f"derive {step.name}"
    return str(
        replace(step, case="a case") if isinstance(step, Argue | Relabel | Skip) and not patients else step
    )
