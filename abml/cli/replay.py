"""`abml replay`"""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from abml.cli.output import JsonFlag, show, show_json, show_view
from abml.cli.studies import StudyPath, open_study

if TYPE_CHECKING:
    from abml.refine.study import Study


def replay(
    study: StudyPath,
    until: Annotated[int | None, Option(metavar="STEP", help="Stop after this step.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the history with no prompts, and show what each step changed.

    Judged probes are put to the rules again. If one now gets another answer, the exit code is 1.

    Example: abml replay study.yaml --until 3
    """
    from abml.rules.model_file import model_as_json

    opened = open_study(study)
    retests = opened.at(until).retests
    if as_json:
        steps = [change.as_json() for change in opened.replay(until)]
        probes = [retest.as_json() for retest in retests]
        show_json({"steps": steps, "model": model_as_json(opened.at(until).model), "probes": probes})
    else:
        show_replay(opened, until)
    if not all(retest.passed for retest in retests):
        raise Exit(1)


def show_replay(study: "Study", until: int | None = None) -> None:
    from abml.views.audit import retests_view
    from abml.views.rules import model_view
    from abml.views.steps import step_view
    from abml.views.study import opening_view

    show_view(opening_view(study))
    for change in study.replay(until):
        show()
        show_view(step_view(change), spaced=False)
    show("\nThese scores test each case without its own argument. For cases never shown: abml evaluate\n")
    last = study.at(until)
    show_view([*model_view(last.model), *(retests_view(last.retests) if last.retests else ())])
