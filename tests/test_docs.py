"""The Python examples in the README and the docs run as they are written, on the bundled example."""

import re
from pathlib import Path

import pytest

from abml import Study
from abml.study import steps
from abml.study.starting.example import copy_example

ROOT = Path(__file__).parent.parent


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page)]
TESTED_APART = ("architecture.md", "audit.md")  # below, and in audit/test_interfaces.py


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in TESTED_APART], ids=lambda page: page.name)
def test_a_page_s_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_example(tmp_path / "abml-demo")
    names = {}
    for number, example in enumerate(examples(page), 1):
        exec(compile(example, f"{page.name}, example {number}", "exec"), names)


def test_the_architecture_s_step_is_saved_and_read_back(tmp_path, monkeypatch):
    kinds, names = (
        steps._kinds(),
        {},
    )  # found before the example is defined, so that other tests never meet it
    exec(examples(ROOT / "docs/architecture.md")[0], names)
    monkeypatch.setitem(kinds, "shelve", names["Shelve"])
    path = copy_example(tmp_path / "abml-demo").fresh
    Study.open(path).record({"shelve": ["E1", "E2"]})
    study = Study.open(path)
    assert str(study.steps[-1]) == "shelve E1, E2" and len(study.state.skipped) == 2
