"""`abml replay`"""

from typing import TYPE_CHECKING, Annotated

import typer

from abml.cli.output import JsonFlag, show, show_json
from abml.cli.studies import StudyPath, open_study

if TYPE_CHECKING:
    from abml.refine.study import Study
    from abml.study.change import Change

_SCORE_KEYS = ("accuracy", "cases", "misclassified", "error", "brier")


def replay(
    study: StudyPath,
    until: Annotated[int | None, typer.Option(metavar="STEP", help="Stop after this step.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run the history with no prompts, and show what each step changed.

    Judged probes are put to the rules again. If one now gets another answer, the exit code is 1.

    Example: abml replay study.yaml --until 3
    """
    from abml.rules.model_file import model_as_json
    from abml.terminal.audit import retest_lines

    opened = open_study(study)
    retests = opened.at(until).retests
    if as_json:
        steps = [_as_json(change) for change in opened.replay(until)]
        probes = [retest.as_json() for retest in retests]
        show_json({"steps": steps, "model": model_as_json(opened.at(until).model), "probes": probes})
    else:
        show_replay(opened, until)
        if retests:
            show("\n" + "\n".join(retest_lines(retests)))
    if not all(retest.passed for retest in retests):
        raise typer.Exit(1)


def show_replay(study: "Study", until: int | None = None) -> None:
    from abml.terminal.progress import change_lines
    from abml.terminal.rules import model_lines

    changes = study.replay(until)
    if study.header.description:
        show(study.header.description.strip() + "\n")
    for change in changes:
        show("\n".join(change_lines(change)) + "\n")
    show("\n".join(model_lines(study.at(until).model)))
    show("\nThese scores test each case without its own argument. For cases never shown: abml evaluate")


def _as_json(change: "Change") -> dict[str, object]:
    return {
        "number": change.number,
        "step": str(change.step) if change.step else None,
        "gained": [str(rule) for rule in change.gained],
        "lost": [str(rule) for rule in change.lost],
        "rules": len(change.model.rules),
        "score": change.score and {name: getattr(change.score, name) for name in _SCORE_KEYS},
        "verdict": change.verdict or None,
    }
