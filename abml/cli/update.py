"""`abml update`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from abml.cli.output import JsonFlag, show_json, show_view, tell
from abml.cli.studies import StudyPath, announce_compilation, login


def update(
    study: StudyPath,
    table: Annotated[
        Path | None, Argument(metavar="[TABLE]", help="The new table, if it is not where the old one was.")
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Record the change without asking.")] = False,
    by: Annotated[str | None, Option(metavar="NAME", help="For the record. [default: your login]")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Take in a changed table: show what differs, then record it in the history.

    The table holds all the cases, old and new. If you decline, nothing is changed and the exit code is 1.

    Example: abml update study.yaml patients-2027.xlsx
    """
    from abml.study.living.updating import plan_update
    from abml.study.state import signature
    from abml.views.living import update_view

    announce_compilation()
    pending = plan_update(study, table, **signature(by or login()))
    if as_json:
        show_json(pending.as_json())
    else:
        show_view(update_view(pending))
    if not pending.is_needed:
        return
    if not (yes or _agrees()):
        tell("Nothing was changed. To record it, answer yes or add --yes.")
        raise Exit(1)
    pending.record()
    tell(f"Recorded as step {len(pending.state.steps)} of {study}.")


def _agrees() -> bool:
    tell("Record this update? (yes/no)")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
