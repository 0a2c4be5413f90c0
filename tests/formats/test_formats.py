"""Files saved by a release open, whole, in every later one. Each numbered folder holds one format's files."""

import io
from pathlib import Path

import pandas as pd
import pytest

from abml import Study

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
    assert sum(len(rule.arguments) for rule in study.model.rules) == 3
