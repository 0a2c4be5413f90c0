"""What a writer may replace, and what a killed one leaves."""

import io
import subprocess
import sys

import pytest
from matplotlib.figure import Figure

from abml import AbmlError, Study, save_model
from abml.files import write_atomically
from abml.outputs import MODEL, PICTURE, PICTURE_CREATOR, PLOT
from abml.report import write_report
from tests.conftest import ROOT
from tests.evaluate.made_up import patients, study_of

STALLED_WRITER = """
import pathlib, sys
from abml.files import write_atomically
pathlib.Path.replace = lambda *_: input("written\\n")
write_atomically(pathlib.Path(sys.argv[1]), "new")
"""


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, patients(40), 10)


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("learn study.yaml --out", "last-year.csv", "id,dx\n1,ill\n"),
        ("learn study.yaml --out", "package.json", '{"format": 1, "rules": []}'),
        ("learn study.yaml --out", "rules.xlsx", None),
        ("report study.yaml --out", "notes.html", "<html><body>Run abml report</body></html>"),
        ("report study.yaml --out", "notes.md", "# Notes\n\n`abml report study.yaml`\n"),
        ("report study.yaml --out", "table.csv/report.md", None),
        ("series features table.csv --descriptions", "patients.csv", "id,dx\n1,ill\n"),
        ("series features table.csv --descriptions", "mine.yaml", "attributes:\n  age: number\n"),
        ("demo", "report.html", "<html></html>"),
    ],
)
def test_a_wrong_output_is_refused_before_any_learning(abml, study, monkeypatch, command, name, content):
    monkeypatch.chdir(study.path.parent)
    monkeypatch.setattr("abml.learn.learner.Learner.__init__", None)
    path = study.path.parent / name
    if content:
        path.write_text(content)
    done = abml(*command.split(), "." if command == "demo" else name)
    assert done.code == 2 and name in done.err
    assert (path.read_text() if path.exists() else None) == content


def test_a_model_replaces_any_earlier_model_and_an_empty_file(study):
    path = study.path.with_name("model.json")
    for earlier in (b"", *(old.read_bytes() for old in (ROOT / "tests" / "formats").glob("*/model.json"))):
        path.write_bytes(earlier)
        save_model(study.model, path)
        assert path.read_bytes() != earlier
    MODEL.check(path)
    with pytest.raises(AbmlError, match=".json"):
        save_model(study.model, study.path.with_name("table.csv"))


def test_a_report_keeps_notes_added_to_it_and_a_users_figure(study):
    path = study.path.with_name("report.md")
    write_report(study, path)
    text, figures = path.read_text("utf-8"), sorted(path.with_name("report-figures").iterdir())
    for figure in figures:
        PLOT.check(figure)
    figures[-1].write_text("<svg/>")
    with pytest.raises(AbmlError, match=figures[-1].name):
        write_report(study, path)
    path.write_text(text + "\nMy own conclusions\n", "utf-8")
    with pytest.raises(AbmlError, match="not a report from abml"):
        write_report(study, path)


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_users_own_plot_is_no_picture_of_ours(kind):
    Figure((13, 5)).savefig(content := io.BytesIO(), format=kind)
    assert not PICTURE.recognises(content.getvalue()) and not PLOT.recognises(content.getvalue())


def test_a_paper_that_holds_a_picture_is_no_picture():
    assert not PICTURE.recognises(f"%PDF-1.5\n/PTEX.InfoDict << /Creator ({PICTURE_CREATOR}) >>".encode())


def test_descriptions_replace_earlier_ones(abml, tmp_path):
    (tmp_path / "long.csv").write_text("id,knee\n" + "".join(f"a,{n * n % 7}\n" for n in range(20)))
    for order in (1, 2):
        done = abml(
            "series",
            "features",
            tmp_path / "long.csv",
            "--order",
            order,
            "--descriptions",
            tmp_path / "a.yaml",
        )
        assert done.code == 0
    assert "knee_ar2" in (tmp_path / "a.yaml").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="there a draft is cleared by its age")
@pytest.mark.parametrize("later", [Study.open, lambda path: write_atomically(path.with_name("other"), "")])
def test_a_draft_is_cleared_once_its_writer_is_dead(study, later):
    folder, command = study.path.parent, [sys.executable, "-c", STALLED_WRITER, study.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT) as writer:
        writer.stdout.readline()
        later(study.path)
        assert [draft.read_text() for draft in folder.glob(".*.tmp")] == ["new"]
        writer.kill()
    later(study.path)
    assert not list(folder.glob(".*.tmp"))


@pytest.mark.skipif(sys.platform == "win32", reason="there a draft is cleared by its age")
def test_a_users_hidden_files_stay(study):
    own = {".study.yaml.tmp", ".study.yaml.backup.tmp", ".study.yaml.20240131.tmp", ".notes.0a1b2c3d.tmp"}
    for name in (*own, ".study.yaml.0a1b2c3d.tmp"):
        study.path.with_name(name).write_text("text")
    Study.open(study.path)
    assert {path.name for path in study.path.parent.glob(".*")} == own
