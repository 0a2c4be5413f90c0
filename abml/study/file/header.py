"""What a study file says before its history."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from abml.data.attributes import KINDS, Attribute, as_number, cell_text, find, match
from abml.data.quoting import quote_name, quote_value
from abml.errors import AbmlError, located
from abml.learn.settings import Settings
from abml.rules.model import Costs
from abml.study.file.brackets import with_whole_items
from abml.study.file.document import Fields, Items, Part, Text
from abml.study.file.fingerprint import Fingerprint, read_fingerprint
from abml.study.file.keys import converted, filled_texts, key, pairs, read, texts

STUDY_FORMAT = 1


def _components(part: Part) -> dict[str, tuple[str, ...]]:
    return {str(name): texts(held, name) for name, held in pairs(part, "components").items()}


def _costs(part: Part) -> Costs:
    costs: dict[str, dict[str, float]] = {}
    for true, row in pairs(part, "costs").items():
        typed = row if isinstance(row, Fields) else Fields()
        numbers = {str(answer): as_number(str(cost)) for answer, cost in typed.items()}
        costs[true] = {answer: n for answer, n in numbers.items() if n is not None and 0 <= n <= 1e12}
        if not numbers or len(costs[true]) < len(numbers):
            fix = f"write `{true}: {{ANSWER: 5}}`, with costs of 0 or more"
            raise AbmlError(f"the costs for {true} cannot be read", fix, true.place)
    return costs


def _settings(part: Part) -> Settings:
    return Settings.from_texts(converted(part or Fields(), dict[str, str], "settings"))


def _impossible(part: Part) -> tuple[tuple[str, ...], ...]:
    """Each entry's conditions, which may be written as `name: value` pairs."""
    part = with_whole_items(part)
    entries = map(_conditions, part if isinstance(part, Items) else [part])
    return tuple(filter(None, entries))


def _conditions(entry: Part) -> tuple[str, ...]:
    if not isinstance(entry, Fields):
        return filled_texts(entry, "impossible")
    values = converted(entry, dict[str, str], "impossible")
    return tuple(name.reworded(f"{quote_name(name)} = {quote_value(values[name])}") for name in values)


@dataclass(frozen=True)
class _StatedAttribute:
    kind: str = ""
    values: tuple[str, ...] = ()
    unit: str = ""
    description: str = ""
    missing: tuple[str, ...] | None = key(reader=lambda part: texts(part, "missing"), default=None)
    empty: str = ""


def _attributes(part: Part) -> dict[str, Attribute]:
    return {name: _attribute(name, entry) for name, entry in pairs(part, "attributes").items()}


def _attribute(name: Text, part: Part) -> Attribute:
    """`comments: ignore` is short for `comments: {kind: ignore}`."""
    if isinstance(part, Text):
        stated = _StatedAttribute(kind=part)
    else:
        stated = read(_StatedAttribute, part, f"attribute {name}")
    values = tuple(map(cell_text, stated.values))
    with located(name.place):
        kind = KINDS[KINDS.index(find(stated.kind, KINDS, "kind"))] if stated.kind else None
        if len(set(values)) < len(values):
            raise AbmlError(f"a value of {name} is listed twice", "keep one")
        if values and kind == "number":
            fix = "drop them, or make it an ordinal"
            raise AbmlError(f"{name} is a number, so it takes no `values`", fix)
    missing = stated.missing and tuple(map(cell_text, stated.missing))
    unit, description = str(stated.unit), str(stated.description)
    return Attribute(name, kind, values, unit, description, missing, str(stated.empty) or None)


def _literal(part: Part) -> frozenset[str]:
    return frozenset(texts(part, "literal"))


def _is_public(part: Part) -> bool:
    return find(str(part), ("private", "public"), "choice") == "public"


@dataclass(frozen=True)
class Header:
    """Names are as typed, not yet matched to the table."""

    data: Path = key(reader=lambda part: relative_path(Path(), converted(part, str, "data")))
    target: str = key()
    id: str | None = None
    group: str | None = None
    holdout: tuple[str, ...] = ()  # sealed ids, or one path
    components: Mapping[str, tuple[str, ...]] = key(reader=_components, default_factory=dict)
    costs: Costs = key(reader=_costs, default_factory=dict)
    settings: Settings = key(reader=_settings, default=Settings())
    attributes: Mapping[str, Attribute] = key(reader=_attributes, default_factory=dict)
    impossible: tuple[tuple[str, ...], ...] = key(reader=_impossible, default=())
    title: str = ""
    description: str = ""
    public_notes: bool = key("notes", _is_public, default=False)  # whether they go into models and reports
    fingerprint: Fingerprint | None = key(reader=read_fingerprint, default=None)
    set_aside: tuple[int, ...] = ()  # steps that stay in the record, though they no longer hold
    format: Any = STUDY_FORMAT
    history: Any = field(default=(), compare=False, repr=False)  # as it is written
    folder: Path = Path()  # what paths are relative to
    by_stem: bool = False  # the `group` column numbers each person's rows, as in S01_1 and S01_2
    literal: frozenset[str] = key(reader=_literal, default=frozenset())  # columns to read to the letter
    former: tuple[str, ...] = ()  # the ids of cases that an update removed
    reclassified: Mapping[str, int] = field(
        default_factory=dict
    )  # cases, with the update that corrected their class
    places: Mapping[str, str] = field(default_factory=dict, compare=False)  # of the keys

    @property
    def roles(self) -> list[str]:
        """The columns that are no attributes."""
        return [name for name in (self.target, self.id, None if self.by_stem else self.group) if name]

    @property
    def ignored(self) -> list[str]:
        return [name for name, attribute in self.attributes.items() if attribute.kind == "ignore"]

    def place(self, key: str) -> str:
        return self.places.get(key, str(self.data))


def read_header(document: Part, folder: Path) -> Header:
    keys = document if isinstance(document, Fields) else Fields()
    if {"intercepts", "rules"} <= keys.keys():
        raise AbmlError(
            "this is a model, and not a study", "give the study that it was learned from", document.place
        )
    # The format comes first, since a newer one may well have new keys.
    for typed, version in keys.items():
        if match(typed, ["format"]) and (number := as_number(str(version))) != STUDY_FORMAT:
            is_newer = (number or 0) > STUDY_FORMAT
            fix = "upgrade abml-toolkit" if is_newer else f"write `format: {STUDY_FORMAT}`"
            cause = f"the study has format {version}, and this abml reads format {STUDY_FORMAT}"
            raise AbmlError(cause, fix, typed.place)
    places = {typed.casefold(): typed.place for typed in keys}
    given = {"folder": folder, "by_stem": False, "former": (), "reclassified": {}, "places": places}
    header = read(Header, document, "a study", **given)
    return replace(header, data=folder / header.data)


def relative_path(folder: Path, typed: str) -> Path:
    """A study written on Windows opens elsewhere too."""
    return folder / typed.replace("\\", "/").replace("\0", "")
