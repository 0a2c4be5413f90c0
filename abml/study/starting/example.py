"""The simulated tremor example that comes with the package."""

from pathlib import Path
from typing import NamedTuple

from abml.errors import AbmlError
from abml.files import write_atomically

_STUDY, _TABLE = "knowledge/tremor.yaml", "examples/tremor/patients.csv"


class Example(NamedTuple):
    table: Path
    argued: Path  # with the whole history
    fresh: Path  # with none, to argue from the start


def bundled(relative: str) -> Path:
    """A wheel carries `examples/` and `knowledge/` inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[2]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / relative


def copy_example(folder: Path) -> Example:
    """Files of an earlier copy stay as they are, since the user may have argued in them."""
    example = Example(folder / "patients.csv", folder / "tremor.yaml", folder / "fresh.yaml")
    table = bundled(_TABLE).read_bytes()
    if example.table.exists() and example.table.read_bytes() != table:
        cause = "another table is in the example's place"
        raise AbmlError(cause, "choose another folder", str(example.table))
    study = bundled(_STUDY).read_text(encoding="utf-8").replace(f"../{_TABLE}", example.table.name)
    start = "".join(study.partition("\nhistory:\n")[:2])
    for path, content in zip(example, (table, study.encode(), start.encode()), strict=True):
        if not path.exists():
            write_atomically(path, content)
    return example
