"""What the commands that take a study share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from abml.cli.output import tell

if TYPE_CHECKING:
    from abml.refine.study import Study

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]


def open_study(path: Path) -> "Study":
    from abml.refine.study import Study

    announce_compilation()
    return Study.open(path)


def announce_compilation() -> None:
    from abml.search.compiled import on_first_compilation

    on_first_compilation(
        lambda: tell("Compiling part of abml for this machine. It is kept, so this wait comes only once.")
    )
