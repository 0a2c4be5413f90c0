"""Who the cases are and what is unknown of them, in summaries that give no single patient away."""

from collections.abc import Sequence

import numpy as np

from abml.data.summary import FEWEST, Summary
from abml.report.findings import Findings
from abml.rules.model import with_sources
from abml.rules.rule import rule_name
from abml.study.steps.derive import Derive
from abml.views.blocks import Aside, Paragraph, Section, Span, TableRow, Tabular, Text, strong
from abml.views.numbers import NONE, count, percent
from abml.views.summaries import attribute_title, summary_words

_MOST_ATTRIBUTES = 100
_DERIVED = "Worked out from the table's columns. any, all, count, sum, min, max and mean skip unknown inputs."


def derived(findings: Findings) -> Section | None:
    study, model = findings.study, findings.model
    derivations, cases = study.state.derivations, study.state.task.cases
    if not derivations:
        return None
    steps = [step for step in study.state.in_force.values() if isinstance(step, Derive)]
    reads = [with_sources(rule.attributes, derivations) for rule in model.rules]
    rows: list[TableRow] = []
    for derivation, step in zip(derivations, steps, strict=True):
        users = " ".join(rule_name(at) for at, read in enumerate(reads) if derivation.name in read)
        unknown = percent(np.isnan(cases.columns[derivation.name]).mean())
        replaces = f" Replaces {', '.join(step.replaces)}." if step.replaces else ""
        rows.append([strong(attribute_title(derivation.attribute, cases.attributes)), users or NONE, unknown])
        rows.append(Aside([Span(f"{derivation.name} = {derivation.formula}", "code"), replaces]))
    table = Tabular(["Attribute", "In rules", "Unknown, learning"], rows)
    return Section("Derived attributes", [Paragraph(_DERIVED), table])


def cohort(findings: Findings) -> Section:
    return Section("The cohort and its gaps", [_sizes(findings), _attributes(findings)])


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


def _attributes(findings: Findings) -> Tabular:
    source = findings.study.cohort
    cases, used = source.task.cases, {attribute.name for attribute in findings.model.inputs}
    sets = {"learning": cases, **({"sealed": source.sealed.cases} if len(source.sealed_ids) else {})}
    names = sorted(cases.attributes, key=lambda name: name not in used)
    rows: list[list[Text]] = [
        [
            Span(
                attribute_title(cases.attributes[name], cases.attributes),
                "strong" if name in used else "plain",
            ),
            summary_words(
                cases.attributes[name], Summary.of(cases.attributes[name], cases.columns[name], source.groups)
            ),
            *(percent(np.isnan(some.columns[name]).mean()) for some in sets.values()),
        ]
        for name in names[:_MOST_ATTRIBUTES]
    ]
    caption = (
        "The attributes that the rules need come first, in bold. Numbers are given as mean (SD). A mean or a value "
        f"with fewer than {FEWEST} cases behind it is left out."
    )
    if len(names) > _MOST_ATTRIBUTES:
        caption += f" Another {len(names) - _MOST_ATTRIBUTES:,} attributes are not listed."
    header = ["Attribute", "Among the learning cases", *(f"Unknown, {name}" for name in sets)]
    return Tabular(header, rows, caption, words=2)
