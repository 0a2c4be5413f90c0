import contextlib
import io
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from abml.cli.app import main
from benchmarks.sources import DEFAULT_FOLDER

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The public data sets, which are not part of the repository."""
    if not DEFAULT_FOLDER.is_dir():
        pytest.skip(f"no public data in {DEFAULT_FOLDER}; see `python -m benchmarks --sources`")
    return DEFAULT_FOLDER


@pytest.fixture
def abml(monkeypatch):
    """Runs the command in this process; gives its `code`, `out` and `err`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["abml", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return SimpleNamespace(code=stop.value.code or 0, out=out.getvalue(), err=err.getvalue())

    return run
