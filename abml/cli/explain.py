"""`abml explain`"""

from typing import Annotated

from typer import Option

from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.predict import IdColumn, MinConfidence, ModelPath, TablePath


def explain(
    model: ModelPath,
    table: TablePath,
    case: Annotated[str, Option(metavar="ID", help="The case, as `abml predict` names it.")],
    id_column: IdColumn = None,
    min_confidence: MinConfidence = 0.0,
    as_json: JsonFlag = False,
) -> None:
    """Show why a case gets its answer, and which unknown finding could change it.

    Example: abml explain model.json patients.csv --case E7
    """
    from abml.data.reading import read_table
    from abml.rules import explanation
    from abml.rules.model_file import load_model
    from abml.views.explanation import explanation_view

    found = explanation.explain(load_model(model), read_table(table), case, id_column, min_confidence)
    if as_json:
        show_json(found.as_json())
    else:
        show_view(explanation_view(found))
