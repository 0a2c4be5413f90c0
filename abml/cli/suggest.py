"""`abml suggest`"""

from typing import Annotated

from typer import Option

from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.studies import StudyPath, open_study


def suggest(
    study: StudyPath,
    top: Annotated[int, Option(min=1, help="How many to list.")] = 6,
    as_json: JsonFlag = False,
) -> None:
    """List derived attributes that the table bears out, best first.

    Example: abml suggest study.yaml --top 3
    """
    from abml.refine.suggestions import previewed
    from abml.views.blocks import Paragraph, advice
    from abml.views.suggestions import suggestions_view

    found = previewed(open_study(study), top)
    if as_json:
        show_json([suggestion.as_json() for suggestion in found])
    else:
        how = Paragraph(advice("To take one, type {suggest} in {abml refine}."))
        show_view([*suggestions_view(found), *([how] if found else [])])
