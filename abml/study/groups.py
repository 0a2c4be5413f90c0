"""Which rows of a study are one person's."""

import hashlib
from dataclasses import replace

import numpy as np

from abml.data.distinct import distinct_texts
from abml.data.identity import id_key
from abml.data.people import numbers_visits, person_column, stem_of
from abml.data.screening import is_id_name
from abml.data.table import Table
from abml.errors import notify
from abml.study.file.header import Header
from abml.study.target import named_column


def with_group(header: Header, table: Table) -> Header:
    """Rows of one person on both sides of a split would flatter every score."""
    if header.group:
        return header
    candidates = [*undeclared(header, table), *header.ignored]
    if column := person_column(table, candidates):
        notify(f"{table.source}: `{column}` names people with several rows, so it is the `group`")
        return replace(header, group=column)
    for column in filter(None, [header.id, *candidates]):
        may_name_cases = column in (header.id, *header.ignored) or is_id_name(column)
        if may_name_cases and numbers_visits(table.frame[column]):
            notify(f"{table.source}: `{column}` numbers several rows a person, so those rows are a `group`")
            return replace(header, group=column, by_stem=True)
    return header


def group_names(table: Table, header: Header) -> np.ndarray | None:
    """A case without a group is a group of its own."""
    if header.group is None:
        return None
    codes, texts = distinct_texts(named_column(table, header.group))
    texts = list(map(stem_of, texts)) if header.by_stem else texts
    groups = np.array([*map(str.casefold, texts), ""], dtype=object)[codes]
    groups[codes < 0] = [f"case {case}" for case in table.frame.index[codes < 0]]
    return groups


def person_marks(table: Table, header: Header) -> list[str]:
    """Of each row's group or else its id, so that a study knows its people without holding their names."""
    names = group_names(table, header)
    if names is None and header.id is None:
        return [""] * len(table.frame)
    keys = map(id_key, table.frame.index if names is None else names)
    return [hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10] for key in keys]


def undeclared(header: Header, table: Table) -> list[str]:
    """The columns whose part in the study is left for the table to decide."""
    stated = [name for name, attribute in header.attributes.items() if attribute.kind or attribute.values]
    settled = {*header.roles, *header.literal, *stated}
    return [name for name in table.frame.columns if name not in settled]
