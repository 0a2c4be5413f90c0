"""What the commands that take a study share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from abml.cli.output import tell

if TYPE_CHECKING:
    from abml.evaluate.running import Runner
    from abml.refine.study import Study

StudyPath = Annotated[Path, Argument(metavar="STUDY", help="The study file.")]


def open_study(path: Path) -> "Study":
    from abml.refine.study import Study

    announce_compilation()
    return Study.open(path)


def runner(jobs: int | None = None) -> "Runner":
    from abml.evaluate.running import Runner

    return Runner(jobs or 1, may_fork=jobs is None)


def announce_compilation() -> None:
    from abml.search.compiled import on_first_compilation

    notice = "Compiling part of abml for this machine. It is kept, so this wait comes only once."
    on_first_compilation(lambda: tell(notice))


def login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container may have no account for its user
        return "unknown"
