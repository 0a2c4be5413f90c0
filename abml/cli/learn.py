"""`abml learn`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from abml.cli.output import JsonFlag, show, show_json, tell
from abml.cli.studies import announce_compilation, open_study
from abml.errors import AbmlError
from abml.files import STUDY_SUFFIXES
from abml.outputs import MODEL

if TYPE_CHECKING:
    from abml.study.snapshot import Snapshot


def learn(
    source: Annotated[
        Path, typer.Argument(metavar="STUDY|TABLE", help="A study file, or a table with --target.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model here, as JSON.")] = None,
    target: Annotated[str | None, typer.Option(metavar="COL", help="The table's column of classes.")] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column that names cases.")
    ] = None,
    detail: Annotated[
        float | None, typer.Option(help="For a table: above 1 gives more rules, below 1 fewer.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the rules, and save the model.

    \b
    Examples:
      abml learn study.yaml --out model.json
      abml learn patients.csv --target diagnosis --id id --out model.json
    """
    from abml.rules.model_file import model_as_json, save_model
    from abml.terminal.rules import model_lines

    if source.suffix.lower() in STUDY_SUFFIXES:
        if target or id_column or detail is not None:
            raise AbmlError(
                "--target, --id and --detail are for a table", "set them in the study", str(source)
            )
        snapshot = open_study(source).at()
    elif target is None:
        raise AbmlError(
            "a table needs --target", "name its column of classes, or give a .yaml study", str(source)
        )
    else:
        snapshot = _from_table(source, target, id_column, detail)
    if out:
        MODEL.check(out, [source, *snapshot.state.cohort.sources])
        save_model(snapshot.model, out)
    if as_json:
        show_json(model_as_json(snapshot.model))
    else:
        show("\n".join(model_lines(snapshot.model)))
    if out:
        tell(f"Saved the model to {out}")


def _from_table(path: Path, target: str, id_column: str | None, detail: float | None) -> "Snapshot":
    from abml.data.attributes import Attribute, find
    from abml.data.reading import read_table
    from abml.data.screening import kept_out
    from abml.errors import located
    from abml.learn.settings import Settings
    from abml.study.cohort import read_cohort
    from abml.study.file import Header
    from abml.study.snapshot import Snapshot
    from abml.study.state import State

    settings = Settings() if detail is None else Settings(detail=detail)
    table = read_table(path)
    with located(str(path)):
        target = find(target, table.frame.columns, "column")
        id_column = id_column and find(id_column, table.frame.columns, "column")
    reasons = kept_out(table, target, id_column)
    for name, reason in reasons.items():
        tell(f"Kept out of the rules: {name} ({reason})")
    ignored = {name: Attribute(name, "ignore") for name in reasons}
    cohort = read_cohort(Header(path, target, id_column, settings=settings, attributes=ignored), table)
    announce_compilation()
    return Snapshot(State(cohort, cohort.task))
