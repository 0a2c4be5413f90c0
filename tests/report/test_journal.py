"""What a clinical meeting and a journal need of the report."""

import json
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from abml import AbmlError
from abml.evaluate.intervals import ratio_of, wilson
from abml.report import write_report
from abml.study.evaluation import evaluate
from tests.evaluate.made_up import patients, study_of
from tests.report.test_report import BROWSER_FLAGS, words

pytestmark = pytest.mark.filterwarnings("ignore::abml.AbmlWarning")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """With long words, so that not every rule fits, and a colour that misleads."""
    folder, frame = tmp_path_factory.mktemp("journal"), patients(200)
    frame["site"] = ["Lone Pine"] + ["north"] * 160 + ["south"] * 38 + ["Far Isle"]
    frame.loc[(frame.diagnosis == "C") & (np.arange(200) < 120), "colour"] = "red"
    frame.loc[(frame.diagnosis == "C") & (np.arange(200) >= 120), "colour"] = "blue"
    frame.iloc[1:4, frame.columns.get_loc("diagnosis")] = None
    frame.iloc[4, frame.columns.get_loc("diagnosis")] = "D"
    long = {"description": "Size of the lesion, as measured on the first scan after admission " * 16}
    history = [{"rule": [f"size > {size}", "sign = yes"], "for": "A"} for size in range(9)]
    history.append({"rule": ["colour = red"], "for": "C"})
    study = study_of(
        folder, frame, 80, attributes={"site": {"kind": "ignore"}, "size": long}, history=history
    )
    write_report(study, folder / "report.html", by=["site"])
    page = (folder / "report.html").read_text(encoding="utf-8")
    first = words(page.partition("</header>")[0])
    return SimpleNamespace(folder=folder, frame=frame, study=study, page=page, first=first, text=words(page))


def test_the_first_page_gives_the_record_on_the_sealed_cases(made):
    sealed, model = made.frame[-80:], made.study.model
    rows = re.findall(r"^R(\d+) .*\|(✗ )?(\d+)/(\d+) \(\S+\)\|$", made.first, re.M)
    assert len(rows) > 3 and any(mark for _, mark, _, _ in rows)
    for number, mark, right, covered in rows:
        rule = model.rules[int(number) - 1]
        bears_out = (sealed.diagnosis == rule.conclusion) != rule.against
        own = bears_out[rule.covers(model.prepare(sealed))]
        assert (int(right), int(covered), bool(mark)) == (own.sum(), len(own), own.mean() <= bears_out.mean())
    shown = len(re.findall(r"^R\d+ ", made.first, re.M))
    assert f"Not on this page: {len(model.rules) - shown} lighter" in made.first


def test_the_first_page_fills_one_sheet_of_a4(made):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS).new_page()
        page.goto((made.folder / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('section').forEach(section => section.remove())")
        pdf = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1 and re.search(
        rb"/MediaBox \[0 0 59[45]\S* 84[12]", pdf
    )


def test_the_flow_and_the_cohort_by_class_count_the_table(made):
    for box in (
        "200 rows in the table3 left out",
        "197 cases",
        "117 to learn from",
        "80 sealed",
        "80 scored",
    ):
        assert box in made.text
    sizes, own = made.frame.diagnosis.value_counts(), made.frame[made.frame.diagnosis == "A"]
    header = re.search(r"^Attribute\|A \((\d+)\)\|.*", made.text, re.M)
    assert int(header[1]) == sizes["A"] and re.search(r"\|[BC] or D \(", header[0])  # D is one patient
    assert f"\nsign|no {(own.sign == 'no').mean():.0%}, yes {(own.sign == 'yes').mean():.0%}|" in made.text
    assert f"has {made.frame[-80:].diagnosis.value_counts().min()} cases, and the interval" in made.text


def test_the_checklist_points_to_sections_that_exist(made):
    titles = {"First page", "–", *re.findall(r"<h2>\d+\. (.*)</h2>", made.page)}
    rows = re.findall(
        r"^(\d+)[a-g]?\|.*\|(.*)\|(.*)\|$", made.text.rpartition("TRIPOD+AI checklist")[2], re.M
    )
    assert {int(number) for number, _, _ in rows} == set(range(1, 28))
    assert all(set(where.split("; ")) <= titles and (where, left) != ("–", "–") for _, where, left in rows)


def test_subgroups_are_scored_apart_and_name_no_rare_value(made, abml):
    options = ["--by", "site", "--by", "size > 4", "--no-baselines", "--json"]
    found = json.loads(abml("evaluate", made.study.path, *options).out)["subgroups"]
    sealed = made.frame[-80:]
    right = made.study.model.predict(sealed) == sealed.diagnosis
    parts = {"north": sealed.site == "north", "south": sealed.site == "south"}
    parts |= {"yes": sealed["size"] > 4, "no": sealed["size"] <= 4}
    by_name = {part["name"]: part for part in found}
    for name, rows in parts.items():
        assert by_name[name]["figures"]["accuracy"]["value"] == pytest.approx(right[rows].mean())
    assert (by_name["other values"]["cases"], by_name["other values"]["figures"]) == (1, None)
    assert "\nsouth|38|" in made.text and not re.search("Far Isle|Lone Pine", made.text + str(found))
    for typed, cause in (("sight", "did you mean"), ("id", "too few")):
        with pytest.raises(AbmlError, match=cause):
            evaluate(made.study, by=[typed])


@pytest.mark.parametrize(("sizes", "shares"), [((12, 50), (0.8, 0.05)), ((30, 30), (0.1, 0.9))])
def test_the_interval_of_a_likelihood_ratio_covers_it(sizes, shares):
    covered = 0.0
    for one, other in np.ndindex(sizes[0] + 1, sizes[1] + 1):
        ratio = ratio_of(wilson(one / sizes[0], sizes[0]), wilson(other / sizes[1], sizes[1]))
        if ratio and ratio.low <= shares[0] / shares[1] <= ratio.high:
            covered += binom.pmf([one, other], sizes, shares).prod()
    assert 0.93 < covered < 0.985
