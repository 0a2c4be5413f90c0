"""SPSS and Stata, with their labels, scales and missing codes."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, cell_text, text_key
from abml.data.table import Table, check_size
from abml.errors import AbmlError, listing, notify

_MOST_CODES = 24  # with more, `nominal` is only the level that a measurement was left at


def read_labelled(path: Path, spss: bool) -> Table:
    import pyreadstat

    read, program = (pyreadstat.read_sav, "SPSS") if spss else (pyreadstat.read_dta, "Stata")
    try:
        about: Any = read(str(path), metadataonly=True, user_missing=True)[1]
        check_size(about.number_rows or 0, about.number_columns or 0)
        frame = read(str(path))[0].infer_objects()
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise AbmlError(f"cannot read it as {program} data ({error})", "save it again, or as CSV") from None
    declared = {}
    for name in frame.columns:
        stated, missing = about.variable_value_labels.get(name, {}), about.missing_ranges.get(name, ())
        labels = {c: text for c, text in stated.items() if not any(m["lo"] <= c <= m["hi"] for m in missing)}
        attribute = Attribute(name, description=cell_text(about.column_names_to_labels.get(name) or ""))
        level = about.variable_measure.get(name, "")
        frame[name], declared[name] = _as_declared(frame[name], attribute, labels, level, path)
    return Table(frame, path, declared=declared)


def _as_declared(
    codes: pd.Series, attribute: Attribute, labels: dict[Any, str], level: str, path: Path
) -> tuple[pd.Series, Attribute]:
    """Labels in place of codes, unless they only mark a few points of a measurement."""
    seen = {code for code in codes.dropna().unique().tolist() if code != ""}
    if level == "scale" and all(cell_text(labels.get(code, code)) == cell_text(code) for code in seen):
        return codes, attribute
    textual = any(isinstance(code, str) for code in seen)
    few_codes = not textual and len(seen) <= _MOST_CODES and all(code % 1 == 0 for code in seen)
    nominal = level == "nominal" and (few_codes or len(seen - labels.keys()) <= len(labels))
    all_labelled = bool(labels) and (textual or seen <= labels.keys())
    if not (nominal or all_labelled):
        if kept := [f"{cell_text(code)} (`{labels[code]}`)" for code in sorted(seen & labels.keys())]:
            notify(f"{path}, column `{attribute.name}`: a measurement, so {listing(kept)} loses its label")
        return codes, attribute
    texts = _distinct_labels(seen, labels)
    cells = codes.map(texts).astype("string[pyarrow]")
    if level != "ordinal":
        return cells, replace(attribute, kind="category")
    values = tuple(text for text in texts.values() if text not in UNKNOWN_TEXTS)
    return cells, replace(attribute, kind="ordinal", values=values)


def _distinct_labels(seen: set[Any], labels: dict[Any, str]) -> dict[Any, str]:
    """In the order of the codes. A label that several codes share is followed by the code."""
    codes = sorted({*labels, *seen}, key=lambda code: (isinstance(code, str), code))
    texts = {code: cell_text(labels.get(code, code)) for code in codes}
    counts = Counter(text_key(text) for text in texts.values() if text not in UNKNOWN_TEXTS)
    shared = [code for code, text in texts.items() if counts[text_key(text)] > 1]
    return texts | {code: f"{texts[code]} ({cell_text(code)})" for code in shared}
