"""Another table's rows as a model is scored on them: their classes, and whose they are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from abml.data.attributes import Attribute, find, in_order, match
from abml.data.distinct import distinct_texts
from abml.data.missing_codes import means_unknown
from abml.data.spellings import matched_values
from abml.data.summary import are_enough
from abml.data.table import Table
from abml.errors import AbmlError, listing, located, notify
from abml.evaluate.intervals import group_codes
from abml.rules.model import Model
from abml.study.file.header import Header
from abml.study.groups import group_names, with_group
from abml.study.target import MAX_CLASSES, named_column

OTHER_CLASS = "(another class)"


def people(
    model: Model, table: Table, id_column: str | None, group: str | None
) -> tuple[str | None, np.ndarray]:
    """The column that says whose row each is, if anyone has several, and each row's person."""
    columns = table.frame.columns
    with located(table.source):
        group = group and find(group, columns, "column")
        ids = find(id_column, columns, "column") if id_column else match(model.id_column or "id", columns)
    if not group and ids and (distinct_texts(table.frame[ids]).counts > 1).any():
        group = ids
    findings = {str(match(a.name, columns)): a for a in model.inputs}
    header = Header(
        Path(table.source), str(match(model.target, columns)), ids, group=group, attributes=findings
    )
    header = with_group(header, table)
    numbered = replace(table, frame=table.frame.reset_index(drop=True))
    return header.group, group_codes(group_names(numbered, header), len(table.frame))


def classes_and_labels(
    model: Model, table: Table, groups: np.ndarray, patients: bool
) -> tuple[tuple[str, ...], np.ndarray]:
    """The model's classes and then the table's others, and each row's position among them; -1 where it has none."""
    codes, texts = distinct_texts(
        named_column(table, model.target), Attribute(model.target, values=model.classes)
    )
    names = matched_values(texts, model.classes)
    strange = [at for at, name in enumerate(names) if name is None and not means_unknown(texts[at])]
    place = table.column_place(model.target)
    if not any(names) or len(strange) > MAX_CLASSES:
        cause = f"these are not the model's classes ({listing(model.classes)})"
        raise AbmlError(cause, "to validate, it takes cases whose class is known", place)
    if strange:
        words = listing(f"`{texts[at]}`" for at in strange)
        notify(
            f"{place}: the model has no class {words}, so those cases count as mistakes; a map can rename them"
        )
    for at in strange:
        names[at] = texts[at] if patients or are_enough(codes == at, groups) else OTHER_CLASS
    classes = (*model.classes, *in_order({str(names[at]) for at in strange}))
    return classes, np.array([*(classes.index(name) if name else -1 for name in names), -1])[codes]
