"""Each export, run by the real program, against `predict`."""

import shutil
import sqlite3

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
from tests.render.drawn import CELLS, drawn_cases, drawn_model, model_of, rule
from tests.report.test_report import BROWSER_FLAGS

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
    heads = [book.get_cell_value(0, 1, column) for column in range(1, len(model.inputs) + len(model.classes) + 5)]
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


TABLES = [from_sqlite, from_duckdb, from_workbook]


@pytest.fixture(scope="module")
def page():
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        yield browser.new_page(viewport={"width": 320, "height": 640})


def opened(page, model, folder, **options):
    export_model(model, folder / "m.html", **options)
    page.goto((folder / "m.html").as_uri())
    return page


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("run", TABLES)
def test_a_table_gets_the_answers_of_predict(run, seed, tmp_path):
    model, cases = drawn_model(seed), drawn_cases(seed, 30 if run is from_workbook else 150)
    least = 0.6 * (seed % 3 == 0)
    assert_same(run(model, cases, tmp_path, min_confidence=least), expected(model, cases, least))


@pytest.mark.parametrize("seed", range(8))
def test_the_calculator_gives_the_answers_of_predict(page, seed, tmp_path):
    model, cases = drawn_model(seed), as_texts(drawn_cases(seed, 100))
    found = opened(page, model, tmp_path).evaluate(FILL_IN, cases.fillna("").to_dict("records"))
    # On the page, a tick box can be unknown too.
    assert_same(found, expected(model, cases.fillna({"flag": "#N/A", "box": "#N/A"})))
