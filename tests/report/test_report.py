import base64
import hashlib
import html
import json
import math
import re
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from abml.render.html import as_html
from abml.render.markdown import as_markdown
from abml.report import write_report
from abml.report.sections import compose
from abml.views import blocks
from tests.evaluate.made_up import argument, patients, study_of

MARKUP = '</style><script>alert(1)</script> <img src="x.png"> ![a](y.png) *b* | `c` $\\frac$ {{ 7*7 }}'
ODD_CLASS = "_<b>$x$|"
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def words(page):
    """What a reader sees, with a bar after each cell."""
    body = re.sub(r"</t[dh]>", "|", page.partition("<body>")[2] or page)
    return html.unescape(re.sub(r"<[^>]*>", "", body))


def from_markdown(text):
    return MarkdownIt().enable("table").render(text)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("report"), patients(classes=("A", ODD_CLASS, "C"))
    frame["remark"] = [f"seen by Dr Name{number}" for number in range(len(frame))]
    argued = argument(frame, note=f"Like {frame.index[1]}. {MARKUP}", by=MARKUP)
    study = study_of(
        folder,
        frame,
        40,
        title=f"Simulated {MARKUP}",
        description=f"All is simulated. {MARKUP}",
        notes="public",
        components={"X": ["A", "C"], "Y": [ODD_CLASS, "C"]},
        attributes={"size": {"description": "Size of the <i>lesion</i>", "unit": "mm"}},
        history=[
            {"derive": "twice", "as": "marker * 2", "description": MARKUP},
            argued,
            {"skip": frame.index[5]},
        ],
    )
    findings = write_report(study, folder / "report.html")
    page = (folder / "report.html").read_text(encoding="utf-8")
    markdown = from_markdown(as_markdown(compose(findings), "figures")[0])
    return SimpleNamespace(folder=folder, frame=frame, study=study, page=page, both=(page, markdown))


def test_the_first_screen_has_the_question_the_result_and_the_rules(made):
    first, sealed = words(made.page.partition("</header>")[0]), made.frame[-40:]
    accuracy = (made.study.model.predict(sealed) == sealed["diagnosis"]).mean()
    assert "All is simulated" in first and "Learned from 80 cases" in first and "40 sealed cases" in first
    assert f"Accuracy{accuracy:.0%} 95% CI" in first
    assert re.search(r"If Size of the <i>lesion</i> is above \d mm", first)
    assert first.count("that points to") + first.count("that speaks against") == len(made.study.model.rules)


def test_both_formats_say_the_same(made):
    in_html, in_markdown = (set(re.findall(r"[\w.%]+", words(page.replace("<", " <")))) for page in made.both)
    assert in_html == in_markdown


def test_the_worked_example_follows_from_the_printed_numbers(made):
    text = words(made.page.partition('id="working-out-a-patient-by-hand">')[2].partition("</section>")[0])
    listings = re.search(r"Rules that fire: (.*) Open: (.*)", text).groups()
    fired, still_open = (re.findall(r"R\d+", listing) for listing in listings)
    belief = {}
    for name in "XY":
        start, weights = re.search(rf"^{name}\|(\S+?)\|(.*)\|", text.replace("−", "-"), re.MULTILINE).groups()
        rules = re.findall(
            r"(R\d+)\s([+-][\d.]+)(?: \(([+-][\d.]+)\sif unknown\))?(?: \(decisive, quality ([\d.]+))?",
            weights,
        )
        score = float(start) + sum(float(weight) for rule, weight, _, _ in rules if rule in fired)
        score += sum(float(weight or 0) for rule, _, weight, _ in rules if rule in still_open)
        floors = (float(floor or 0) for rule, _, _, floor in rules if rule in fired)
        belief[name] = max([1 / (1 + math.exp(-score)), *floors])
    shares = {"A": 1 - belief["Y"], ODD_CLASS: 1 - belief["X"], "C": max(belief["X"] + belief["Y"] - 1, 0)}
    assert fired
    for name, share in shares.items():
        printed = re.findall(rf"^P\({re.escape(name)}\) = .* = ([\d.]+)$", text, re.MULTILINE)[-1]
        assert float(printed) == pytest.approx(share / sum(shares.values()), abs=0.00051)


def test_no_patient_is_named_or_shown_by_default(made):
    for page in made.both:
        text = words(page)
        assert not re.search(r"pt\d+x|Dr Name", text)
        assert not [value for value in made.frame["marker"] if str(value) in text]
        assert "Like [a case]." in text and str(made.folder) not in text


def test_patients_are_listed_when_asked_for(made, abml, tmp_path):
    done = abml("report", made.study.path, "--out", tmp_path / "with patients.md", "--patients", "--json")
    text, sealed = (tmp_path / "with patients.md").read_text(encoding="utf-8"), made.frame[-40:]
    wrong = sealed.index[made.study.model.predict(sealed) != sealed["diagnosis"]]
    assert set(re.findall(r"^\| (pt\d+x) \|", text, re.MULTILINE)) == set(wrong) != set()
    assert "Confidential" in text and json.loads(done.out)["patients"]
    figures = re.findall(r"\]\(with%20patients-figures/(.*)\)", text)
    assert sorted(figures) == sorted(path.name for path in (tmp_path / "with patients-figures").iterdir())


def test_users_text_stays_text(made):
    for page in made.both:
        assert not re.search(r'<script|<i>|<b>\$|src="[xy]\.png"', page) and page.count("</style>") <= 1
        assert words(page).count(MARKUP) >= 5


def test_six_figures_are_valid_and_carry_the_title(made):
    figures = [base64.b64decode(code) for code in re.findall(r'svg\+xml;base64,([^"]*)', made.page)]
    assert len(figures) == 6
    assert all("Simulated </style>" in "".join(ElementTree.fromstring(svg).itertext()) for svg in figures)


def test_the_data_is_identified(made):
    assert hashlib.sha256((made.folder / "table.csv").read_bytes()).hexdigest() in made.page


def test_a_browser_shows_it_with_no_outside_request(made):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    address, requests, complaints = (made.folder / "report.html").as_uri(), [], []
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))  # what the page's policy blocks
        page.goto(address)
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 6
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.scripts.length")
        assert page.pdf().startswith(b"%PDF")
    assert [url for url in requests if not url.startswith("data:")] == [address] and not complaints


@pytest.mark.parametrize(
    "text", ["1. a", "- a", "# a", "===", "a\n\n    b", "a\\", "&amp;", "`` a ` ", "<!--", "~~a~~"]
)
def test_markdown_syntax_is_inert(text):
    table = blocks.Tabular(["a", "b"], [[text, blocks.Span(text, "code")]])
    document = blocks.Document("T", [blocks.Paragraph(text), table, blocks.Lines(["```", text])], [])
    page = from_markdown(as_markdown(document, "f")[0])
    assert set(re.findall(r"<(\w+)", page)) == {
        "h1",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "code",
        "pre",
    }
    assert "".join(words(page).split()) == "".join(words(as_html(document)).split())


def test_a_study_without_sealed_cases_is_marked(tmp_path, abml):
    frame = patients(40, classes=("A", "B"))
    study = study_of(tmp_path, frame, history=[argument(frame)], description="All is simulated.")
    text = abml("evaluate", study.path, "--no-baselines").out
    assert "All is simulated." in text and "No cases are sealed. These figures may be optimistic" in text
    assert "may be optimistic: the expert saw" in " ".join(text.split("\n\n")[-1].split())


def test_a_tiny_study_with_no_rules_has_a_report(tmp_path):
    frame = patients(5).assign(diagnosis=list("AABAA"))
    write_report(study_of(tmp_path, frame, 2), tmp_path / "report.html")
    text = words((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "No rule was found" in text and "no curves to draw" in text


def test_only_a_report_is_written(made, abml):
    before = made.study.path.read_bytes()
    for out, why in ((made.study.path, "would overwrite"), (made.folder / "report.pdf", ".html or .md")):
        done = abml("report", made.study.path, "--out", out)
        assert done.code == 2 and why in done.err
    assert made.study.path.read_bytes() == before


def test_the_demo_ends_with_the_report(abml, tmp_path):
    done = abml("demo", tmp_path)
    assert str(tmp_path / "report.html") in done.out
    assert "simulated" in words((tmp_path / "report.html").read_text(encoding="utf-8"))[:200]
