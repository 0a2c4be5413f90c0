"""`abml learn`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from abml.cli.output import JsonFlag, show_json, show_view, tell
from abml.cli.predict import IdColumn
from abml.cli.studies import announce_compilation, open_study
from abml.errors import AbmlError
from abml.files import STUDY_SUFFIXES
from abml.outputs import MODEL

if TYPE_CHECKING:
    from abml.rules.model import Model
    from abml.study.snapshot import Snapshot

ModelOut = Annotated[Path | None, Option(metavar="MODEL", help="Save the model here, as JSON.")]


def learn(
    source: Annotated[Path, Argument(metavar="STUDY|TABLE", help="A study file, or a table with --target.")],
    out: ModelOut = None,
    target: Annotated[str | None, Option(metavar="COL", help="The table's column of classes.")] = None,
    id_column: IdColumn = None,
    detail: Annotated[
        float | None, Option(help="For a table: above 1 gives more rules, below 1 fewer.")
    ] = None,
    points: Annotated[
        int | None, Option(metavar="N", help="For a table: make a points card of at most N conditions.")
    ] = None,
    patients: Annotated[
        bool, Option("--patients", help="Let cases' ids, notes and rare values into the model.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the rules, and save the model.

    \b
    Examples:
      abml learn study.yaml --out model.json
      abml learn patients.csv --target diagnosis --id id --out model.json
      abml learn patients.csv --target diagnosis --points 5
    """
    place = str(source)
    if source.suffix.lower() in STUDY_SUFFIXES:
        if target or id_column or detail is not None:
            raise AbmlError("--target, --id and --detail are for a table", "set them in the study", place)
        if points is not None:  # or the card would not be the model that the study scores
            raise AbmlError(
                "--points is for a table", f"put `points: {points}` under the study's `settings`", place
            )
        snapshot = open_study(source).at()
    elif target is None:
        raise AbmlError("a table needs --target", "name its column of classes, or give a .yaml study", place)
    else:
        snapshot = _from_table(source, target, id_column, detail, points)
    if out:
        MODEL.check(out, [source, *snapshot.state.cohort.sources])
    save_and_show(snapshot.model, out, as_json, patients)


def save_and_show(model: "Model", out: Path | None, as_json: bool, patients: bool = False) -> None:
    from abml.rules.model_file import model_as_json, save_model
    from abml.rules.sharing import shareable
    from abml.views.rules import model_view

    if out:
        save_model(model, out, patients=patients)
    if as_json:
        show_json(model_as_json(model if patients else shareable(model)))
    else:
        show_view(model_view(model))
    if out:
        tell(f"Saved the model to {out}" + (". It may name patients." if patients else ""))


def _from_table(
    path: Path, target: str, id_column: str | None, detail: float | None, points: int | None
) -> "Snapshot":
    from abml.learn.settings import Settings
    from abml.study.file.header import Header
    from abml.study.snapshot import Snapshot
    from abml.study.starting.creation import bare_cohort
    from abml.study.state import State

    settings = Settings(detail=Settings.detail if detail is None else detail, points=points)
    cohort = bare_cohort(Header(path, target, id_column, settings=settings))
    announce_compilation()
    return Snapshot.of(State.start(cohort))
