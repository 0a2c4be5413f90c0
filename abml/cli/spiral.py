"""`abml spiral`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from abml.cli.learn import ModelOut, save_and_show
from abml.cli.output import JsonFlag, show, show_json, tell
from abml.cli.predict import ModelPath
from abml.cli.series import Descriptions, write_features
from abml.errors import AbmlError, located
from abml.outputs import DESCRIPTIONS, MODEL, PICTURE, SPIRAL_PAGE

app = Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="From drawn spirals to rules. A research tool, not a medical device.",
)

ManifestPath = Annotated[
    Path,
    Argument(
        metavar="MANIFEST",
        help="A table of recordings, with the columns id, test and file; or a file saved by the drawing page.",
    ),
]
Healthy = Annotated[
    str | None, Option(metavar="CLASS", help="The healthy class, unless its name makes that plain.")
]


@app.command()
def page(
    out: Annotated[Path, Option(metavar="FILE", help="Write the page here: .html.")] = Path("spirals.html"),
) -> None:
    """Write an offline page on which a person draws the four spirals, with a finger or stylus.

    Example: abml spiral page --out spirals.html
    """
    from abml.render.spiral_page import spiral_page

    SPIRAL_PAGE.write(out, spiral_page())
    tell(f"Saved the page to {out}. Open it in a browser on the phone or tablet.")
    tell("`abml spiral features` and `abml spiral explain` read the file that it saves.")


@app.command()
def features(
    manifest: ManifestPath,
    descriptions: Descriptions = None,
    groups: Annotated[
        bool, Option("--groups", help="Add a column `group`, the same for people who share a recording.")
    ] = False,
    portable: Annotated[
        bool, Option("--portable", help="Leave out what depends on the device's units or sampling rate.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write each person's spiral attributes as CSV.

    Example: abml spiral features manifest.csv --descriptions attributes.yaml > spirals.csv
    """
    from abml.series.manifest import read_manifest
    from abml.series.people import spiral_features

    listed = read_manifest(manifest)
    if descriptions:
        DESCRIPTIONS.check(descriptions, listed.inputs)
    found = spiral_features(listed).portable() if portable else spiral_features(listed)
    with located(str(manifest)):
        write_features(found.with_groups() if groups else found, descriptions, as_json)


@app.command()
def learn(
    manifest: ManifestPath,
    out: ModelOut = None,
    target: Annotated[
        str | None, Option(metavar="COL", help="The manifest's column of classes; `diagnosis` by default.")
    ] = None,
    healthy: Healthy = None,
    all_attributes: Annotated[
        bool,
        Option(
            "--all-attributes", help="Also use what depends on the device; the model then suits no other."
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Learn the screening model: first tremor or none, then which.

    Example: abml spiral learn manifest.csv --target diagnosis --healthy control --out model.json
    """
    from abml.series.manifest import read_manifest
    from abml.series.people import spiral_features
    from abml.series.screening import learn_screening

    listed = read_manifest(manifest)
    if out:
        MODEL.check(out, listed.inputs)
    with located(str(manifest)):
        labels = listed.labels(target)
        found = spiral_features(listed)
        model = learn_screening((found if all_attributes else found.portable()).measured, labels, healthy)
    save_and_show(model, out, as_json)


@app.command()
def explain(
    model: ModelPath,
    manifest: ManifestPath,
    case: Annotated[
        str | None, Option(metavar="ID", help="The person to explain, if there are several.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="PICTURE", help="Draw it here: .png, .svg or .pdf.")] = None,
    healthy: Healthy = None,
    all_ill: Annotated[bool, Option("--all-ill", help="No class of the model is healthy.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say why a person got their answer, and mark the evidence on their drawings.

    Example: abml spiral explain model.json manifest.csv --case S03 --out S03.png
    """
    from abml.rules.model_file import load_model
    from abml.series.findings import explain_spirals
    from abml.series.health import healthy_class_of
    from abml.series.manifest import read_manifest

    if all_ill and healthy is not None:
        raise AbmlError("--all-ill and --healthy contradict each other", "give one of them")
    listed, loaded = read_manifest(manifest), load_model(model)
    if out:
        PICTURE.check(out, [model, *listed.inputs])
    with located(str(manifest)):
        case = listed.find_case(case)
    with located(str(model)):
        healthy = None if all_ill else healthy_class_of(loaded, healthy)
        explanation = explain_spirals(loaded, listed, case, healthy)
    if out:
        from abml.series.picture import picture

        PICTURE.write(out, picture(explanation, out.suffix.lower()[1:]))
    if as_json:
        show_json(explanation.as_json())
    else:
        show(explanation)
    tell(f"Saved the picture to {out}" if out else "Add --out FILE.png to see the drawings.")
