"""Who the cases are and what is unknown of them, in summaries that give no single patient away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.data.summary import FEWEST, Summary, are_enough
from abml.report.findings import Findings
from abml.report.sections.participants import flow, sample_size
from abml.rules.model import with_sources
from abml.rules.rule import rule_name
from abml.study.steps.derive import Derive
from abml.views.blocks import (
    Aside,
    Block,
    Heading,
    Paragraph,
    Section,
    Span,
    TableRow,
    Tabular,
    Text,
    soft,
    strong,
)
from abml.views.numbers import NONE, count, percent
from abml.views.summaries import attribute_title, summary_words

_MOST_ATTRIBUTES, _MOST_COLUMNS = 100, 4
_DERIVED = "Worked out from the table's columns. any, all, count, sum, min, max and mean skip unknown inputs."


def derived(findings: Findings) -> Section | None:
    study, model = findings.study, findings.model
    derivations, cases = study.state.derivations, study.state.task.cases
    if not derivations:
        return None
    steps = {step.attribute: step for step in study.state.holding.values() if isinstance(step, Derive)}
    reads = [with_sources(rule.attributes, derivations) for rule in model.rules]
    rows: list[TableRow] = []
    for derivation in derivations:
        step = steps[derivation.name]
        users = " ".join(rule_name(at) for at, read in enumerate(reads) if derivation.name in read)
        unknown = percent(np.isnan(cases.columns[derivation.name]).mean())
        replaces = f" Replaces {', '.join(step.replaces)}." if step.replaces else ""
        rows.append([strong(attribute_title(derivation.attribute, cases.attributes)), users or NONE, unknown])
        rows.append(Aside([Span(f"{derivation.name} = {derivation.formula}", "code"), replaces]))
    table = Tabular(["Attribute", "In rules", "Unknown, learning"], rows)
    return Section("Derived attributes", [Paragraph(_DERIVED), table])


def cohort(findings: Findings) -> Section:
    content = [
        Heading("Participant flow"),
        flow(findings),
        _sizes(findings),
        Heading("Sample size"),
        sample_size(findings),
        *_by_class(findings),
        Heading("Values and gaps"),
        _attributes(findings),
    ]
    return Section("The cohort and its gaps", content)


def _sizes(findings: Findings) -> Tabular:
    source, task = findings.study.cohort, findings.study.state.task
    names = np.array(task.outcomes.classes, dtype=object)
    columns = {"Learning": names[source.task.labels]}
    if (task.labels != source.task.labels).any():
        columns["Learning, after relabelling"] = names[task.labels]
    if len(source.sealed_ids):
        columns["Sealed"] = source.sealed.labels
    rows: list[Sequence[Text]] = []
    for name in dict.fromkeys([*names, *sorted(set(source.sealed.labels))]):
        masks = [labels == name for labels in columns.values()]
        rows.append([name, *(f"{count(mask.sum())} ({percent(mask.mean())})" for mask in masks)])
    rows.append([strong("All"), *(count(len(labels)) for labels in columns.values())])
    return Tabular(["Class", *columns], rows)


def _by_class(findings: Findings) -> list[Block]:
    source = findings.study.cohort
    cases, groups, sealed = source.task.cases, source.groups, source.sealed
    labels, whose = (
        np.array(source.task.outcomes.classes, dtype=object)[source.task.labels],
        "The learning cases",
    )
    # A very few sealed cases could be worked out from this table and the next.
    if are_enough(np.ones(len(sealed.cases), dtype=bool), sealed.groups):
        cases, labels, whose = cases.joined(sealed.cases), np.append(labels, sealed.labels), "All cases"
        groups = None if groups is None or sealed.groups is None else np.append(groups, sealed.groups)
    columns = _class_columns(labels, groups)
    if len(columns) < 2:
        return []
    parts = [(cases.take(rows), None if groups is None else groups[rows]) for rows in columns.values()]
    body = [[title, *(_cell(name, *part) for part in parts)] for name, title in _listed(findings).items()]
    names = (
        " or ".join(map(findings.model.class_words, names)) if len(names) < 4 else "Other classes"
        for names in columns
    )
    header = ["Attribute", *(f"{name} ({len(part):,})" for name, (part, _) in zip(names, parts, strict=True))]
    caption = f"{whose}, by their class in the table. {_caption(findings)}"
    return [Heading("The cohort by class"), Tabular(header, body, caption, words=len(header))]


def _class_columns(labels: np.ndarray, groups: np.ndarray | None) -> dict[tuple[str, ...], np.ndarray]:
    """The smallest classes share a column, until it is of enough people."""
    codes, names = pd.factorize(labels, sort=True)
    by_size = np.argsort(-np.bincount(codes), kind="stable").tolist()
    for apart in range(min(len(names), _MOST_COLUMNS) - 1, 0, -1):
        sets = sorted(
            [*([code] for code in by_size[:apart]), sorted(by_size[apart:])], key=lambda s: (len(s), s)
        )
        columns = {tuple(names[members]): np.isin(codes, members) for members in sets}
        if all(are_enough(rows, groups) for rows in columns.values()):
            return columns
    return {}


def _cell(name: str, cases: Cases, groups: np.ndarray | None) -> Text:
    attribute, column = cases.attributes[name], cases.columns[name]
    summary = Summary.of(attribute, column, groups)
    unknown = len(cases) - summary.known
    gaps = f"; {percent(unknown / len(cases))}\u00a0unknown" if unknown else ""
    return [summary_words(attribute, summary), soft(gaps)]


def _attributes(findings: Findings) -> Tabular:
    source = findings.study.cohort
    parts = {"Learning cases": (source.task.cases, source.groups)}
    if len(source.sealed_ids):
        parts["Sealed cases"] = source.sealed.cases, source.sealed.groups
    rows = [
        [title, *(_cell(name, *part) for part in parts.values())] for name, title in _listed(findings).items()
    ]
    return Tabular(["Attribute", *parts], rows, _caption(findings), words=1 + len(parts))


def _listed(findings: Findings) -> dict[str, Text]:
    attributes, used = findings.study.cohort.task.cases.attributes, findings.model.used
    return {
        name: Span(attribute_title(attributes[name], attributes), "strong" if name in used else "plain")
        for name in sorted(attributes, key=lambda name: name not in used)[:_MOST_ATTRIBUTES]
    }


def _caption(findings: Findings) -> str:
    caption = (
        "The attributes that the rules need come first, in bold. Numbers are given as mean (SD), and values as "
        f"shares of those known. A mean or a value with fewer than {FEWEST} people behind it is left out."
    )
    unlisted = len(findings.study.cohort.task.cases.attributes) - _MOST_ATTRIBUTES
    return caption + (f" Another {unlisted:,} attributes are not listed." if unlisted > 0 else "")
