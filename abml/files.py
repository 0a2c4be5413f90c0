"""Writing files so that nothing is lost, and nothing is left behind."""

import os
import re
import shutil
import signal
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from abml.errors import AbmlError

if sys.platform != "win32":
    import fcntl

STUDY_SUFFIXES = (".yaml", ".yml")
_DRAFT = re.compile(r"\..+\.abml-[0-9a-f]{8}\.tmp")
# As 0.1.0 names them; a date is a user's doing.
_UNMARKED_DRAFT = r"\.{}\.(?!(19|20)\d{{6}})[0-9a-f]{{8}}\.tmp"
_LONGEST_RENAME = 60  # seconds


def write_atomically(path: Path, content: str | bytes) -> None:
    """After a crash or a full disk, the file is either the old one or the new one."""
    check_writable(path)
    destination = Path(os.path.realpath(path))
    clear_drafts(destination)
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with _draft_of(destination) as draft:
            with draft.open("wb") as file:
                if destination.exists():
                    shutil.copymode(destination, draft)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
    except OSError as error:
        raise AbmlError(f"cannot write it ({error.strerror})", "nothing was changed", str(path)) from error


def check_writable(path: Path) -> None:
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise AbmlError("this is not a file that may be written", "choose another name", str(path))


def clear_drafts(path: Path) -> None:
    """Remove what killed writers left in this file's folder. A draft that cannot be removed stops no work."""
    real = Path(os.path.realpath(path))
    unmarked = re.compile(_UNMARKED_DRAFT.format(re.escape(real.name)))
    with suppress(OSError):
        for draft in real.parent.glob(".*.tmp"):
            if _DRAFT.fullmatch(draft.name) or unmarked.fullmatch(draft.name):
                with suppress(OSError):
                    _remove_if_abandoned(draft)


def _remove_if_abandoned(draft: Path) -> None:
    """Raises OSError where its writer still holds it."""
    if draft.is_symlink() or not draft.is_file():
        return
    if sys.platform == "win32":
        # Windows removes no open file, but the writer has to close its draft to rename it.
        if time.time() - draft.stat().st_mtime > _LONGEST_RENAME:
            draft.unlink()
    else:
        with draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


@contextmanager
def _draft_of(destination: Path) -> Iterator[Path]:
    """A new hidden file beside it, under a lock that the system releases however the process ends."""
    while True:
        draft = destination.with_name(f".{destination.name}.abml-{uuid.uuid4().hex[:8]}.tmp")
        with draft.open("xb") as file:
            try:
                if sys.platform == "win32":
                    file.close()
                else:
                    with suppress(OSError):  # where a file system has no locks, no draft is cleared either
                        fcntl.flock(file, fcntl.LOCK_EX)
                if draft.exists():  # or another process cleared it just before it was locked
                    yield draft
                    return
            finally:
                draft.unlink(missing_ok=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C is ignored meanwhile. Only the main thread ever gets it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
