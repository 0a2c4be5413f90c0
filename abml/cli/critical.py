"""`abml critical`"""

from typing import Annotated

import typer

from abml.cli.output import JsonFlag, show, show_json
from abml.cli.studies import StudyPath, open_study


def critical(
    study: StudyPath,
    top: Annotated[int, typer.Option(min=1, help="How many cases to list.")] = 5,
    as_json: JsonFlag = False,
) -> None:
    """List the cases most worth arguing now.

    Example: abml critical study.yaml --top 10
    """
    from abml.terminal.progress import critical_lines

    cases = open_study(study).critical_cases(top)
    if as_json:
        show_json([{**vars(c), "blamed": c.blamed and str(c.blamed), "why": c.why} for c in cases])
    elif cases:
        show("\n".join(line for case in cases for line in critical_lines(case)))
    else:
        show("Nothing is left to argue: no remaining case is misclassified when left out of learning.")
