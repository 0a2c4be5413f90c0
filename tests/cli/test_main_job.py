import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from abml import Study
from abml.cli.app import app
from abml.refine.critical import critical_cases
from abml.study.starting.example import bundled
from abml.study.steps.argue import Argue
from abml.study.steps.skip import Skip
from benchmarks import tremor
from examples.tremor.rebuild import SEED
from examples.tremor.simulate import simulate

EXAMPLE = bundled("knowledge/tremor.yaml")


def test_the_example_is_what_the_simulator_and_the_loop_give():
    assert bundled("examples/tremor/patients.csv").read_text() == simulate(SEED).to_csv(lineterminator="\n")
    study = Study.open(EXAMPLE)
    assert (len(study.cases), len(study.state.derivations)) == (47, 17)
    picked = None
    for number, step in enumerate(study.steps):
        if isinstance(step, Argue | Skip) and step.case != picked:
            # The case was picked before the attributes that its argument needs were derived.
            earlier = range(number, max(number - 5, -1), -1)
            assert any(step.case == critical_cases(study.at(n), 1)[0].case for n in earlier)
            picked = step.case
    assert study.critical_cases()


def test_arguments_help_on_new_simulated_patients():
    cohorts = [tremor.argued(seed, tremor.COHORT_SIZES[0]) for seed in (1000, 1001, 1002)]
    before, _, after = np.mean(list(map(tremor.accuracies, cohorts)), axis=0)
    assert after > before + 0.03


def test_from_a_real_table_to_predictions(abml, shared, tmp_path):
    table, study, model = shared / "pads/pads.csv", tmp_path / "pads.yaml", tmp_path / "model.json"
    components = ["--component", "essential=ET,ET+PD", "--component", "parkinsonian=PD,ET+PD"]
    assert abml("init", table, "--target", "diagnosis", "--id", "id", *components, "--out", study).code == 0
    criticals = json.loads(abml("critical", study, "--json").out)
    assert criticals and all(set(c["explain"]) <= {"essential", "parkinsonian"} for c in criticals)
    assert "weight" in abml("learn", study, "--out", model).out
    answers = pd.read_csv(io.StringIO(abml("predict", model, table).out))
    assert answers.columns.tolist() == ["id", "prediction", "p_ET", "p_ET+PD", "p_PD", "rules", "why"]
    assert answers.filter(like="p_").sum(axis=1).tolist() == pytest.approx([1] * 300)
    assert (answers.prediction == pd.read_csv(table).diagnosis).mean() > 0.9


def test_replay_shows_what_each_step_changed(abml):
    result = json.loads(abml("replay", EXAMPLE, "--until", 4, "--json").out)
    rules = 0
    for step in result["steps"]:
        rules += len(step["gained"]) - len(step["lost"])
        assert rules == step["rules"]
        assert 0 < step["score"]["accuracy"] <= 1
    assert (len(result["steps"]), rules) == (5, len(result["model"]["rules"]))
    assert abml("replay", EXAMPLE, "--until", 999).code == 2


def test_the_demo_says_that_it_is_simulated_and_keeps_the_users_work(abml, tmp_path):
    (tmp_path / "fresh.yaml").write_text("# mine")
    result = abml("demo", tmp_path)
    assert result.code == 0
    assert "simulated" in result.out.split("Start:")[0]
    assert (tmp_path / "fresh.yaml").read_text() == "# mine"
    for page in ("report.html", "calculator.html"):
        assert "simulated" in (tmp_path / page).read_text(encoding="utf-8")


def test_learn_overwrites_neither_a_study_nor_its_table(abml, tmp_path):
    table = shutil.copy(bundled("examples/tremor/patients.csv"), tmp_path)
    (study := tmp_path / "study.yaml").write_text("data: patients.csv\nid: id\ntarget: diagnosis\n")
    for out in (study, table):
        result = abml("learn", study, "--out", out)
        assert (result.code, "overwrit" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], ["numpy", "rich"]),
        (["predict", "model.json", "patients.csv"], ["numba", "sklearn", "scipy"]),
    ],
)
def test_a_command_imports_only_what_it_needs(abml, tmp_path, arguments, spared):
    abml("learn", EXAMPLE, "--out", tmp_path / "model.json")
    shutil.copy(bundled("examples/tremor/patients.csv"), tmp_path)
    line = [sys.executable, "-X", "importtime", "-m", "abml", *arguments]
    imports = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert {row.rpartition("|")[2].strip() for row in imports.splitlines()}.isdisjoint(spared)


def test_every_command_is_in_the_manual():
    manual = bundled("docs/commands.md").read_text(encoding="utf-8")
    names = [command.name or command.callback.__name__ for command in app.registered_commands]
    names += [group.name for group in app.registered_groups]
    assert len(names) > 10
    assert [name for name in names if f"`abml {name}" not in manual] == []


def test_predict_names_the_cases_that_gaps_decide(abml, tmp_path):
    known = pd.DataFrame({"x": [n / 2 for n in range(60)] * 2, "sign": ["no"] * 60 + ["yes"] * 60})
    known["class"] = ["ill" if x >= 20 or sign == "yes" else "well" for x, sign in known.to_numpy()]
    known.to_csv(tmp_path / "known.csv", index=False)
    abml("learn", tmp_path / "known.csv", "--target", "class", "--out", tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("id,x,sign\nlow,1,no\nblank,,no\nhigh,29,no\n")
    result = abml("predict", tmp_path / "model.json", tmp_path / "new.csv")
    assert "could change the answer for 1 of 3 cases (blank)" in result.err
