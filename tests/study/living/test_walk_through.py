"""One study through all that the manual's page does to it."""

import io
import re
import shlex
import shutil
from pathlib import Path

from abml import Study, load_model
from abml.study.starting.example import copy_example

PAGE = (Path(__file__).parents[3] / "docs/living.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def test_a_study_is_updated_argued_twice_merged_replayed_and_validated(abml, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_example(tmp_path / "abml-demo")
    exec(blocks("python")[0], {})
    printed = {}
    for line in "".join(blocks("sh")).splitlines():
        command, _, typed = line.partition(" < ")
        program, *arguments = shlex.split(command)
        if program == "cp":
            shutil.copy(*arguments)
            continue
        monkeypatch.setattr("sys.stdin", io.StringIO(Path(typed).read_text() if typed else ""))
        result = abml(*arguments)
        assert result.code == 0 and not re.search("^! ", result.out, re.M), result.out + result.err
        printed[arguments[0]] = result.out
    assert printed["update"].split() == blocks("text")[0].split()
    both = Study.open("both.yaml")
    assert [(step.kind, step.by[:5]) for step in both.steps if step.kind != "update"] == [
        *((kind, "First") for kind in ("argue", "trend", "retract", "argue")),
        *((kind, "Secon") for kind in ("rule", "forbid")),
    ]
    assert (len(both.cases), len(both.cohort.sealed_ids), both.state.aside) == (74, 26, {})
    assert list(map(str, load_model("model.json").rules)) == list(
        map(str, list(both.replay())[-1].model.rules)
    )
    assert "14" in printed["validate"] and Path("validation.html").exists()
