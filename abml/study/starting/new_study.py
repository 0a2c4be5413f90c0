"""A new study as the commented file that `abml init` writes."""

import os
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from abml.data.attributes import Attribute
from abml.data.ranges import ends
from abml.study.cohort import Cohort
from abml.study.file.append import flow, step_lines
from abml.study.file.header import STUDY_FORMAT

_WIDTH = 100
_MOST_VALUES = 40  # a longer list of categories is left to the table
_PLAIN_ID = re.compile(r"[1-9]\d*|[A-Za-z]+\d+")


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
            entry = {"name": name, "kind": attribute.kind, "unknown": int(np.isnan(column).sum())}
            span = (
                {"range": ends(column)} if attribute.kind == "number" and not np.isnan(column).all() else {}
            )
            attributes.append({**entry, **span, "values": attribute.values})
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
            "arguments": sum("argue" in step for step in self.history),
            "remarks": self.remarks,
        }

    def text(self, out: Path) -> str:
        parts = [self._opening(out), self._holdout(), self._options(), self._attributes()]
        parts += [self._fingerprint(), self._history()]
        return "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _opening(self, out: Path) -> list[str]:
        header = self.cohort.header
        lines = _comment(
            "An abml study: where the table is, what its columns mean, and every step taken. "
            "Edit it freely; abml only adds steps at the end, and never changes the table."
        )
        for remark in self.remarks:
            lines += ["#", *_comment(remark)]
        return [
            *lines,
            f"format: {STUDY_FORMAT}",
            f"data: {flow(_path_from(out.parent, header.data))}  # relative to this file",
            f"target: {flow(header.target)}",
            f"id: {flow(header.id)}"
            if header.id
            else "# No `id`: cases are named 1, 2, 3, ... in the table's order, so never sort it.",
            *(
                [f"group: {flow(header.group)}  # rows of one group never straddle a split"]
                if header.group and not header.by_stem
                else []
            ),
        ]

    def _holdout(self) -> list[str]:
        sealed = self.cohort.header.holdout
        if not sealed:
            return ["# No case is sealed for evaluation.", "holdout: []"]
        about = (
            f"These {len(sealed)} cases, drawn at random within each class, are sealed. Nothing below was "
            "inferred from them, and only evaluation reads them."
        )
        ids = (case if _PLAIN_ID.fullmatch(case) else flow(case) for case in sealed)
        return [*_comment(about), *_wrapped("holdout: [", ids, "]")]

    def _options(self) -> list[str]:
        components, seed = self.cohort.task.outcomes.components, self.cohort.header.settings.seed
        lines = ["# Conditions that can occur together, each with the classes that have it."]
        if components:
            lines += [
                "components:",
                *(f"  {flow(name)}: {flow(list(held))}" for name, held in components.items()),
            ]
        else:
            lines += ["# components: {first: [A, both], second: [B, both]}"]
        return [
            *lines,
            "",
            "# Notes on steps stay out of models and reports, which get mailed, unless this is `public`.",
            "notes: private",
            "",
            "# The learner's parameters, such as max_conditions: 4.",
            f"settings: {{seed: {seed}}}",
        ]

    def _attributes(self) -> list[str]:
        lines = _comment(
            "The kinds were inferred, so check them: number, category, ordinal (values from lowest to highest) "
            "or ignore. Each may also have a `unit`, a `description`, and the codes that mean `missing`."
        )
        if self.kept_out:
            lines += _comment(
                "To let rules use a column that is kept out, change `ignore` to number or category."
            )
        lines.append("attributes:")
        for attribute in self.attributes:
            entry: dict[str, object] = {"kind": attribute.kind}
            if attribute.values and (attribute.kind == "ordinal" or len(attribute.values) <= _MOST_VALUES):
                entry["values"] = list(attribute.values)
            if attribute.missing:
                entry["missing"] = list(attribute.missing)
            if attribute.empty:
                entry["empty"] = attribute.empty
            if attribute.description:
                entry["description"] = attribute.description
            reason = self.kept_out.get(attribute.name)
            why = f"  # kept out: {_printable(reason)}" if reason else ""
            lines.append(f"  {flow(attribute.name)}: {flow(entry)}{why}")
        return lines

    def _fingerprint(self) -> list[str]:
        marks = self.cohort.fingerprint()
        columns = (f"{flow(name)}: {mark}" for name, mark in marks.columns.items())
        return [
            *_comment(
                "Marks of the unsealed cases, so that a changed table is reported and not silently relearned."
            ),
            "fingerprint:",
            f"  cases: {marks.cases}",
            f"  ids: {marks.ids}",
            *_wrapped("  columns: {", columns, "}"),
        ]

    def _history(self) -> list[str]:
        return [
            "# The steps, in order. `abml refine` adds them, or type them yourself, as in:",
            "#   - argue: CASE",
            "#     for: CLASS",
            "#     because: [NAME is high, NAME = VALUE]",
            "history:",
            *(f"  {line}" for step in self.history for line in step_lines(step)),
        ]


def _path_from(folder: Path, file: Path) -> str:
    place = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(place, folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return place.as_posix()


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(_printable(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _wrapped(opening: str, items: Iterable[str], closing: str) -> list[str]:
    """A list in brackets, broken only between its items."""
    lines = [opening]
    for item in items:
        if len(lines[-1]) + len(item) > _WIDTH and lines != [opening]:
            lines[-1:] = lines[-1].rstrip(), "    "
        lines[-1] += f"{item}, "
    return [*lines[:-1], lines[-1].removesuffix(", ") + closing]
