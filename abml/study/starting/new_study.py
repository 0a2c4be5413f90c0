"""A new study as the commented file that `abml init` writes."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from abml.data.attributes import Attribute
from abml.data.ranges import ends
from abml.study.cohort import Cohort
from abml.study.file.append import flow, step_lines
from abml.study.file.entries import WIDTH, ids_value, path_value
from abml.study.file.header import STUDY_FORMAT, Header

_MOST_VALUES = 40  # a longer list of categories is left to the table

_STUDY = """\
# An abml study: where the table is, what its columns mean, and every step taken. Edit it freely;
# abml keeps your comments, and never changes the table.
{remarks}format: {format}
data:{data}  # relative to this file
target: {target}
{id_and_group}

{holdout}

# Conditions that can occur together, each with the classes that have it.
{components}

# Notes on steps stay out of models and reports, which get mailed, unless this is `public`.
notes: private

# The learner's parameters, such as max_conditions: 4.
settings: {{seed: {seed}}}

# The kinds were inferred, so check them: number, category, ordinal (values from lowest to highest)
# or ignore. Each may also have a `unit`, a `description`, and the codes that mean `missing`.
{if_kept_out}attributes:
{attributes}

# Marks of the unsealed cases, so that a changed table is reported. `abml update` takes it in.
fingerprint:{fingerprint}

# The steps, in order. `abml refine` adds them, or type them yourself, as in:
#   - argue: CASE
#     for: CLASS
#     because: [NAME is high, NAME = VALUE]
history:
{history}"""
_IF_KEPT_OUT = "# To let rules use a column that is kept out, change `ignore` to number or category.\n"


@dataclass(frozen=True)
class NewStudy:
    cohort: Cohort
    kept_out: Mapping[str, str]  # each column's reason
    history: Sequence[Mapping[str, Any]]
    remarks: Sequence[str]

    @property
    def attributes(self) -> list[Attribute]:
        """In the table's order, with those kept out."""
        typed = self.cohort.task.cases.attributes
        names = [name for name in self.cohort.table.frame.columns if name in typed or name in self.kept_out]
        return [typed.get(name) or Attribute(name, "ignore") for name in names]

    def as_json(self) -> dict[str, Any]:
        """Of the sealed cases, only their number."""
        header, task, attributes = self.cohort.header, self.cohort.task, []
        for name, attribute in task.cases.attributes.items():
            column = task.cases.columns[name]
            unknown = int(np.isnan(column).sum())
            entry: dict[str, object] = {"name": name, "kind": attribute.kind, "unknown": unknown}
            if attribute.kind == "number" and unknown < len(column):
                entry["range"] = ends(column)
            attributes.append({**entry, "values": attribute.values})
        sizes = np.bincount(task.labels, minlength=len(task.outcomes.classes)).tolist()
        return {
            "target": header.target,
            "id": header.id,
            "group": header.group,
            "cases": len(task.cases),
            "sealed": len(header.holdout),
            "classes": dict(zip(task.outcomes.classes, sizes, strict=True)),
            "attributes": attributes,
            "kept_out": self.kept_out,
            "arguments": sum("note" not in step for step in self.history),
            "remarks": self.remarks,
        }

    def text(self, out: Path) -> str:
        header = self.cohort.header
        return _STUDY.format(
            remarks="".join(f"#\n{_comment(remark)}\n" for remark in self.remarks),
            format=STUDY_FORMAT,
            data=path_value(out.parent, header.data),
            target=flow(header.target),
            id_and_group=_id_and_group(header),
            holdout=_holdout(header.holdout),
            components=_components(self.cohort.task.outcomes.components),
            seed=header.settings.seed,
            if_kept_out=_IF_KEPT_OUT if self.kept_out else "",
            attributes="\n".join(map(self._attribute_line, self.attributes)),
            fingerprint=self.cohort.fingerprint().as_value(),
            history="".join(f"  {line}\n" for step in self.history for line in step_lines(step)),
        )

    def _attribute_line(self, attribute: Attribute) -> str:
        entry: dict[str, object] = {"kind": attribute.kind}
        if attribute.kind == "ordinal" or len(attribute.values) <= _MOST_VALUES:
            entry["values"] = attribute.values
        entry.update(missing=attribute.missing, empty=attribute.empty, description=attribute.description)
        stated = {key: value for key, value in entry.items() if value}
        reason = self.kept_out.get(attribute.name)
        why = f"  # kept out: {_printable(reason)}" if reason else ""
        return f"  {flow(attribute.name)}: {flow(stated)}{why}"


def _id_and_group(header: Header) -> str:
    unnamed = "# No `id`: cases are named 1, 2, 3, ... in the table's order, so never sort it."
    line = f"id: {flow(header.id)}" if header.id else unnamed
    if header.group and not header.by_stem:
        return f"{line}\ngroup: {flow(header.group)}  # rows of one group never straddle a split"
    return line


def _holdout(sealed: Sequence[str]) -> str:
    if not sealed:
        return "# No case is sealed for evaluation.\nholdout: []"
    about = _comment(
        "These cases, drawn at random within each class, are sealed. Nothing below was "
        "inferred from them, and only evaluation reads them."
    )
    return f"{about}\nholdout:{ids_value(sealed)}"


def _components(components: Mapping[str, Sequence[str]]) -> str:
    if not components:
        return "# components: {first: [A, both], second: [B, both]}"
    return "components:" + "".join(f"\n  {flow(name)}: {flow(held)}" for name, held in components.items())


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _comment(text: str) -> str:
    return textwrap.fill(_printable(text), WIDTH, initial_indent="# ", subsequent_indent="# ")
