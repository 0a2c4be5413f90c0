"""`abml compare`"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.studies import StudyPath, open_study

OtherStudy = Annotated[Path, Argument(metavar="OTHER", help="Another expert's study of the same cases.")]


def compare(study: StudyPath, other: OtherStudy, as_json: JsonFlag = False) -> None:
    """Show what two experts agree and differ on: arguments, attributes, rules and answers.

    Example: abml compare first.yaml second.yaml
    """
    from abml.study.living.comparing import compare_studies
    from abml.views.living import comparison_view

    comparison = compare_studies(open_study(study), open_study(other))
    if as_json:
        show_json(comparison.as_json())
    else:
        show_view(comparison_view(comparison))
