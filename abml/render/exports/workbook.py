"""A workbook with live formulas, a row a patient, and no macro."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from abml.data.attributes import Attribute, number_text
from abml.errors import AbmlError
from abml.progress import tracked
from abml.render.exports.description import Description
from abml.render.exports.graph import Expr
from abml.render.exports.steps import Language, Step, steps_of
from abml.views.blocks import printable
from abml.views.exports import CAUTION, WORKBOOK_USE, choices, question, rule_lines

MOST_COLUMNS, MOST_FORMULAS = 16_384, 3_000_000
_LONGEST_FORMULA, _LONGEST_TEXT = 8192, 120  # a text in a formula has at most 255 units of UTF-16
_ROW = "\0"  # stands for the row's number; no user's text has it

_BETWEEN = {"+": "+", "-": "-", "*": "*", "/": "/", "<": "<", "<=": "<=", "=": "=", "join": "&"}
_FORMS = {
    "floor": "INT({0})",
    "power10": "POWER(10,{0})",
    "part": "MID({0},{1},{2})",
    "replace": "SUBSTITUTE({0},{1},{2})",
    # VALUE also reads dates and percentages, but those are not written back as they came.
    "is_number": 'IFERROR(LEFT({0},LEN(VALUE({0})&""))=VALUE({0})&"",FALSE)',
    "number": "IF({1},VALUE({0}),0)",
}
_LEFT = Alignment(horizontal="left")
_INPUT, _ANSWER = (PatternFill("solid", fgColor=colour) for colour in ("FFF6E0", "DCEBF5"))


def as_workbook(description: Description, rows: int) -> bytes:
    """Its first sheet has the id, the findings, the columns of `predict`, and then the hidden steps."""
    if rows < 1:
        raise AbmlError(f"a workbook cannot have {rows} rows", "give --rows 1 or more")
    model, results, labels = description.model, description.results, description.labels
    typed = [Attribute(model.id_column or "id", "category"), *model.inputs]
    typed = list({attribute.name: attribute for attribute in typed}.values())
    layout = _Layout([attribute.name for attribute in typed], len(results), rows)
    steps, finals = steps_of(
        list(results.values()), Language(layout.write, layout.name, ["is_number", "among", "total"]), labels
    )
    formulas = [layout.in_use(), *map(layout.in_row, steps)]
    formulas = [*map(layout.in_row, finals), *formulas]
    _check_size(formulas, len(typed), rows)

    book = Workbook(write_only=True)
    book.properties.creator = "abml"
    cases, about, lists, totals = map(book.create_sheet, ("Cases", "About", "Lists", "Totals"))
    lists.sheet_state = totals.sheet_state = "hidden"
    _arrange(cases, typed, list(results), len(formulas))
    _offer_choices(cases, lists, typed, rows)
    hidden = ["row in use", *(labels.get(step.expr, f"step {at}") for at, step in enumerate(steps, 1))]
    cases.append([*_heads(cases, layout.typed, _INPUT), *_heads(cases, [*results, *hidden], _ANSWER)])
    for row in tracked(range(2, rows + 2), "Writing the workbook"):
        cells = [formula and formula.replace(_ROW, str(row)) for formula in formulas]
        shares = [_share(cases, cell) for cell in cells[1 : 1 + len(model.classes)]]
        cases.append([*[None] * len(typed), cells[0], *shares, *cells[1 + len(shares) :]])
    for step in steps:
        totals.append([f"={step.code}" if step.expr.op == "total" else None])
    _explain(about, description)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


class _Layout:
    """Where everything stands on the sheet of cases. A total over all rows stands on a sheet of its own."""

    def __init__(self, typed: list[str], results: int, rows: int) -> None:
        self.typed, self.rows = typed, rows
        self.in_use_at = len(typed) + results + 1

    def name(self, number: int, expr: Expr) -> str:
        if expr.op == "total":
            return f"Totals!$A${number + 1}"
        return _cell(min(self.in_use_at + 1 + number, MOST_COLUMNS))

    def in_use(self) -> str:
        return f"=COUNTA({_cell(1)}:{_cell(len(self.typed))})>0"

    def in_row(self, step: Step) -> str | None:
        return None if step.expr.op == "total" else f'=IF({_cell(self.in_use_at)},{step.code},"")'

    def write(self, expr: Expr, inputs: Sequence[str]) -> str:
        if expr.is_constant:
            return _constant(expr.value)
        if expr.op == "cell":
            return f'IFERROR(TRIM({_cell(self.typed.index(expr.value) + 1)}&""),"#N/A")'
        if expr.op == "total":
            column = inputs[0].removesuffix(_ROW)
            return f"SUM(Cases!{column}$2:{column}${self.rows + 1})"
        if expr.op == "among":
            form = "EXACT({},{})" if isinstance(expr.inputs[1].value, str) else "({}={})"
            tests = [form.format(inputs[0], choice) for choice in inputs[1:]]
            return f"OR({','.join(tests)})" if len(tests) > 1 else tests[0]
        if expr.op in _BETWEEN:
            return f"({_BETWEEN[expr.op].join(inputs)})"
        return (
            _FORMS[expr.op].format(*inputs) if expr.op in _FORMS else f"{expr.op.upper()}({','.join(inputs)})"
        )


def _cell(column: int) -> str:
    return f"${get_column_letter(column)}{_ROW}"


def _constant(value: bool | float | str) -> str:
    if isinstance(value, str):
        text = printable(value)
        pieces = [text[at : at + _LONGEST_TEXT] for at in range(0, len(text) or 1, _LONGEST_TEXT)]
        return "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    if isinstance(value, bool):
        return str(value).upper()
    return f"({number_text(value).upper()})" if value < 0 else number_text(value).upper()


def _check_size(formulas: Sequence[str | None], typed: int, rows: int) -> None:
    longest = max(len(formula.replace(_ROW, str(rows + 1))) for formula in formulas if formula)
    if typed + len(formulas) > MOST_COLUMNS or longest > _LONGEST_FORMULA:
        raise AbmlError("this model is too large for a workbook", "learn fewer rules, or use `abml predict`")
    if rows * len(formulas) > MOST_FORMULAS:
        cause = f"{rows:,} rows of this model would take more than {MOST_FORMULAS:,} formulas"
        raise AbmlError(cause, f"give --rows {MOST_FORMULAS // len(formulas)} or fewer, or export SQL")


def _text(sheet: Any, text: str) -> Any:
    """Text it stays, though it may start with `=`."""
    cell = WriteOnlyCell(sheet, printable(text))
    cell.data_type = "s"
    return cell


def _share(sheet: Any, formula: str | None) -> Any:
    cell = WriteOnlyCell(sheet, formula)
    cell.number_format, cell.alignment = "0.000", _LEFT
    return cell


def _heads(sheet: Any, names: Iterable[str], fill: PatternFill) -> list[Any]:
    heads, bold = [_text(sheet, name) for name in names], Font("Calibri", 11, bold=True)
    for head in heads:
        head.font, head.fill = bold, fill
    return heads


def _arrange(sheet: Any, typed: Sequence[Attribute], results: Sequence[str], formulas: int) -> None:
    sheet.freeze_panes = "B2"
    names = [*(attribute.name for attribute in typed), *results]
    widths = [*(min(max(len(name) + 3, 12), 40) for name in names[:-2]), 24, 70]
    for at, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(at)].width = width
    for at, attribute in enumerate(typed, 1):
        column = sheet.column_dimensions[get_column_letter(at)]
        column.alignment = _LEFT
        if attribute.kind != "number":
            column.number_format = "@"  # or the category 1-2 would become a date
    ends = map(get_column_letter, (len(names) + 1, len(typed) + formulas))
    sheet.column_dimensions.group(*ends, hidden=True)


def _offer_choices(sheet: Any, lists: Any, typed: Sequence[Attribute], rows: int) -> None:
    """A hint on each finding, and a list for each category. Another value may still be typed."""
    listed = 0
    for at, attribute in enumerate(typed[1:], 2):
        hint = DataValidation(
            prompt=printable(question(attribute))[:250], showInputMessage=True, allow_blank=True
        )
        if values := choices(attribute):
            hint.type, hint.formula1 = "list", f"Lists!$A${listed + 1}:$A${listed + len(values)}"
        for value in values:
            lists.append([_text(lists, value)])
        listed += len(values)
        hint.add(f"{get_column_letter(at)}2:{get_column_letter(at)}{rows + 1}")
        sheet.data_validations.append(hint)


def _explain(sheet: Any, description: Description) -> None:
    model = description.model
    sheet.column_dimensions["A"].width = 120
    parts = {
        f"Rules for {model.target}": [CAUTION, *WORKBOOK_USE, *model.remarks],
        "Findings": [f"{attribute.name}: {question(attribute)}" for attribute in model.inputs],
        "Rules": rule_lines(model),
    }
    for title, lines in parts.items():
        sheet.append(_heads(sheet, [title], _ANSWER))
        for piece in (
            piece for line in lines for piece in textwrap.wrap(line, 120, subsequent_indent="    ")
        ):
            sheet.append([_text(sheet, piece)])
        sheet.append([])
