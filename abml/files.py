"""Writing files so that nothing is lost."""

import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path

from abml.errors import AbmlError

STUDY_SUFFIXES = (".yaml", ".yml")


def write_atomically(path: Path, content: str | bytes) -> None:
    """After a crash or a full disk, the file is either the old one or the new one."""
    destination = Path(os.path.realpath(path))
    if destination.exists() and not (destination.is_file() and os.access(destination, os.W_OK)):
        raise AbmlError("this is not a file that may be written", "choose another name", str(path))
    draft = destination.with_name(f".{destination.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if destination.exists():
                shutil.copymode(destination, draft)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(destination)
    except OSError as error:
        raise AbmlError(f"cannot write it ({error.strerror})", "nothing was changed", str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write over a study, or over a file that the command reads."""
    if not out.exists():
        return
    if any(source.exists() and out.samefile(source) for source in inputs):
        raise AbmlError(
            "this command reads that file, and would overwrite it", "choose another name", str(out)
        )
    if out.suffix.lower() in STUDY_SUFFIXES:
        raise AbmlError("a study is never overwritten", "choose another name", str(out))
