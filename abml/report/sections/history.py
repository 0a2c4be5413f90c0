"""How the rules came about: what the expert's steps changed, and what a reader needs to check the report."""

import platform
import shlex
from dataclasses import asdict
from importlib.metadata import version

from abml import __version__
from abml.errors import counted
from abml.report.findings import Findings
from abml.report.writing import file_hash
from abml.rules.model import Model
from abml.views import blocks, plots
from abml.views.blocks import Block, Bullets, Paragraph, Section, Span, Tabular, Text, soft
from abml.views.steps import step_entries

_METHODS = (
    "Rules are learned by argument-based CN2 (Možina, Žabkar and Bratko, 2007). Everything, thresholds and "
    "preprocessing included, is fitted without the cases it is tested on. The other learners are scikit-learn's, "
    "untuned, with numbers standardised and gaps filled by the median and flagged. Intervals are Wilson's for shares, "
    "rest on DeLong's variance for AUC, are Donner and Zou's for likelihood ratios, "
    "and are Student's otherwise; they cover the choice of the scored cases, not "
    "of the learning cases. Accuracies are compared by a sign-flip test of the mean lead, which without groups or "
    "repeats is McNemar's. AUC is the mean of each class against the rest, within each fold, "
    "and the Brier score is summed over classes. Calibration is the logistic regression of each class on its "
    "log-odds; the intercept is fitted with the slope held at 1. "
    "The figures hold for cases like these, and are no validation for clinical use."
)
_HANDLING = (
    "Rows without a class are left out. No unknown finding is filled in for the rules: it leaves a rule open, "
    "which then adds only its weight if unknown. Numbers are not rescaled; a rule compares one with a threshold. "
    "Classes are neither resampled nor reweighted, and the rules are not recalibrated after testing. The model "
    "gives each class a probability, and answers with the likeliest class or, under stated costs, the cheapest."
)


def history(findings: Findings) -> Section | None:
    study = findings.study
    if not study.steps:
        return None
    points = findings.relearned().points
    caption = (
        "The learning cases are cross-validated, each without its own argument; but the expert saw them all."
    )
    if points[0].sealed is not None:
        caption += " To pick a step by its score on the sealed cases would flatter too."
    plot = plots.plot(plots.history, points, findings.title, wide=True)
    before, after = study.at(0).model, findings.model
    earlier = _rules(findings, "Before", before, after, "dropped")
    later = _rules(findings, "After", after, before, "new")
    content: list[Block] = [
        blocks.Figure("The score along the history", plot, caption, wide=True),
        blocks.Heading("The rules before and after"),
        blocks.SideBySide([earlier, later]),
        blocks.Heading("The steps"),
        Bullets(step_entries(study.state, findings.privacy)),
    ]
    return Section("What the expert changed", content)


def _rules(findings: Findings, title: str, model: Model, other: Model, mark: str) -> Block:
    shared = {rule.key for rule in other.rules}
    items = [
        [findings.sentence(rule), soft(f" ({'kept' if rule.key in shared else mark})")]
        for rule in model.rules
    ]
    return Bullets(items, f"{title}: {counted(len(items), 'rule')}")


def provenance(findings: Findings) -> Section:
    study, evaluation = findings.study, findings.evaluation
    settings = {name: value for name, value in asdict(study.header.settings).items() if value is not None}
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    command = f"abml report {shlex.quote(study.path.name)} --out report.html --protocol {evaluation.protocol}"
    command += f" --min-confidence {evaluation.min_confidence:g}" if evaluation.min_confidence else ""
    command += "".join(f" --by {shlex.quote(by)}" for by in dict.fromkeys(s.by for s in evaluation.subgroups))
    files = dict.fromkeys([*study.cohort.sources, study.path])
    rows: list[list[Text]] = [
        *([f"SHA-256 of {path.name}", file_hash(path)] for path in files),
        ["Seed", str(settings.pop("seed"))],
        ["Settings", ", ".join(f"{name} {str(value).lower()}" for name, value in settings.items())],
        ["Version", f"abml {__version__}, Python {platform.python_version()}, {libraries}"],
        ["To make it again", Span(f"{command} --patients" if findings.patients else command, "code")],
    ]
    return Section(
        "Methods and provenance",
        [Paragraph(_METHODS), Paragraph(_HANDLING), Tabular(["Item", "Value"], rows, words=2)],
    )
