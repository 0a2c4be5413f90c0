"""`abml refine`"""

from typing import Annotated

from typer import Option

from abml.cli.studies import StudyPath, login, open_study


def refine(
    study: StudyPath,
    by: Annotated[
        str | None, Option(metavar="NAME", help="Who is arguing, for the record. [default: your login]")
    ] = None,
) -> None:
    """Argue the cases that the model gets wrong, one at a time.

    Each step that you accept is added to the study file at once. Type `help` at the prompt.

    Example: abml refine study.yaml --by "Your Name"
    """
    from abml.terminal import loop

    loop.refine(open_study(study), by or login())
