"""`abml predict`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from abml.cli.output import JsonFlag, show_csv, show_json

ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model saved by `abml learn`.")]
TablePath = Annotated[Path, Argument(metavar="TABLE", help="The cases; columns are matched by name.")]
IdColumn = Annotated[str | None, Option("--id", metavar="COL", help="The column that names cases.")]
MinConfidence = Annotated[
    float, Option(metavar="P", help='Answer "undecided" where the answer\'s probability is below this.')
]


def predict(
    model: ModelPath,
    table: TablePath,
    id_column: IdColumn = None,
    min_confidence: MinConfidence = 0.0,
    as_json: JsonFlag = False,
) -> None:
    """Write each case's prediction, probabilities and rules as CSV.

    Example: abml predict model.json new-patients.csv > answers.csv
    """
    from abml.data.reading import read_table
    from abml.rules.model_file import load_model
    from abml.rules.predictions import predictions

    answers = predictions(load_model(model), read_table(table), id_column, min_confidence)
    if as_json:
        show_json(answers.to_dict("records"))
    else:
        show_csv(answers)
