"""Each export, run by the real program, against `predict`."""

import sqlite3
from dataclasses import replace

import duckdb
import ironcalc
import numpy as np
import openpyxl
import pandas as pd
import pytest

from abml.data.missing_codes import USUAL_GAPS, means_unknown
from abml.data.table import Table
from abml.errors import AbmlError
from abml.render.exports import export_model
from abml.rules.model_file import save_model
from abml.rules.predictions import predictions
from abml.rules.privacy import Privacy
from tests.cli.test_spiral_page import browser  # noqa: F401 - a fixture
from tests.render.drawn import drawn_cases, drawn_model, model_of, rule

pytestmark = pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")

FILL_IN = """cases => cases.map(cells => {
    for (const field of fields) {
        const cell = cells[field.dataset.finding];
        // A list takes the odd spellings too, so that all exports meet the same cases.
        if (field.options && cell) field.add(new Option(cell, cell));
        field.value = cell;
    }
    byId("findings").dispatchEvent(new Event("input"));
    const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
    const fired = all("#fired b", name => name.textContent).join(" ");
    return [byId("prediction").textContent, ...all("progress", bar => bar.value), fired, byId("why").textContent];
})"""


def expected(model, cases, min_confidence=0.0):
    return predictions(model, Table.of(cases), min_confidence=min_confidence).iloc[:, 1:]


def assert_same(found, wanted):
    found = pd.DataFrame(found, columns=wanted.columns)
    for name in wanted:
        if name.startswith("p_"):
            np.testing.assert_allclose(found[name].astype(float), wanted[name], atol=1e-8)
    for name in ("rules", "why", "prediction"):
        assert found[name].tolist() == wanted[name].tolist()


def as_texts(cases):
    return cases.map(lambda cell: None if pd.isna(cell) else str(cell)).astype(object)


def from_sqlite(model, cases, folder, table=None, **options):
    export_model(model, folder / "m.sql", table=table, **options)
    database = sqlite3.connect(":memory:")
    cases.to_sql(table or "cases", database, index=False)
    rows = database.execute((folder / "m.sql").read_text(encoding="utf-8")).fetchall()
    assert [row[0] for row in rows] == cases.iloc[:, 0].tolist()
    return [row[cases.shape[1] + 1 :] for row in rows]


def from_duckdb(model, cases, folder, **options):
    export_model(model, folder / "m.sql", **options)
    database = duckdb.connect(config={"threads": 1})
    database.register("cases", as_texts(cases) if (cases.dtypes == "object").all() else cases)
    rows = database.execute((folder / "m.sql").read_text(encoding="utf-8")).fetchall()
    return [row[cases.shape[1] + 1 :] for row in rows]


def from_workbook(model, cases, folder, **options):
    export_model(model, folder / "m.xlsx", rows=len(cases) + 1, **options)
    book = ironcalc.load_from_xlsx(str(folder / "m.xlsx"), "en", "UTC")
    heads = [
        book.get_cell_value(0, 1, column) for column in range(1, len(model.inputs) + len(model.classes) + 5)
    ]
    first, last = heads.index("prediction"), heads.index("why")
    for column, name in enumerate(heads[:first], 1):
        for row, cell in enumerate(cases[name], 2):
            if not pd.isna(cell):
                book.set_user_input(0, row, column, f"'{cell}" if isinstance(cell, str) else str(cell))
    book.evaluate()
    *rows, unused = (
        [book.get_cell_value(0, row, column + 1) for column in range(first, last + 1)]
        for row in range(2, len(cases) + 3)
    )
    assert not any(unused)
    return rows


# Any four seeds in a row have every condition, and 2 to 5 have both ways of combining.
SEEDS = {from_sqlite: range(16), from_duckdb: range(2, 6), from_workbook: range(2, 6)}
TABLES = list(SEEDS)


@pytest.fixture(scope="module")
def page(browser):  # noqa: F811
    return browser.new_page(viewport={"width": 320, "height": 640})


def opened(page, model, folder, **options):
    export_model(model, folder / "m.html", **options)
    page.goto((folder / "m.html").as_uri())
    return page


@pytest.mark.parametrize(("run", "seed"), [(run, seed) for run in TABLES for seed in SEEDS[run]])
def test_a_table_gets_the_answers_of_predict(run, seed, tmp_path):
    model, cases = drawn_model(seed), drawn_cases(seed, 30 if run is from_workbook else 150)
    least = 0.6 * (seed % 3 == 0)
    assert_same(run(model, cases, tmp_path, min_confidence=least), expected(model, cases, least))


@pytest.mark.parametrize("seed", range(2, 8))
def test_the_calculator_gives_the_answers_of_predict(page, seed, tmp_path):
    model, cases = drawn_model(seed), as_texts(drawn_cases(seed, 100))
    found = opened(page, model, tmp_path).evaluate(FILL_IN, cases.fillna("").to_dict("records"))
    # On the page, a tick box can be unknown too.
    assert_same(found, expected(model, cases.fillna({"flag": "#N/A", "box": "#N/A"})))


@pytest.mark.parametrize("run", TABLES)
@pytest.mark.parametrize(
    ("condition", "cells"),
    [
        ("age > 60", [400, 500, 70]),
        ("age > 60", [100] * 10 + [70]),
        ("age > 60", [0.3, 0.4, 0.5, 0.6, 0.7]),
        ("flag = 1", [1, 2, 2]),
    ],
)
def test_a_column_that_predict_refuses_leaves_every_case_undecided(run, condition, cells, tmp_path):
    model = model_of([rule([condition], "well")])
    cases = pd.DataFrame({"id": range(len(cells)), condition.split()[0]: cells})
    with pytest.raises(AbmlError, match="another scale"):
        expected(model, cases)
    assert all(row[0] == "undecided" and "another scale" in row[-1] for row in run(model, cases, tmp_path))


@pytest.mark.parametrize("run", TABLES)
@pytest.mark.parametrize(
    ("rules", "columns"),
    [
        ([], {}),
        ([rule([], "well")], {}),
        ([rule(["age > 60"], "well")], {"age": [100, 101, 102]}),  # all beyond the range, if not far
        ([rule(["falls = yes"], "well")], {"falls": [1, 2, 2]}),  # 1 may not be yes
        ([rule(["falls = yes"], "well")], {"falls": [True, False, True]}),
        ([rule(["dose >= 0.3"], "well")], {"dose": [0.3, np.nan, 0.29]}),
        ([rule(["age > 60"], "well", 900.0), rule(["age > 80"], "ill", 900.0)], {"age": [30, 70, 90]}),
    ],
)
def test_typed_columns_ties_and_models_without_findings(run, rules, columns, tmp_path):
    model, cases = model_of(rules), pd.DataFrame({"id": [7, 8, 9], **columns})
    assert_same(run(model, cases, tmp_path), expected(model, cases))


def test_the_sql_reads_the_named_table_and_fails_without_a_column(tmp_path):
    model, cases = model_of([rule(["age > 60"], "well")]), pd.DataFrame({"n": [1, 2], "age": [30, 70]})
    assert_same(from_sqlite(model, cases, tmp_path, 'my "visits"; --'), expected(model, cases))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        from_sqlite(model, cases[["n"]], tmp_path)


def test_the_usual_gaps_are_gaps_to_predict():
    assert all(means_unknown(word) and means_unknown(word.upper()) for word in USUAL_GAPS)


def test_the_calculator_by_keyboard_at_a_phone_s_width(page, tmp_path):
    stated = {
        "argue": "",
        "because": ["age > 60"],
        "despite": [],
        "exactly": False,
        "note": "",
        "by": "<img src=x>",
    }
    rules = [rule(["age > 60"], "well", arguments=[stated]), rule(["falls = yes"], "well", 0.5)]
    model = model_of([*rules, rule(['site = "<b>x</b>"'], "ill", 3.0)], remarks=["</script>" * 20])
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    opened(page, model, tmp_path)
    assert page.locator("[id^=label-]").all_inner_texts() == ["Age <i>now</i> (years)", "falls", "site"]
    assert page.inner_text("#prediction") == "undecided"
    page.keyboard.press("Tab")
    page.keyboard.type("60,5\n")
    assert page.inner_text("#brief") == "well, 73%" and "Stated by <img src=x>" in page.inner_text("#fired")
    page.wait_for_selector("#next:not([aria-busy])")
    assert page.inner_text("#next-finding") == "site" and page.inner_text("#next-effect").endswith("to ill.")
    page.fill("#finding-0", "605")
    assert page.is_visible("#doubt-0") and page.inner_text("#why").lower().startswith("age is 605")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !localStorage.length")
    page.click("#clear")
    assert page.input_value("#finding-0") == "" and "not a medical device" in page.inner_text("header")
    assert set(requests) == {page.url} and not complaints


def test_the_calculator_adds_up_a_card_s_points(page, tmp_path):
    rules = [
        rule(["age > 60"], "well", 1.5, points=3),
        rule(["falls = yes"], "ill", 1.0, points=2, if_unknown=0.5),
    ]
    model, cases = model_of(rules), pd.DataFrame({"id": [1, 2], "age": ["70", "70"], "falls": ["yes", None]})
    assert_same(from_sqlite(model, cases, tmp_path), expected(model, cases))
    opened(page, model, tmp_path).fill("#finding-0", "70")
    assert page.inner_text(".total") == "Total points for well: 2"
    page.select_option("#finding-1", "yes")
    assert page.inner_text("#total-0") == "1" and page.locator("#fired .points").all_inner_texts() == [
        "+3",
        "−2",
    ]


def test_a_user_s_text_is_no_formula_in_the_workbook(tmp_path):
    export_model(
        model_of([rule(["site = north"], "well")], id="=2+2", remarks=["=3+3"]), tmp_path / "m.xlsx", rows=1
    )
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "m.xlsx") for row in sheet for cell in row]
    kinds = {cell.value: cell.data_type for cell in cells}
    assert [kinds[text] for text in ("=2+2", "=3+3", '=1+1&"')] == ["s"] * 3


def words_in(path):
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    return str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])


@pytest.mark.parametrize("name", ["m.html", "m.sql", "m.xlsx"])
def test_only_with_patients_does_an_export_name_one(abml, name, tmp_path):
    argued = {"argue": "P382", "because": ["site = north"], "despite": [], "exactly": False}
    argued |= {"note": "the baker", "by": "the carer of P977"}
    model = model_of([rule(["site = north"], "well", arguments=[argued])])
    model = replace(model, privacy=Privacy([["P382", "P977", "P555"]], {"site": {"East": 1}}))
    save_model(model, tmp_path / "m.json", patients=True)
    assert "P555" not in words_in(tmp_path / "m.json")
    for options in ([], ["--patients"]):
        rows = ["--rows", 1] * name.endswith("xlsx")
        assert abml("export", tmp_path / "m.json", "--out", tmp_path / name, *rows, *options).code == 0
        words = words_in(tmp_path / name).lower()
        assert [
            secret in words for secret in ("p382", "p977", "baker", '"east"' if "html" in name else "east")
        ] == [bool(options)] * 4


@pytest.mark.parametrize("name", ["m.html", "m.sql", "m.xlsx"])
def test_an_export_that_was_changed_is_not_replaced(name, tmp_path):
    model, path = model_of([]), tmp_path / name
    export_model(model, path)
    if name.endswith("xlsx"):
        book = openpyxl.load_workbook(path)
        book.active["A2"] = "P382"
        book.save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"class", b"outcome", 1))
    before = path.read_bytes()
    with pytest.raises(AbmlError, match="has been changed"):
        export_model(model, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["m.pdf"], "end its name with .html or .xlsx or .sql"),
        (["m.html", "--table", "t"], "--table is for a .sql file"),
        (["m.sql", "--table", "a."], "not the name of a table"),
        (["m.xlsx", "--rows", 0], "cannot have 0 rows"),
        (["m.xlsx", "--rows", 10**7], "or fewer"),
        (["m.sql", "--min-confidence", 80], "a share from 0 to 1"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(abml, options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(model_of([rule(["age > 60"], "well")]), "m.json")
    result = abml("export", "m.json", "--out", *options)
    assert (
        result.code == 2 and cause in result.err and [path.name for path in tmp_path.iterdir()] == ["m.json"]
    )
