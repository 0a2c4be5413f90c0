"""What a reader needs to check the report."""

import hashlib
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from abml import __version__
from abml.report.findings import Findings
from abml.views.blocks import Paragraph, Section, Span, Table, Text

_METHODS = (
    "Rules are learned by argument-based CN2 (Možina, Žabkar and Bratko, 2007). Everything, thresholds and "
    "preprocessing included, is fitted without the cases it is tested on. The other learners are scikit-learn's, "
    "untuned, with numbers standardised and gaps filled by the median and flagged. Intervals are Wilson's for shares, "
    "rest on DeLong's variance for AUC, and are Student's otherwise; they cover the choice of the scored cases, not "
    "of the learning cases. Accuracies are compared by a sign-flip test of the mean lead, which without groups or "
    "repeats is McNemar's. AUC is the mean of each class against the rest, within each fold, "
    "and the Brier score is summed over classes. "
    "The figures hold for cases like these, and are no validation for clinical use."
)


def record(findings: Findings) -> Section:
    study, evaluation = findings.study, findings.evaluation
    settings = asdict(study.header.settings)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    command = f"abml report {study.path.name} --out report.html --protocol {evaluation.protocol}"
    command += f" --min-confidence {evaluation.min_confidence:g}" if evaluation.min_confidence else ""
    rows: list[list[Text]] = [
        *(
            [f"SHA-256 of {path.name}", _hash(path)]
            for path in dict.fromkeys([*study.cohort.sources, study.path])
        ),
        ["Seed", str(settings.pop("seed"))],
        ["Settings", ", ".join(f"{name} {str(value).lower()}" for name, value in settings.items())],
        ["Version", f"abml {__version__}, Python {platform.python_version()}, {libraries}"],
        ["To make it again", Span(f"{command} --patients" if findings.patients else command, "code")],
    ]
    return Section("Methods and provenance", [Paragraph(_METHODS), Table(["Item", "Value"], rows, words=2)])


def _hash(path: Path) -> Text:
    if not path.is_file():
        return "the file has moved since it was read"
    with path.open("rb") as file:
        return Span(hashlib.file_digest(file, "sha256").hexdigest(), "code")
