"""`abml series`, and how measured attributes are written out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from abml.cli.output import JsonFlag, show_csv, show_json, tell
from abml.errors import listing
from abml.outputs import DESCRIPTIONS

if TYPE_CHECKING:
    from abml.series.long_table import FeatureTable

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="From any series to attributes.")

Descriptions = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also write what each attribute means, as a study's `attributes:` block."),
]


@app.command()
def features(
    table: Annotated[Path, Argument(metavar="TABLE", help="A long table: a row for each moment.")],
    id_column: Annotated[
        str | None, Option("--id", metavar="COL", help="The column that says whose series a row is.")
    ] = None,
    time: Annotated[str | None, Option(metavar="COL", help="The column that orders the rows.")] = None,
    channel: Annotated[
        list[str] | None,
        Option(metavar="COL", help="A column to measure; repeat for more. By default, all that vary."),
    ] = None,
    phase: Annotated[
        str | None, Option(metavar="COL", help="Fit the coefficients for each value of this column.")
    ] = None,
    order: Annotated[int, Option(help="The number of autoregressive coefficients.")] = 3,
    descriptions: Descriptions = None,
    as_json: JsonFlag = False,
) -> None:
    """Write each series' extrema, trend and autoregressive coefficients as CSV.

    Example: abml series features gait.csv --id Subject > strides.csv
    """
    from abml.data.reading import read_table
    from abml.series.channels import series_features

    if descriptions:
        DESCRIPTIONS.check(descriptions, [table])
    found = series_features(read_table(table), id_column, time, channel or (), phase, order)
    whose, rows = found.passed.index.name, found.time or "the rows"
    tell(f"Measured {listing(found.channels)} for each {whose}, in the order of {rows}")
    write_features(found, descriptions, as_json)


def write_features(found: "FeatureTable", descriptions: Path | None, as_json: bool) -> None:
    frame = found.frame.reset_index()  # first, so that a clash of names is refused before anything is written
    if descriptions:
        DESCRIPTIONS.write(descriptions, found.descriptions)
        tell(f"Saved the descriptions to {descriptions}")
    if as_json:
        show_json(found.as_json())
    else:
        show_csv(frame)
