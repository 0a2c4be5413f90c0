"""`abml init`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from abml.cli.output import JsonFlag, show_json, show_view, tell
from abml.cli.predict import IdColumn
from abml.errors import AbmlError


def init(
    table: Annotated[Path, Argument(metavar="TABLE", help="CSV, Excel, Parquet, SPSS, ARFF or .tab.")],
    target: Annotated[str, Option(metavar="COL", help="The column of classes, such as diagnoses.")],
    out: Annotated[Path, Option(metavar="STUDY", help="The study file to write.")] = Path("study.yaml"),
    id_column: IdColumn = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Keeps rows together, such as one patient's visits.")
    ] = None,
    component: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B", help="A condition that can occur with others, and its classes."),
    ] = None,
    holdout: Annotated[str, Option(metavar="SHARE", help="The share to seal; 0 for none.")] = "0.25",
    seed: Annotated[int, Option(help="Seeds the choice of sealed cases, and the learner.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Start a study from a table, and show what was inferred.

    \b
    Examples:
      abml init patients.xlsx --target diagnosis --id id --out study.yaml
      abml init patients.csv --target diagnosis --component EMT=ET,MT --component PMT=PT,MT
    """
    from abml.study.starting.creation import create_study
    from abml.views.study import new_study_view

    components = _components(component or [])
    new = create_study(table, out, target, id_column, group, components, _share(holdout), seed)
    if as_json:
        show_json({"study": str(out), **new.as_json()})
    else:
        show_view(new_study_view(new))
    tell(f"Wrote {out}. Check the kinds in it, then try: abml learn {shlex.quote(str(out))}")


def _share(typed: str) -> float:
    try:
        return float(typed.replace(",", ".").removesuffix("%")) / (100 if typed.endswith("%") else 1)
    except ValueError:
        raise AbmlError(f"`{typed}` is not a share", "write it as 0.25 or 25%", "--holdout") from None


def _components(typed: list[str]) -> dict[str, list[str]]:
    components = {}
    for text in typed:
        name, _, classes = map(str.strip, text.partition("="))
        if not (name and classes):
            raise AbmlError(f"`{text}` cannot be read", "write NAME=A,B, as in EMT=ET,MT", "--component")
        if name in components:
            raise AbmlError(f"{name} is given twice", "list all its classes in one", "--component")
        components[name] = list(filter(None, map(str.strip, classes.split(","))))
    return components
