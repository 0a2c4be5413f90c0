"""SPSS, with its labels, scales and missing codes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from abml.data.attributes import UNKNOWN_TEXTS, Attribute, cell_text
from abml.data.reading.limits import check_size
from abml.data.table import Table
from abml.errors import AbmlError, listing, notify


def read_spss(path: Path) -> Table:
    try:
        about = pyreadstat.read_sav(str(path), metadataonly=True)[1]
        check_size(about.number_rows or 0, about.number_columns or 0)
        frame, about = pyreadstat.read_sav(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise AbmlError(f"cannot read it as an SPSS file ({error})", "save it again as .sav or CSV") from None
    if frame.empty:
        raise AbmlError("the table has column names but no cases", "it needs a row for each case")
    declared = {}
    for name in frame.columns:
        attribute = Attribute(name, description=cell_text(about.column_names_to_labels.get(name) or ""))
        if labels := about.variable_value_labels.get(name):
            scale = about.variable_measure.get(name, "")
            frame[name], attribute = _labelled(frame[name], attribute, labels, scale, path)
        declared[name] = attribute
    return Table(frame, path, declared=declared)


def _labelled(
    codes: pd.Series, attribute: Attribute, labels: dict[Any, str], scale: str, path: Path
) -> tuple[pd.Series, Attribute]:
    """Labels in place of codes, unless they only mark a few points of a measurement."""
    seen = [code for code in codes.dropna().unique().tolist() if code != ""]
    unlabelled = [code for code in seen if code not in labels]
    if unlabelled and codes.dtype.kind == "f" and (scale != "nominal" or len(unlabelled) > len(labels)):
        if kept := [f"{cell_text(code)} (`{labels[code]}`)" for code in seen if code in labels]:
            notify(
                f"{path}, column `{attribute.name}`: {listing(kept)} is read as a number; "
                "if it means unknown, declare it missing in SPSS"
            )
        return codes, attribute
    texts = {code: cell_text(labels.get(code, code)) for code in sorted({*labels, *seen}, key=_code_order)}
    cells = codes.map(texts).astype("string[pyarrow]")
    if scale != "ordinal":
        return cells, replace(attribute, kind="category")
    values = tuple(dict.fromkeys(text for text in texts.values() if text not in UNKNOWN_TEXTS))
    return cells, replace(attribute, kind="ordinal", values=values)


def _code_order(code: object) -> tuple[float, str]:
    return (code, "") if isinstance(code, float | int) else (0, str(code))
