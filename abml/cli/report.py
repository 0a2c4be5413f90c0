"""`abml report`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from abml.cli.evaluate import By, Jobs, Protocol
from abml.cli.output import JsonFlag, show, show_json, tell
from abml.cli.predict import MinConfidence
from abml.cli.studies import StudyPath, open_study, runner


def report(
    study: StudyPath,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write it: .html or .md.")],
    patients: Annotated[
        bool, Option("--patients", help="Name cases, and show the findings of the misclassified ones.")
    ] = False,
    protocol: Protocol = None,
    min_confidence: MinConfidence = 0.0,
    by: By = None,
    jobs: Jobs = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a report for clinicians and reviewers. By default it names no patient.

    Example: abml report study.yaml --out report.html
    """
    from abml.report import write_report

    opened = open_study(study)
    findings = write_report(
        opened,
        out,
        patients=patients,
        protocol=protocol,
        min_confidence=min_confidence,
        by=by or (),
        runner=runner(jobs),
    )
    from abml.views.evaluation import headline  # only now, since it loads scikit-learn

    if as_json:
        show_json({"report": str(out), "patients": patients, **findings.evaluation.as_json()})
    else:
        show(f"{findings.title}\n{headline(findings.evaluation)}")
    tell(f"Wrote the report to {out}" + (". It names patients and shows their values." if patients else ""))
