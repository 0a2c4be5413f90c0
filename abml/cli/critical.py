"""`abml critical`"""

from typing import Annotated

from typer import Option

from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.studies import StudyPath, open_study


def critical(
    study: StudyPath,
    top: Annotated[int, Option(min=1, help="How many cases to list.")] = 5,
    as_json: JsonFlag = False,
) -> None:
    """List the cases most worth arguing now.

    Example: abml critical study.yaml --top 10
    """
    from abml.views.case import contradictions_view, critical_view

    opened = open_study(study)
    cases = opened.critical_cases(top)
    if as_json:
        show_json([case.as_json() for case in cases])
    else:
        show_view([*critical_view(cases), *contradictions_view(opened.at())])
