"""`abml evaluate`"""

from typing import Annotated

from typer import Option

from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.predict import MinConfidence
from abml.cli.studies import StudyPath, open_study, runner

Protocol = Annotated[
    str | None,
    Option(
        metavar="sealed|thesis|folds",
        help="Test on the sealed cases; in folds over them, with the learning cases always trained on; or in "
        "repeated folds over the learning cases. By default sealed, or folds where no case is sealed.",
    ),
]
By = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="Add figures by subgroup: a column, or a condition such as 'age > 65'. Repeatable.",
    ),
]
Jobs = Annotated[int | None, Option(min=1, max=512, metavar="N", help="How many processes share the folds.")]


def evaluate(
    study: StudyPath,
    protocol: Protocol = None,
    folds: Annotated[
        int | None, Option(min=2, max=1000, metavar="N", help="By default 10 for thesis, 5 for folds.")
    ] = None,
    repeats: Annotated[
        int | None, Option(min=1, max=100, metavar="N", help="By default 1 for thesis, 2 for folds.")
    ] = None,
    baselines: Annotated[bool, Option(help="Score the other learners too.")] = True,
    min_confidence: MinConfidence = 0.0,
    by: By = None,
    jobs: Jobs = None,
    as_json: JsonFlag = False,
) -> None:
    """Score the rules before and after the history, beside other learners.

    \b
    Examples:
      abml evaluate study.yaml
      abml evaluate study.yaml --protocol thesis --min-confidence 0.8
    """
    from abml.study import evaluation
    from abml.views.evaluation import evaluation_view

    found = evaluation.evaluate(
        open_study(study),
        protocol,
        folds=folds,
        repeats=repeats,
        baselines=baselines,
        min_confidence=min_confidence,
        by=by or (),
        runner=runner(jobs),
    )
    if as_json:
        show_json(found.as_json())
    else:
        show_view(evaluation_view(found))
