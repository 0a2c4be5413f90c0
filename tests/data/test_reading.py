import csv
import datetime
import io
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter

from abml.data.attributes import Attribute
from abml.data.columns import infer_cases
from abml.data.reading import read_table
from abml.data.text import read_text
from abml.errors import AbmlError, AbmlWarning

CLEAN = "id,town,weight,dx\n007,Zürich,70.5,ET\n008,Köln,,PT\n009,Graz,-1250.25,ET\n"
CASES = {
    "id": ["007", "008", "009"],
    "town": ["Zürich", "Köln", "Graz"],
    "weight": ["70.5", None, "-1250.25"],
    "dx": ["ET", "PT", "ET"],
}
HEADER, _, BODY = CLEAN.partition("\n")
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name)

    return read


def cells(table):
    return {name: [None if pd.isna(c) else c for c in column] for name, column in table.frame.items()}


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("ü", "u\u0308"),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(".", ","),
        SEMICOLONS.replace(".", ",").replace("1250", "1.250"),
        SEMICOLONS.replace(".", ",").replace("-1250", "−1\u00a0250"),
        SEMICOLONS.replace("70.5", "70,5"),
        CLEAN.replace("-1250.25", '"-1,250.25"'),
        CLEAN.replace("Graz", ' "Graz"'),
        CLEAN.replace("\n", ",\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        f"{HEADER}\n" + BODY.replace("\n", ",\n"),
        "\n" + CLEAN.replace("\n008", "\n\n  \n,,,\n008") + ",,,\n\n",
    ],
)
def test_ordinary_files_read_as_the_clean_one_without_a_word(read, content):
    table = read(content)
    assert cells(table) == CASES
    assert table.frame.index.equals(pd.RangeIndex(3))


@pytest.mark.parametrize(
    ("content", "notice", "lines"),
    [
        (CLEAN.encode("cp1252"), "Windows-125", [2, 3, 4]),
        ("Clinic export\n\n" + CLEAN, "from row 3", [4, 5, 6]),
        ("Clinic export,,,\nDate:,today,,\n" + CLEAN, "from row 3", [4, 5, 6]),
        ("Person,,Findings,Result\n" + CLEAN, "from row 2", [3, 4, 5]),
        (f"{HEADER}\n,,kg,\n{BODY}", "row 2: .* units", [3, 4, 5]),
        (CLEAN + "Total,,-1179.75,\n", "row 5: `Total`", [2, 3, 4]),
        (CLEAN + "\nSource: the clinic\n", "row 6: a note", [2, 3, 4]),
        (CLEAN.replace("\n009", f"\n{HEADER}\n009"), "row 4: the column names again", [2, 3, 5]),
        (CLEAN.replace("PT", "PT,"), "row 3: more cells", [2, 3, 4]),
    ],
)
def test_what_is_left_out_is_told(read, content, notice, lines):
    with pytest.warns(AbmlWarning, match=notice):
        table = read(content)
    assert cells(table) == CASES
    assert table.lines.tolist() == lines


@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no cases"),
        (CLEAN.replace("70.5", "70,5"), "row 2: the header has 4 cells and this row has 5"),
        (CLEAN.replace("Köln,,", "Köln,"), "row 3: the header has 4 cells and this row has 3"),
        (CLEAN.replace("\n009", "\n12\n009"), "row 4: .* has 1"),
        (CLEAN.replace("PT", '"PT'), "row 3: a quote mark"),
        (CLEAN.replace("25,ET", '25,"ET'), "row 4: a quote mark"),
        (CLEAN.replace("town", "dx "), "columns 2 and 4 are both called `dx`"),
        ("a;b\n1,234;x\n5,678;y\n", "row 2, column `a`: `1,234` may be 1.234 or 1234"),
        ("a;b\n950;x\n1.250;y\n", "row 3, column `a`: `1.250` may be 1.25 or 1250"),
        (CLEAN.encode("utf-16-le"), "known"),
        (b"\x1f\x8b\x08", "compressed"),
        (b"PK\x03\x04 cut short", "workbook"),
        (b"$FL2 cut short", "SPSS"),
        (b"PAR1 cut short PAR1", "Parquet"),
    ],
)
def test_an_unclear_file_is_refused_with_its_place_and_cause(read, content, message):
    with pytest.raises(AbmlError, match=message) as error:
        read(content)
    assert "t.csv" in error.value.place


@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,234;0,5\n2,500;1", ["1.234", "2.500"]),
        ("1,234;0.5\n250;1", ["1234", "250"]),
        ("1.234;0,5\n250;1", ["1234", "250"]),
        ("1.020;x\n1.005;y", ["1.020", "1.005"]),
        ("1.234;x\n0.98;x\n1,5;y", ["1.234", "0.98", "1.5"]),
        ("1,2;x\n1,2,4;y", ["1,2", "1,2,4"]),
        ("1,5;x\nND;y\nND;y", ["1.5", "ND", "ND"]),
    ],
)
def test_the_decimal_mark_comes_from_the_column_or_else_the_table(read, rows, expected):
    assert cells(read(f"a;b\n{rows}\n"))["a"] == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content", [",dx\nanna,ET\nbo,PT\n", "a,,c\nx,y,z\nu,v,w\n", "n,dx\nND,ET\n1,PT\n2,PT\n"]
)
def test_a_first_case_is_not_taken_for_a_header_or_units(read, content):
    assert read(content).lines.tolist() == list(range(2, content.count("\n") + 1))


@pytest.mark.parametrize("cell", [" 1.5", "1.5\u00a0", "1,5"])
def test_one_untidy_cell_far_down_a_long_column_is_found(read, cell):
    assert cells(read("a;b\n" + "2.25;x\n" * 5000 + f"{cell};y\n"))["a"][-2:] == ["2.25", "1.5"]


def test_rows_keep_their_lines_after_a_cell_of_several_lines(read):
    assert read('a,b\n"one\ntwo",1\nthree,2\n').lines.tolist() == [2, 4]


def test_rows_swallowed_by_two_stray_quotes_are_told(read):
    with pytest.warns(AbmlWarning, match="lines 2 to 3"):
        read('a,b,c\n1,2,"x\n3,4,y"\n5,6,z\n')


@given(
    st.lists(st.lists(st.text('ab,;" \n|é', max_size=5), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_reads_back(tmp_path_factory, rows, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [[f"E{number}", *row] for number, row in enumerate(rows)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([["id", "x", "y"], *rows])
    with warnings.catch_warnings(action="ignore"):
        found = read_table(path).frame.fillna("").to_numpy().tolist()
    assert found == [[cell.strip() for cell in row] for row in rows]


@given(
    st.text("a1,;\"\n\t .#{}@'d-\0", max_size=40),
    st.sampled_from(["", "@relation r\n@attribute a real\n@data\n"]),
)
def test_any_text_gives_a_table_or_a_clear_error(tmp_path_factory, text, start):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(start + text)
    try:
        with warnings.catch_warnings(action="ignore"):
            table = read_table(path)
    except AbmlError as error:
        assert "any.csv" in error.place
    else:
        assert table.frame.columns.is_unique and len(table.lines) == len(table.frame) > 0


def test_excel_gives_the_cases_of_the_csv(read):
    rows = [["Export"], [], list(CASES), ["007", "Zürich", 70.5, "ET"], ["008", "Köln", None, "PT"]]
    with pytest.warns(AbmlWarning) as notices:
        table = read(workbook([["Read me"]], [*rows, ["009", "Graz ", -1250.25, "ET"]]), "t.xlsx")
    assert cells(table) == CASES
    assert table.lines.tolist() == [4, 5, 6]
    assert "`Sheet1` is read, not `Sheet`" in str(notices[0].message)


def test_excel_cells_read_as_the_sheet_shows_them(read):
    rows = [
        ["a", "b", "c", "d"],
        [1.234, True, datetime.datetime(2024, 1, 2), "ET"],
        ["1,5", 0.1 + 0.2, 1e-5],
    ]
    assert cells(read(workbook(rows, merge="D2:D3"), "t.xlsx")) == {
        "a": ["1.2340", "1.5"],
        "b": ["true", "0.3"],
        "c": ["2024-01-02", "0.00001"],
        "d": ["ET", "ET"],
    }


def test_parquet_keeps_its_index_order_and_long_ids(read):
    frame = pd.DataFrame(
        {
            "stage": pd.Categorical(["late", "early"], ["late", "early"], ordered=True),
            "mrn": pd.array([2**60 + 1, None], "Int64"),
            "ok": [True, False],
        },
        index=pd.Index(["007", "008"], name="id"),
    )
    table = read(frame.to_parquet(), "t.parquet")
    assert cells(table) == {
        "stage": ["late", "early"],
        "mrn": [2**60 + 1, None],
        "ok": [True, False],
        "id": ["007", "008"],
    }
    assert infer_cases(table).attributes["stage"] == Attribute("stage", "ordinal", ("late", "early"))


def test_spss_labels_scales_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"grade": [2, 0, 9], "age": [61, 999, 70], "dx": [1, 2, 1]}),
        str(tmp_path / "t.sav"),
        column_labels={"age": "Age at visit"},
        variable_value_labels={"grade": {0: "None", 1: "Mild", 2: "Bad"}, "dx": {1: "ET", 2: "PT"}},
        variable_measure={"grade": "ordinal", "dx": "nominal"},
        missing_ranges={"age": [999], "grade": [9]},
    )
    table = read_table(tmp_path / "t.sav")
    assert cells(table) == {"grade": ["Bad", "None", None], "age": [61, None, 70], "dx": ["ET", "PT", "ET"]}
    assert table.declared["grade"] == Attribute("grade", "ordinal", ("None", "Mild", "Bad"))
    assert table.declared["age"].description == "Age at visit"


ARFF = "% about\n@RELATION r\n@attribute 'blood pressure' NUMERIC\n@attribute dx {ET,'P, T'}\n@data\n"


def test_arff_with_quotes_sparse_rows_and_stray_commas(read):
    with pytest.warns(AbmlWarning, match="row 8, 9: a comma too many"):
        table = read(ARFF + "?,'P, T' % odd\n% more\n80,\tET,\n90,,ET\n{0 5}\n", "t.arff")
    assert cells(table) == {"blood pressure": [None, "80", "90", "5"], "dx": ["P, T", "ET", "ET", "ET"]}
    assert table.lines.tolist() == [6, 8, 9, 10]
    assert table.declared["dx"] == Attribute("dx", "category", ("ET", "P, T"))
    with pytest.raises(AbmlError, match="row 6: 2 attributes are declared and this row has 3"):
        read(ARFF + "80,5,ET\n", "t.arff")


def test_orange_header_and_an_incomplete_list_of_values(read):
    text = "size\tlegs\tkind\tnote\n0-4 5-9\td\tbig\\ cat dog\tstring\n\t\tclass\tmeta\n10-14\t4\tdog\n"
    with pytest.warns(AbmlWarning, match="lacks `10-14`"):
        table = read(text, "t.tab")
    assert cells(table) == {"size": ["10-14"], "legs": ["4"], "kind": ["dog"], "note": [None]}
    assert list(table.declared.values()) == [
        Attribute("size", "category"),
        Attribute("legs", "category"),
        Attribute("kind", "category", ("big cat", "dog")),
        Attribute("note", "ignore"),
    ]
    assert cells(read(CLEAN.replace(",", "\t"), "plain.tab")) == CASES


def test_limits_are_stated_in_the_refusal(read, monkeypatch):
    with pytest.raises(AbmlError, match="10,001 columns, and the limit is 10,000"):
        read(",".join(f"c{n}" for n in range(10_001)) + "\n1\n")
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        stairs = (f'<c r="{get_column_letter(n * 10)}{n * 1000}"><v>1</v></c>' for n in range(1, 201))
        archive.writestr("xl/worksheets/sheet1.xml", "".join(stairs))
    with pytest.raises(AbmlError, match="cells, and the limit"):
        read(saved.getvalue(), "t.xlsx")
    monkeypatch.setattr("abml.data.table.MAX_ROWS", 2)
    with pytest.raises(AbmlError, match="rows, and the limit is 2"):
        read(CLEAN)


def test_text_keeps_its_line_ends_and_symbols(tmp_path):
    text, path = "note: 👨‍🔧 ✅ ≥ 5\r\nby: me\n", tmp_path / "study.yaml"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_bytes(text.encode(encoding))
        assert read_text(path, 1000) == text
    for other, message in (
        (path, "larger"),
        (tmp_path / "stdy.yaml", "mean `study.yaml`"),
        (tmp_path, "cannot"),
    ):
        with pytest.raises(AbmlError, match=message):
            read_text(other, 10)


@pytest.mark.parametrize(
    ("column", "kind", "values"),
    [
        ("None 1 2 3 1 2 3 1", "category", ("1", "2", "3", "None")),
        ("1 2 3a 3b 4 1 2 4 1 2 4", "category", ("1", "2", "3a", "3b", "4")),
        ("1 2 3 abc 2 1", "number", ()),
        (" ".join(map(str, range(20))) + " ND" * 30, "number", ()),
        ("a a 1 1 1.0", "category", ("1", "a")),
    ],
)
@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
def test_words_among_numbers_are_slips_or_grades(read, column, kind, values):
    cases = infer_cases(read("\n".join(["x", *column.split()])))
    assert (cases.attributes["x"].kind, cases.attributes["x"].values) == (kind, values)
    assert np.isnan(cases.columns["x"]).sum() == column.count("ND") + column.count("abc")


@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ("a,b\n1,x\n,\n2,y\n", [1, 3]),
        ("a,b\n,\n1,x\n\n\n2,y\n\n", [2, 3]),
        ("Title\na,b,c\nkg,,\n1,x,u\n2,y,v\n", [1, 2]),
        ("a,b,c\n1,x,u\n,\n  \n# remark\na,b,c\n2,y,v\n", [1, 3]),
        (workbook([["a", "b"], [1, "x"], [], [2, "y"]]), [1, 3]),
    ],
    ids=["empty cells", "blank lines", "title and units", "comment and header", "sheet"],
)
def test_a_case_keeps_its_number_after_a_row_of_empty_cells(read, content, numbers):
    table = read(content)
    assert table.numbers.tolist() == numbers
    assert table.take(np.array([1])).numbers.tolist() == numbers[1:]


def test_blank_lines_count_in_a_place(read):
    assert read("a,b\n\n1,x\n\n\n2,y\n").lines.tolist() == [3, 6]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Weight, kg;dx;age\n70,5;a;3\n60,1;b;4\n", {"Weight, kg": ["70.5", "60.1"]}),
        ("id,dx,signs\n" + "1,a,cough;fever\n" * 9, {"signs": ["cough;fever"] * 9}),
        ("Export, March\nname\tkg\nDoe, J\t7,5\nRoe, A\t8\n", {"name": ["Doe, J", "Roe, A"]}),
        ('"a" "b c"\n1 "x, y"\n2 z\n', {"b c": ["x, y", "z"]}),
        ("pain\nvery bad\nnone\n", {"pain": ["very bad", "none"]}),
    ],
)
@pytest.mark.filterwarnings("ignore::abml.errors.AbmlWarning")
def test_a_mark_inside_the_cells_is_not_taken_for_the_separator(read, content, expected):
    assert cells(read(content)).items() >= expected.items()


def test_a_decimal_comma_is_read_beside_a_bound_or_a_unit(read):
    assert cells(read("crp;dose;sat;drug\n<0,5;2,5 mg;83,5 %;2,4-D\n≥ 1,25;5 mg;90%;1,3-diol\n")) == {
        "crp": ["<0.5", "≥ 1.25"],
        "dose": ["2.5 mg", "5 mg"],
        "sat": ["83.5 %", "90%"],
        "drug": ["2,4-D", "1,3-diol"],
    }


@pytest.mark.parametrize(
    ("header", "case", "names"),
    [
        ("id,Measures,,dx\n,age,weight,", "P{0},4{0},7{0},a", ["id", "age", "weight", "dx"]),
        ("id,History,,dx\n,smoker,site,", "P{0},no,East,a", ["id", "smoker", "site", "dx"]),
        (",Left,,Right,\nid,x,y,x,y", "{0},1,2,3,4", ["id", "Left x", "Left y", "Right x", "Right y"]),
        ("id,L,L,R,R\n,x,y,x,y", "{0},1,2,3,4", ["id", "L x", "L y", "R x", "R y"]),
    ],
)
def test_a_header_of_two_rows_gives_each_column_one_name(read, header, case, names):
    with pytest.warns(AbmlWarning, match="from rows 1 and 2"):
        table = read("\n".join([header, *map(case.format, range(6))]))
    assert table.frame.columns.tolist() == names
    assert table.lines.tolist() == list(range(3, 9))


@pytest.mark.filterwarnings("error")
def test_a_category_called_total_is_no_sum(read):
    rows = "total,1,0\npartial,2,1\ntotal,3,1\n"
    assert len(read("surgery,x,y\n" + rows).frame) == 3
    head = "@relation r\n@attribute s {total,partial}\n@attribute x real\n@attribute y {0,1}\n@data\n"
    assert cells(read(head + "partial,2,1\ntotal,3,1\n"))["s"] == ["partial", "total"]


def test_error_cells_are_unknown_and_counted(read):
    with pytest.warns(AbmlWarning, match=r"row 2, 4: .*affected: 2"):
        table = read(workbook([["a", "b"], ["#NAME?", "x"], [2, "y"], ["#DIV/0!", "z"]]), "t.xlsx")
    assert cells(table)["a"] == [None, "2", None]


@pytest.mark.parametrize("place", ["Z50000", "XFD2"])
def test_a_cell_far_from_the_table_is_left_out(read, place):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["a", "b"], [1, "x"]])))
    book.active[place] = "oops"
    book.save(saved := io.BytesIO())
    with pytest.warns(AbmlWarning, match=f"cell {place}: far"):
        assert cells(read(saved.getvalue(), "t.xlsx")) == {"a": ["1"], "b": ["x"]}


def test_many_cells_far_from_the_table_are_refused(read):
    with pytest.raises(AbmlError, match="A2003, B2003.* far from the table"):
        read(workbook([["a", "b"], [1, "x"], *[[]] * 2000, *[[2, "y"]] * 30]), "t.xlsx")


def ods(*rows, manifest=""):
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table"))
    sheet = f'<table:table table:name="S">{"".join(rows)}</table:table>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest>{manifest}</manifest:manifest>")
        archive.writestr("content.xml", f"<office:document {' '.join(spaces)}>{sheet}</office:document>")
    return saved.getvalue()


def ods_row(*texts, down=1, repeated=1):
    """The last cell is merged over `down` rows."""
    values = [text and f'office:value-type="string" office:string-value="{text}"' for text in texts]
    values[-1] += f' table:number-rows-spanned="{down}"'
    inner = "".join(f"<table:table-cell {value}/>" for value in values)
    return f'<table:table-row table:number-rows-repeated="{repeated}">{inner}</table:table-row>'


def test_opendocument_with_merged_cells_and_a_long_gap(read):
    rows = [ods_row("id", "site"), ods_row("", repeated=2), ods_row("a", "East", down=2), ods_row("b", "")]
    table = read(ods(*rows, ods_row("", repeated=90_000), ods_row("c", "")), "t.ods")
    assert cells(table) == {"id": ["a", "b", "c"], "site": ["East", "East", None]}
    assert table.lines[-1] < 10  # the gap is never held in memory


def test_a_password_is_named(read):
    locked = (
        "<manifest:file-entry><manifest:encryption-data></manifest:encryption-data></manifest:file-entry>"
    )
    with pytest.raises(AbmlError, match="has a password"):
        read(ods(ods_row("id"), manifest=locked), "t.ods")


def test_parquet_keeps_an_index_that_counts(read):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, index=pd.RangeIndex(101, 105, 2, name="id"))
    assert cells(read(frame.to_parquet(), "t.parquet")) == {"x": [1.5, 2.5], "id": [101, 103]}
    assert cells(read(frame.reset_index(drop=True).to_parquet(), "t.parquet")) == {"x": [1.5, 2.5]}


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_with_its_labels(tmp_path, version):
    frame = pd.DataFrame({"age": [61, None], "dx": pd.Categorical(["ill", None]), "town": ["Graz", "Bern"]})
    frame.to_stata(tmp_path / "t.dta", write_index=False, version=version, variable_labels={"age": "Years"})
    table = read_table(tmp_path / "t.dta")
    assert cells(table) == {"age": [61, None], "dx": ["ill", None], "town": ["Graz", "Bern"]}
    assert table.declared["age"].description == "Years"


def test_spss_columns_are_what_the_file_declares(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"pain": [1, 2, 9], "site": [3, 1, 2], "kids": [0, 1, 1], "kg": [70.5, 61, 80]}),
        str(tmp_path / "t.sav"),
        variable_value_labels={
            "pain": {1: "some", 2: "some", 3: "much", 9: "refused"},
            "kids": {0: "0", 1: "1"},
        },
        variable_measure={"pain": "ordinal", "site": "nominal", "kids": "scale", "kg": "nominal"},
        missing_ranges={"pain": [{"lo": 8, "hi": 9}]},
    )
    assert list(infer_cases(read_table(tmp_path / "t.sav")).attributes.values()) == [
        Attribute("pain", "ordinal", ("some (1)", "some (2)", "much")),
        Attribute("site", "category", ("1", "2", "3")),
        Attribute("kids", "number"),
        Attribute("kg", "number"),
    ]


def test_arff_with_blanks_weights_and_values_that_look_unknown(read):
    head = "@relation r\n@attribute x real\n@attribute y {null NA '1,5'}\n@data\n"
    with pytest.warns(AbmlWarning, match="row 6, 7: the weight is not used"):
        table = read(head + "1\tNA\n2,'1,5',{0.5}\n{0 3}, {2}\n? ?\n")
    assert cells(table) == {"x": ["1", "2", "3", None], "y": ["NA", "1,5", "null", None]}
    assert set(table.declared["y"].values) == {"null", "NA", "1,5"}


@pytest.mark.parametrize(
    ("header", "kinds"),
    [
        ("age\tcode\tsick\nc\td\td\n\tmeta\tclass", ["number", "ignore", "category"]),
        ("age\tcode\tsick\n\t\t\n\tignore\tclass", [None, "ignore", None]),
        ("C#age\tmD#code\tcD#sick", ["number", "ignore", "category"]),
    ],
)
def test_orange_flags_and_marks_for_unknown(read, header, kinds):
    table = read(f"{header}\n28\tj\t~\n?\tk\tyes\n", "t.txt")
    assert cells(table) == {"age": ["28", None], "code": ["j", "k"], "sick": [None, "yes"]}
    assert [attribute.kind for attribute in table.declared.values()] == kinds
