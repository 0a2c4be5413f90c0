"""What a reader takes from the first screen, the closing line and the manual."""

import html
import re
from pathlib import Path

import pytest

from abml import Study
from abml.report import write_report
from abml.report.findings import Findings
from abml.study.evaluation import evaluate
from abml.study.evidence import Relearned
from abml.views.evaluation import headline
from tests.evaluate.made_up import patients, study_of

DOCS = Path(__file__).parents[2] / "docs"


def words(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.replace("<br>", " ")))


def visits():
    frame = patients(classes=("0", "1"))
    return frame.set_axis([f"S{row % 30:02}_{row // 30}" for row in range(120)]).rename_axis("id")


@pytest.fixture(scope="module")
def numbered(tmp_path_factory):
    """Numbered classes, and four rows a person."""
    folder = tmp_path_factory.mktemp("numbered")
    findings = write_report(study_of(folder, visits(), 40), folder / "report.html")
    page = (folder / "report.html").read_text(encoding="utf-8")
    return findings, words(page.partition("<header>")[2].partition("</header>")[0]), page


def test_each_rule_stands_against_its_base_rate(numbered):
    findings, first, page = numbered
    cases = findings.study.state.task.cases
    labels, model = visits()["diagnosis"][cases.ids], findings.model
    detail = words(page.partition('id="the-rules-one-by-one">')[2].partition("</section>")[0])
    assert model.rules
    for number, rule in enumerate(model.rules, 1):
        has = labels == rule.conclusion
        share = has[rule.covers(cases)].mean()
        against = f"against {has.mean():.0%} of all"
        assert re.search(rf"R{number} If .*\({share:.0%}\)", first)
        assert f"“diagnosis {rule.conclusion}”. Right by chance: {has.mean():.0%} learning" in first
        assert re.search(rf"R{number} If .*wrong {share:.0%} \(\S+\) {against}", detail)
    assert "only tell these classes apart" in first and page.count("only tell these classes apart") == 1


def test_numbered_classes_do_not_run_into_counts(numbered):
    first, labels = numbered[1], visits()["diagnosis"]
    learning, sealed = labels[:80].value_counts(), labels[80:].value_counts()
    assert f"({learning['0']} with “diagnosis 0”, {learning['1']} with “diagnosis 1”)" in first
    assert f"of {sealed['0']} with “diagnosis 0” and" in first and "points to “diagnosis" in first
    assert not re.search(r"(points to|Rules for|answering|fits, the answer is) [01]\b", words(numbered[2]))


def test_several_rows_a_person_mark_the_report_and_name_no_one(numbered):
    findings, first, page = numbered
    for text in (first, headline(findings.evaluation)):
        assert "may be optimistic: “id” names people who have both sealed and learning cases" in text
    assert "Accuracy (optimistic)" in first and not re.search(r"S\d\d", words(page))


def test_ids_that_number_each_persons_rows_keep_those_rows_together(tmp_path):
    numbered_column = patients().assign(visit=visits().index), {"visit": {"kind": "ignore"}}
    for frame, attributes in ((visits(), {}), numbered_column):
        found = evaluate(study_of(tmp_path, frame, attributes=attributes), baselines=False)
        assert len(set(found.study.cohort.groups)) == 30 and not found.headline.optimism


def test_the_closing_line_has_balanced_accuracy_and_the_commonest_class(tmp_path, abml):
    frame = patients()
    study, sealed = study_of(tmp_path, frame, 40), frame[80:]
    balanced = (study.model.predict(sealed) == sealed["diagnosis"]).groupby(sealed["diagnosis"]).mean().mean()
    commonest = frame["diagnosis"][:80].mode()[0]
    closing = " ".join(abml("evaluate", study.path, "--no-baselines").out.split("\n\n")[-1].split())
    assert f"balanced accuracy {balanced:.0%}. Always answering {commonest}," in closing
    assert closing.endswith(f"an accuracy of {(sealed['diagnosis'] == commonest).mean():.0%}.")


@pytest.mark.parametrize(
    ("stem", "ending"),
    [("study", ""), ("My_Study", ""), ("diagnosis", ""), ("tremor-study", ": tremor-study")],
)
def test_the_default_title_has_the_file_name_only_if_it_tells_something(tmp_path, stem, ending):
    study = Study.open(study_of(tmp_path, patients(20), 5).path.rename(tmp_path / f"{stem}.yaml"))
    assert (
        Findings(evaluate(study, baselines=False), False, lambda: Relearned([], [])).title
        == f"Rules for diagnosis{ending}"
    )


def test_the_manuals_snippets_run_after_the_demo(tmp_path, monkeypatch, abml, capsys):
    monkeypatch.chdir(tmp_path)
    abml("demo")
    pages = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("report.md", "evaluation.md"))
    for snippet in re.findall(r"```python\n(.*?)```", pages, re.DOTALL):
        if "distributed" in snippet:
            pytest.importorskip("distributed")
        exec(snippet, {})
    assert (tmp_path / "report.html").is_file() and "E61" in capsys.readouterr().out
