"""`abml merge`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from abml.cli.compare import OtherStudy
from abml.cli.output import tell
from abml.cli.studies import StudyPath, open_study
from abml.errors import counted


def merge(
    study: StudyPath,
    other: OtherStudy,
    out: Annotated[Path, Option(metavar="STUDY", help="The new study to write.")],
) -> None:
    """Make one study from two experts' histories. If they conflict, nothing is written.

    Example: abml merge first.yaml second.yaml --out both.yaml
    """
    from abml.study.living.merging import merge_studies

    shared, first, second = merge_studies(open_study(study), open_study(other), out)
    tell(
        f"Wrote {out}: {counted(shared, 'step')} in common, {first} from {study} alone and {second} from {other}."
    )
