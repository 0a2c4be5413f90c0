"""One SELECT that SQLite, DuckDB and PostgreSQL all run."""

from collections import defaultdict
from collections.abc import Sequence

from abml.errors import AbmlError
from abml.render.exports.description import Description
from abml.render.exports.graph import Expr
from abml.render.exports.steps import Language, steps_of
from abml.views.blocks import printable
from abml.views.exports import CAUTION, rule_lines

MOST_COLUMNS = 1600  # PostgreSQL's limit

_DIGITS = "0123456789"
_AFTER_DIGITS = f"ltrim(ltrim({{0}}, '+-'), '.{_DIGITS}')"
# The three share neither patterns nor a cast that cannot fail.
_IS_NUMBER = (
    f"(substr(ltrim({{0}}, '+-.'), 1, 1) IN ({', '.join(map(repr, _DIGITS))})"
    " AND substr({0}, 2, 1) NOT IN ('+', '-') AND {0} NOT LIKE '%.%.%' AND length({0}) < 99"
    f" AND ({_AFTER_DIGITS} = '' OR (lower(rtrim({_AFTER_DIGITS}, '{_DIGITS}')) IN ('e', 'e+', 'e-')"
    f" AND length(ltrim({_AFTER_DIGITS}, 'eE+-')) IN (1, 2))))"
)
_BETWEEN = {"+": "+", "-": "-", "<": "<", "<=": "<=", "=": "=", "and": "AND", "or": "OR", "join": "||"}
_FORMS = {
    "*": "(CAST({0} AS FLOAT8) * {1})",
    "/": "(CAST({0} AS FLOAT8) / {1})",
    "not": "(NOT {0})",
    "part": "substr({0}, {1}, {2})",
    "power10": "power(10, CAST({0} AS FLOAT8))",
    "is_number": _IS_NUMBER,
    "number": "CASE WHEN {1} THEN CAST({0} AS FLOAT8) ELSE 0 END",
    "total": "sum({0}) OVER ()",
}


def as_sql(description: Description, table: str = "cases") -> str:
    """It gives the table's own columns, and then those of `predict`."""
    labels, results = description.labels, description.results
    steps, finals = steps_of(list(results.values()), Language(_write, _name, ["is_number"]), labels)
    # A step can read only those of earlier stages, and is handed on until the last that reads it.
    stages: list[int] = []
    for step in steps:
        stages.append(1 + max((stages[read] for read in step.reads), default=0))
    last = max(stages, default=0)
    needed_until = dict.fromkeys((read for final in finals for read in final.reads), last)
    for stage, step in zip(stages, steps, strict=True):
        needed_until |= {read: max(needed_until.get(read, 0), stage - 1) for read in step.reads}
    kept, made = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for number, (stage, step) in enumerate(zip(stages, steps, strict=True)):
        remark = f"-- {printable(labels[step.expr])}\n    " if step.expr in labels else ""
        made[stage].append(f"{remark}{step.code} AS {_name(number, step.expr)}")
        for later in range(stage + 1, needed_until[number] + 1):
            kept[later].append(_name(number, step.expr))
    if any(len(kept[stage]) + len(made[stage]) >= MOST_COLUMNS for stage in made):
        cause = f"as SQL, this model needs more than {MOST_COLUMNS:,} columns at once"
        raise AbmlError(cause, "learn fewer rules or classes, or use `abml predict`")

    # Unless they are materialised, a database puts each step into all that read it, and the query explodes.
    parts = [
        f"abml_0 AS MATERIALIZED (SELECT t.*, row_number() OVER () AS abml_row FROM {_table(table)} AS t)"
    ]
    for stage in range(1, last + 1):
        columns = ",\n    ".join([", ".join(["abml_row", *kept[stage]]), *made[stage]])
        parts.append(f"abml_{stage} AS MATERIALIZED (\n  SELECT {columns}\n  FROM abml_{stage - 1} AS t)")
    answers = [f"{final.code} AS {_identifier(name)}" for name, final in zip(results, finals, strict=True)]
    # This adds no row. Without it, SQLite 3.40 expects so few answers that it searches them all for each case.
    nothing = f"UNION ALL SELECT abml_row{', NULL' * len(answers)} FROM abml_0 WHERE 1 = 0"
    columns = ",\n    ".join(["abml_row", *answers])
    parts.append(f"abml_answers AS MATERIALIZED (\n  SELECT {columns}\n  FROM abml_{last}\n  {nothing})")
    shown = ", ".join(f"a.{_identifier(name)}" for name in results)
    query = f"SELECT t.*, {shown}\nFROM abml_0 AS t JOIN abml_answers AS a ON a.abml_row = t.abml_row"
    return _heading(description, table) + "WITH\n" + ",\n".join(parts) + f"\n{query}\nORDER BY t.abml_row;\n"


def _heading(description: Description, table: str) -> str:
    model = description.model
    lines = [
        f"Rules for {model.target}, for SQLite (from 3.35), DuckDB and PostgreSQL (from 12).",
        CAUTION,
        f"It reads these columns of {table}: {', '.join(a.name for a in model.inputs) or 'none'}.",
        *rule_lines(model),
    ]
    return "".join(f"-- {printable(line)}\n" for line in lines)


def _name(number: int, _: Expr) -> str:
    return f"s{number + 1}"


def _table(name: str) -> str:
    if not all(parts := name.split(".")):
        raise AbmlError(f"`{name}` is not the name of a table", "give one such as visits or clinic.visits")
    return ".".join(map(_identifier, parts))


def _identifier(name: str) -> str:
    return _quoted(name, '"')


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2).replace("\0", " ") + mark


def _constant(value: bool | float | str) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    if isinstance(value, bool):
        return "(1 = 1)" if value else "(1 = 0)"
    if value.is_integer() and abs(value) < 1e6:
        return str(int(value))
    return f"CAST('{value!r}' AS FLOAT8)"  # a bare 0.1 would be a decimal, which rounds otherwise


def _write(expr: Expr, inputs: Sequence[str]) -> str:
    if expr.is_constant:
        return _constant(expr.value)
    if expr.op == "cell":
        # Without the `t.`, SQLite would take the name of an absent column for a text.
        return f"coalesce(trim(CAST(t.{_identifier(expr.value)} AS TEXT)), '')"
    if expr.op == "among":
        return f"({inputs[0]} IN ({', '.join(inputs[1:])}))"
    if expr.op == "if":
        test, yes, no = inputs
        rest = no.removeprefix("CASE ") if no.startswith("CASE ") else f"ELSE {no} END"
        return f"CASE WHEN {test} THEN {yes} {rest}"
    if expr.op in _BETWEEN:
        return "(" + f" {_BETWEEN[expr.op]} ".join(inputs) + ")"
    return _FORMS[expr.op].format(*inputs) if expr.op in _FORMS else f"{expr.op}({', '.join(inputs)})"
