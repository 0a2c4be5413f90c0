"""`abml init`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from abml.cli.output import JsonFlag, show, show_json, tell
from abml.errors import AbmlError, listing

if TYPE_CHECKING:
    from abml.study.starting.new_study import NewStudy


def init(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, Excel, Parquet, SPSS, ARFF or .tab.")],
    target: Annotated[str, typer.Option(metavar="COL", help="The column of classes, such as diagnoses.")],
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The study file to write.")] = Path("study.yaml"),
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column that names cases.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Keeps rows together, such as one patient's visits.")
    ] = None,
    component: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="A condition that can occur with others, and its classes."),
    ] = None,
    holdout: Annotated[str, typer.Option(metavar="SHARE", help="The share to seal; 0 for none.")] = "0.25",
    seed: Annotated[int, typer.Option(help="Seeds the choice of sealed cases, and the learner.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Start a study from a table, and show what was inferred.

    \b
    Examples:
      abml init patients.xlsx --target diagnosis --id id --out study.yaml
      abml init patients.csv --target diagnosis --component EMT=ET,MT --component PMT=PT,MT
    """
    from abml.study.starting.creation import create_study

    components = _components(component or [])
    summary = _summary(create_study(table, out, target, id_column, group, components, _share(holdout), seed))
    if as_json:
        show_json({"study": str(out), **summary})
    else:
        show("\n".join(_lines(summary)))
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


def _summary(draft: "NewStudy") -> dict[str, Any]:
    """Of the sealed cases, only their number."""
    import numpy as np

    header, task = draft.cohort.header, draft.cohort.task
    attributes = []
    for name, attribute in task.cases.attributes.items():
        known = (column := task.cases.columns[name])[~np.isnan(column)]
        entry: dict[str, Any] = {"name": name, "kind": attribute.kind, "unknown": len(column) - len(known)}
        if attribute.kind == "number" and len(known):
            entry["range"] = [float(known.min()), float(known.max())]
        attributes.append(entry | {"values": list(attribute.values)})
    sizes = np.bincount(task.labels, minlength=len(task.outcomes.classes)).tolist()
    return {
        "target": header.target,
        "id": header.id,
        "group": header.group,
        "cases": len(task.cases),
        "sealed": len(header.holdout),
        "classes": dict(zip(task.outcomes.classes, sizes, strict=True)),
        "attributes": attributes,
        "kept_out": dict(draft.kept_out),
        "arguments": sum("argue" in step for step in draft.history),
        "remarks": list(draft.remarks),
    }


def _lines(summary: dict[str, Any]) -> list[str]:
    from abml.data.attributes import number_text

    width = min(max(len("attribute"), *(len(entry["name"]) for entry in summary["attributes"])), 40)
    lines = [f"{'attribute':<{width}}  kind      unknown  values"]
    for entry in summary["attributes"]:
        ordered = " < ".join(entry["values"]) if entry["kind"] == "ordinal" else ""
        values = (
            " to ".join(map(number_text, entry.get("range", ()))) or ordered or listing(entry["values"], 5)
        )
        lines.append(f"{entry['name']:<{width}}  {entry['kind']:<8}  {entry['unknown']:>7}  {values}")
    if summary["kept_out"]:
        lines += ["", "Kept out of the rules (to undo it, change the column's `kind` in the study):"]
        lines += [f"  {name}: {reason}" for name, reason in summary["kept_out"].items()]
    classes = listing((f"{name} ({size})" for name, size in summary["classes"].items()), 20)
    lines += ["", f"{summary['cases']} cases to learn from, and {summary['sealed']} sealed for evaluation."]
    lines.append(f"Classes of {summary['target']} among those to learn from: {classes}")
    if summary["arguments"]:
        lines.append(f"Arguments taken into the history: {summary['arguments']}")
    return lines + (["", *summary["remarks"]] if summary["remarks"] else [])
