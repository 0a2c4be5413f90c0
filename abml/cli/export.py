"""`abml export`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from abml.cli.output import tell
from abml.cli.predict import MinConfidence, ModelPath
from abml.outputs import EXPORT


def export(
    model: ModelPath,
    out: Annotated[
        Path, Option(metavar="FILE", help="A calculator (.html), a workbook (.xlsx) or a query (.sql).")
    ],
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table that the SQL reads; by default, cases.")
    ] = None,
    rows: Annotated[
        int | None, Option(metavar="N", help="The patients that a workbook has room for; by default, 500.")
    ] = None,
    min_confidence: MinConfidence = 0.0,
    patients: Annotated[
        bool, Option("--patients", help="Let in the ids, notes and rare values that the model holds.")
    ] = False,
) -> None:
    """Write the model for use without Python. By default it names no patient.

    \b
    Examples:
      abml export model.json --out calculator.html
      abml export model.json --out rules.xlsx
      abml export model.json --out rules.sql --table visits
    """
    EXPORT.check(out, [model])
    from abml.render.exports import export_model
    from abml.rules.model_file import load_model

    export_model(
        load_model(model), out, table=table, rows=rows, min_confidence=min_confidence, patients=patients
    )
    tell(f"Wrote {out}" + (". It may name patients." if patients else ""))
