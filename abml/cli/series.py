"""`abml series`, and how measured attributes are written out."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from abml.cli.output import JsonFlag, show_json, tell
from abml.outputs import DESCRIPTIONS

if TYPE_CHECKING:
    import pandas as pd

    from abml.data.attributes import Attribute

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="From any series to attributes.")

Descriptions = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Also write what each attribute means, as a study's `attributes:` block."
    ),
]


@app.command()
def features(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A long table: a row for each moment.")],
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The column that says whose series a row is.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COL", help="The column that orders the rows.")] = None,
    channel: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="A column to measure; repeat for more. By default, all that vary."),
    ] = None,
    phase: Annotated[
        str | None, typer.Option(metavar="COL", help="Fit the coefficients for each value of this column.")
    ] = None,
    order: Annotated[int, typer.Option(help="The number of autoregressive coefficients.")] = 3,
    descriptions: Descriptions = None,
    as_json: JsonFlag = False,
) -> None:
    """Write each series' extrema, trend and autoregressive coefficients as CSV.

    Example: abml series features gait.csv --id Subject > strides.csv
    """
    from abml.data.reading import read_table
    from abml.errors import listing
    from abml.series.channels import series_features

    if descriptions:
        DESCRIPTIONS.check(descriptions, [table])
    found = series_features(read_table(table), id_column, time, channel or (), phase, order)
    tell(
        f"Measured {listing(found.channels)} for each {found.frame.index.name}, "
        f"in the order of {found.time or 'the rows'}"
    )
    write_features(found.frame, found.attributes, descriptions, as_json)


def write_features(
    frame: "pd.DataFrame",
    attributes: Mapping[str, "Attribute"],
    descriptions: Path | None,
    as_json: bool,
    **more: object,
) -> None:
    import yaml

    from abml.data.writing import write_csv

    described = {
        name: {"kind": a.kind, **({"unit": a.unit} if a.unit else {}), "description": a.description}
        for name, a in attributes.items()
    }
    if descriptions:
        text = yaml.safe_dump(
            {"attributes": described},
            sort_keys=False,
            default_flow_style=None,
            allow_unicode=True,
            width=2**30,
        )
        DESCRIPTIONS.write(descriptions, text)
        tell(f"Saved the descriptions to {descriptions}")
    frame = frame.reset_index()
    if as_json:
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        show_json({"rows": rows, "attributes": described, **more})
    else:
        write_csv(frame, sys.stdout)
