"""Files saved by a release open, whole, in every later one. Each numbered folder holds one format's files."""

import io
from pathlib import Path

import pandas as pd
import pytest

from abml import AbmlWarning, Study, load_model

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("*/study.yaml"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_saved_files_still_open(abml, folder):
    result = abml("predict", folder / "model.json", folder / "patients.csv")
    then = pd.read_csv(folder / "answers.csv")
    now = pd.read_csv(io.StringIO(result.out))
    now["prediction"] = now.prediction.where(now.why.isna(), then.prediction)
    assert now[then.columns].equals(then) and now.why.count() <= 2
    study = Study.open(folder / "study.yaml")
    assert len(study.steps) == (folder / "study.yaml").read_text().count("\n  - ")
    for model in (study.model, load_model(folder / "model.json")):
        assert len(model.statements) + len(model.exceptions) == 3
        assert all(statement.rules for statement in model.statements)


def test_a_study_that_spells_its_table_in_the_wrong_code_page_still_opens(tmp_path):
    rows = ["douleur,dx", *["sévère,malade", "légère,sain", "très légère,sain"] * 10]
    (tmp_path / "t.csv").write_bytes("\n".join(rows).encode("cp1252"))
    values = "attributes: {douleur: {values: [légčre, sévčre, trčs légčre]}}"
    history = "history: [{argue: 1, because: douleur = sévčre}]"
    (tmp_path / "s.yaml").write_text(f"data: t.csv\ntarget: dx\n{values}\n{history}\n", encoding="utf-8")
    with pytest.warns(AbmlWarning, match="misspells|Windows-1252"):
        assert len(Study.open(tmp_path / "s.yaml").state.task.arguments) == 1
