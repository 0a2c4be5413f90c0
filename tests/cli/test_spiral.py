import io
import json
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import uniform_filter1d

from abml import load_model, save_model
from abml.outputs import PICTURE
from abml.rules.combine import Combiner, Outcomes
from abml.rules.condition import Comparison
from abml.rules.rule import Rule
from abml.series.evidence import mark_spiral
from abml.series.manifest import read_manifest
from abml.series.people import Person, describe, spiral_features
from abml.series.screening import learn_screening

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "spirals" / "simulate.py"))


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    """Twelve simulated people, with the two template spirals of each."""
    path = EXAMPLE["simulate"](tmp_path_factory.mktemp("spirals"), people=12)
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "freehand" not in line))
    return path


@pytest.fixture(scope="module")
def features(manifest):
    return spiral_features(manifest)


@pytest.fixture(scope="module")
def model(manifest, features):
    save_model(
        learn_screening(features.measured, features.passed["diagnosis"]), manifest.with_name("model.json")
    )
    return manifest.with_name("model.json")


def table(text):
    return pd.read_csv(io.StringIO(text), index_col="id")


def tablet_text(seed, z=0):
    """Tests 0 and 1 as the tablet writes them."""
    random, lines = np.random.RandomState(seed), []
    for test in (0, 1):
        points = EXAMPLE["spiral"](random, 6, 3, 0, 1)
        lines += [
            f"{x:.0f};{y:.0f};{z};{z + 500};900;{1732647300 + 1000 * t:.0f};{test}" for x, y, t in points
        ]
    return "\r\n".join(lines) + "\r\n"


def test_learn_then_predict_from_the_features(abml, manifest, tmp_path):
    assert "THEN tremor" in abml("spiral", "learn", manifest, "--out", tmp_path / "m.json").out
    (tmp_path / "f.csv").write_text(abml("spiral", "features", manifest).out)
    measured = table((tmp_path / "f.csv").read_text())
    assert (
        measured["max_err"].tolist()
        == measured[["left_template_err", "right_template_err"]].max(axis=1).tolist()
    )
    assert measured["hand_distance"].notna().all()
    answers = table(abml("predict", tmp_path / "m.json", tmp_path / "f.csv").out)
    assert answers["prediction"].tolist() == measured["diagnosis"].tolist()


def test_by_default_a_model_moves_to_another_unit_and_any_other_says_that_it_does_not(
    abml, manifest, tmp_path
):
    listed = pd.read_csv(manifest).head(6)
    drawings = [
        (pd.read_csv(manifest.parent / row.pop("file")) * [50, 50, 1000]).assign(**row)
        for row in listed.to_dict("records")
    ]
    pd.concat(drawings).to_csv(moved := tmp_path / "moved.csv", index=False)
    assert "only for the device" not in abml("spiral", "learn", manifest, "--out", tmp_path / "m.json").out
    (tmp_path / "f.csv").write_text(abml("spiral", "features", moved, "--portable").out)
    measured = table((tmp_path / "f.csv").read_text())
    assert "max_err_rel" in measured and not {"max_err", "hand_distance", "max_speed_ar2"} & set(measured)
    answers = table(abml("predict", tmp_path / "m.json", tmp_path / "f.csv").out)
    assert answers["prediction"].tolist() == measured["diagnosis"].tolist() == ["healthy", "ET", "PT"]
    assert "--case" in abml("spiral", "explain", tmp_path / "m.json", moved).err

    learned = abml("spiral", "learn", manifest, "--all-attributes", "--out", tmp_path / "m.json")
    assert "only for the device" in learned.out
    assert "only for the device" in abml("spiral", "explain", tmp_path / "m.json", moved, "--case", "S01").err


def test_tablet_files_bad_recordings_and_shared_ones(abml, tmp_path):
    files = {
        "a": tablet_text(0),
        "b": tablet_text(0, z=77),
        "c": "X;Y;Z;Pressure;GripAngle;Timestamp;Test ID\n" + tablet_text(0),
        "other": "".join('"' + '","'.join(line.split(";")) + '.0"\n' for line in tablet_text(1).split()),
        "short": tablet_text(2)[:300].rpartition("\n")[0],
        "broken": tablet_text(2) + "1;2;oops\n",
        "empty": "",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
    rows = [f"{name},{test},{name}.txt" for name in [*files, "gone"] for test in ("template", "1")]
    (tmp_path / "m.csv").write_text("\n".join(["ID,Test,File", *rows]))
    result = abml("spiral", "features", tmp_path / "m.csv", "--groups")
    found = table(result.out)
    assert found.pop("group").tolist()[:4] == ["a", "a", "a", "other"]
    assert found["template_err"].notna().tolist() == [True] * 4 + [False] * 4
    assert found.loc["a"].equals(found.loc["b"]) and found.loc["a"].equals(found.loc["c"])
    assert found.loc["a", "test1_err"] != found.loc["a", "template_err"]
    last = files["broken"].count("\n")
    for words in (
        "short.txt: too short",
        f"broken.txt, line {last}",
        "nothing was recorded",
        "no such file",
        "a, b, c share",
    ):
        assert words in result.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,test\na,0", "no column `file`"),
        ("id,test,file\na,0,x\na,0,y", "twice"),
        ("id,test,file\na,max,x", "cannot be called"),
        ("id,file\na,x", "no column `test`"),
        ("id,test,x,y,t\na,max,1,1,0", "cannot be called"),
        ("id,test,x,y,t\na,Left,1,1,0\na,left,1,1,0", "twice"),
        ("id,test,x,y\na,left,1,1", "no column `t`"),
        ("id,test,file\na,0,x", "no recording can be measured"),
        ("id,test,file,diagnosis\na,0,x,ET\na,1,x,PT", "row 3"),
    ],
)
def test_mistakes_in_a_manifest(abml, tmp_path, text, words):
    (tmp_path / "m.csv").write_text(text)
    result = abml("spiral", "features", tmp_path / "m.csv")
    assert (result.code, result.out) == (2, "")
    assert words in result.err


def test_a_recording_is_never_overwritten(abml, manifest):
    recording = manifest.parent / "recordings" / "S01_left_template.csv"
    assert abml("spiral", "learn", manifest, "--out", recording).code == 2
    assert recording.read_text().startswith("x,y,t")


def test_a_patient_is_marked_and_a_healthy_person_is_not(abml, manifest, model, tmp_path):
    ill, well = (
        json.loads(abml("spiral", "explain", model, manifest, "--case", case, "--json").out)
        for case in ("S02", "S01")
    )
    assert (ill["prediction"], well["prediction"]) == ("ET", "healthy")
    assert any(finding["marks"] for finding in ill["findings"])
    assert well["findings"] and not any(finding["marks"] for finding in well["findings"])
    result = abml("spiral", "explain", model, manifest, "--case", "s02", "--out", tmp_path / "S02.png")
    assert "S02 is classed as ET" in result.out
    assert (tmp_path / "S02.png").read_bytes().startswith(b"\x89PNG")


def test_explaining_needs_no_compiler(manifest, model):
    command = [sys.executable, "-X", "importtime", "-m", "abml", "spiral", "explain", model, manifest]
    result = subprocess.run([*command, "--case", "S02"], capture_output=True, text=True, check=True)
    assert "abml.series.marking" in result.stderr
    assert " numba" not in result.stderr  # pandas has modules with that word in their names


def test_a_model_that_knows_only_health_still_marks_a_patient(abml, manifest, model, tmp_path):
    whole = load_model(model)
    rule = Rule((Comparison("max_err", "<=", 2.5),), "well", 0.9, 4.0)
    combiner = Combiner(Outcomes(("sick", "well")), (2.0, 0.0))
    only = replace(
        whole, rules=(rule,), combiner=combiner, attributes={"max_err": describe("max_err")}, costs={}
    )
    save_model(only, tmp_path / "m.json")
    command = ("spiral", "explain", tmp_path / "m.json", manifest, "--case", "S03", "--json")
    assert "--healthy" in abml(*command).err
    (finding,) = json.loads(abml(*command, "--healthy", "well").out)["findings"]
    assert (finding["rule"], finding["condition"], bool(finding["marks"])) == (
        "not R1",
        "max_err > 2.5",
        True,
    )


def test_a_study_argues_from_a_derived_spiral_attribute(abml, manifest, tmp_path):
    measured = abml("spiral", "features", manifest, "--descriptions", tmp_path / "described.txt").out
    (tmp_path / "f.csv").write_text(measured)
    history = """
history:
  - derive: bumpy
    as: any(left_template_wobble > 1.6, right_template_wobble > 1.6)
  - argue: S03
    for: PT
    because: [bumpy, hand_distance > 4]
    exactly: true
"""
    head = "format: 1\ndata: f.csv\nid: id\ntarget: diagnosis\n"
    (tmp_path / "study.yaml").write_text(head + (tmp_path / "described.txt").read_text() + history)
    assert abml("learn", tmp_path / "study.yaml", "--out", tmp_path / "m.json").code == 0

    def marks(*options):
        result = abml("spiral", "explain", tmp_path / "m.json", manifest, "--case", "S03", "--json", *options)
        return {f["condition"]: [m["test"] for m in f["marks"]] for f in json.loads(result.out)["findings"]}

    worse = (
        table(measured).loc["S03", ["left_template_wobble", "right_template_wobble"]].astype(float).idxmax()
    )
    assert marks()["bumpy = true"] == [worse.removesuffix("_wobble")]
    assert not any(marks("--healthy", "PT").values())


def test_uneven_bending_is_marked_on_the_zigzags_of_the_inner_turns_too(manifest):
    spiral = Person.read(read_manifest(manifest).files["S03"]).spirals["right_template"]
    shaking = uniform_filter1d(np.abs(spiral.speeds["radial"]), 21)
    marked = mark_spiral(spiral, "rmse10", 0.7, np.zeros(len(shaking), dtype=bool))
    assert marked[spiral.angle < 2.5 * np.pi].mean() > 0.25
    assert (shaking[marked] > np.median(shaking)).mean() > 0.9


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_picture_may_replace_only_an_earlier_one(abml, manifest, model, tmp_path, kind):
    command = ["spiral", "explain", model, manifest, "--case", "S01", "--out", out := tmp_path / f"a.{kind}"]
    out.write_text("a scan")
    assert (abml(*command).code, out.read_text()) == (2, "a scan")
    out.unlink()
    assert abml(*command).code == 0
    PICTURE.check(out)
