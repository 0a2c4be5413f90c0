"""`abml demo`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from abml.cli.output import show
from abml.cli.replay import show_replay
from abml.cli.studies import open_study, runner
from abml.outputs import EXPORT, REPORT

Folder = Annotated[Path, Argument(metavar="DIR", help="Where to put the example.")]


def demo(folder: Folder = Path("abml-demo")) -> None:
    """Copy the simulated tremor example, replay it, and write its report and its calculator.

    Example: abml demo
    """
    from abml.render.exports import export_model
    from abml.report import write_report
    from abml.study.starting.example import copy_example
    from abml.views.evaluation import headline

    report, calculator = folder / "report.html", folder / "calculator.html"
    REPORT.check(report)
    EXPORT.check(calculator)
    example = copy_example(folder)
    study = open_study(example.argued)
    show_replay(study)
    findings = write_report(study, report, runner=runner())
    export_model(study.model, calculator)
    table, argued, fresh, model = (shlex.quote(p.as_posix()) for p in (*example, folder / "model.json"))
    show(f"""
{headline(findings.evaluation)}
The patients and the arguments are simulated, and are no clinical evidence.
This cohort gains more from its history than most do; docs/benchmarks.md has the means, and real tables.

The report, to open in a browser: {report}
The calculator, for one patient:  {calculator}

Try next:
  abml refine {fresh}    # argue the same cases yourself, from the start
  abml evaluate {argued}
  abml learn {argued} --out {model}
  abml predict {model} {table}
  abml init YOUR-TABLE.csv --target COLUMN --out study.yaml""")
