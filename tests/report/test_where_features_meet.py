"""Reports of studies that have cards, laws, updates and rare values at once."""

import numpy as np
import pandas as pd
import pytest

from abml import Study
from abml.render.markdown import as_markdown
from abml.views.blocks import Document, Paragraph, strong


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.integers(30, 90, 80), "job": random.choice(["clerk", "nurse"], 80)})
    table["dx"] = np.where(table.age + random.normal(0, 8, 80) > 60, "ill", "well")
    table.loc[:1, "job"] = ["zookeeper", "astronaut"]
    return table.rename(index="Q{}".format).rename_axis("id")


@pytest.fixture
def study(table, tmp_path):
    def start(*steps, settings="{}"):
        table.to_csv(tmp_path / "patients.csv")
        path = tmp_path / "study.yaml"
        path.write_text(
            f"format: 1\ndata: patients.csv\nid: id\ntarget: dx\nsettings: {settings}\nhistory:\n"
        )
        opened = Study.open(path)
        for step in steps:
            opened.record(step)
        return path

    return start


def report_of(abml, path):
    result = abml("report", path, "--out", path.with_name("report.md"))
    assert result.code == 0, result.err
    return path.with_name("report.md").read_text(encoding="utf-8")


def test_a_removed_patients_value_stays_out_of_the_steps(abml, study, table, tmp_path):
    vetoes = [{"veto": f"job = {job}", "for": "ill"} for job in ("zookeeper", "astronaut")]
    path = study(*vetoes, {"retract": 2}, {"trend": "age", "for": "ill"})
    table[2:].to_csv(tmp_path / "patients.csv")
    assert abml("update", path, "--yes").code == 0
    report = report_of(abml, path)
    assert "zookeeper" not in report and "astronaut" not in report
    assert "(set aside) veto" in report and "(undone) veto" in report and "trend age for ill" in report


def test_the_first_page_has_the_points_of_the_card(abml, study):
    path = study({"rule": "age > 60", "for": "ill"}, settings="{points: 2}")
    first_page, rest = report_of(abml, path).split("## 1. Points card")
    rows = [
        next(line for line in part.splitlines() if "age is above 60" in line) for part in (first_page, rest)
    ]
    here, on_card = (row.split("|")[2].strip("* ") for row in rows)
    assert here == on_card and here.startswith("−") and "the total for well" in first_page


def test_markdown_keeps_the_spaces_around_bold_words():
    text, _ = as_markdown(Document("Card", [Paragraph(["old", strong(" and "), "slow"])], []), "figures")
    assert "old **and** slow" in text


def test_validation_hides_a_rare_value_without_saying_that_it_goes_unscored(abml, study, tmp_path):
    path, model = study({"rule": "job in (zookeeper, nurse)", "for": "ill"}), tmp_path / "model.json"
    abml("learn", path, "--out", model, "--patients")
    result = abml("validate", model, tmp_path / "patients.csv")
    assert result.code == 0 and "zookeeper" not in result.out and "undecided where" not in result.err
