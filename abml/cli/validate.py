"""`abml validate`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from abml.cli.evaluate import By
from abml.cli.output import JsonFlag, show_json, show_view, tell
from abml.cli.predict import IdColumn, MinConfidence, ModelPath
from abml.outputs import MAP, MODEL, VALIDATION


def validate(
    model: ModelPath,
    table: Annotated[Path, Argument(metavar="TABLE", help="Other patients, with their true classes.")],
    mapping: Annotated[
        Path | None, Option("--map", metavar="FILE", help="Rename columns and values, and convert units.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="REPORT", help="Write a report: .html or .md.")] = None,
    recalibrate: Annotated[
        Path | None, Option(metavar="MODEL", help="Save a copy with its weights rescaled to these patients.")
    ] = None,
    write_map: Annotated[
        Path | None, Option(metavar="FILE", help="Write a starting map to check, and score nothing.")
    ] = None,
    id_column: IdColumn = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="The column that says whose row each is.")
    ] = None,
    min_confidence: MinConfidence = 0.0,
    by: By = None,
    patients: Annotated[
        bool, Option("--patients", help="Let rare classes and notes into what is written.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Score a saved model, unchanged, on other patients.

    \b
    Examples:
      abml validate model.json other.csv --write-map map.yaml
      abml validate model.json other.csv --map map.yaml --out validation.html
    """
    from abml import validation
    from abml.data.reading import read_table
    from abml.rules.model_file import load_model, save_model
    from abml.views.validation import validation_view

    sources = [model, table, *filter(None, [mapping])]
    for output, path in ((VALIDATION, out), (MODEL, recalibrate), (MAP, write_map)):
        if path:
            output.check(path, sources)
    saved, cases = load_model(model), read_table(table)
    if write_map:
        MAP.write(write_map, validation.suggest_map(saved, cases, mapping))
        tell(f"Wrote a starting map to {write_map}. Check it, then give it with --map")
        return
    try:
        found = validation.validate(
            saved,
            cases,
            mapping,
            id_column=id_column,
            group=group,
            min_confidence=min_confidence,
            by=by or (),
            patients=patients,
        )
    except validation.Mismatch as error:
        tell(error.starting_map)
        error.fix = "above is a starting map: save it with --write-map FILE, check it, and give it with --map"
        raise
    copy = found.recalibrated() if recalibrate else None  # first, so that a refusal writes nothing
    if out:
        from abml.report.validation import write_validation

        given = {"--id": id_column, "--group": group, "--min-confidence": min_confidence}
        options = [f"{name}={value}" for name, value in given.items() if value] + [
            f"--by={one}" for one in by or ()
        ]
        write_validation(found, out, sources, [*options, "--patients"] if patients else options)
    if recalibrate and copy:
        save_model(copy, recalibrate, patients=patients)
    if as_json:
        show_json(
            {"report": out and str(out), "recalibrated": recalibrate and str(recalibrate), **found.as_json()}
        )
    else:
        show_view(validation_view(found))
    if out:
        tell(f"Wrote the report to {out}")
    if copy:
        tell(f"Saved a copy to {recalibrate}. {copy.remarks[-1]}")
