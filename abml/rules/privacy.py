"""What could name a patient, and a model without it."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from abml.data.attributes import OTHER_VALUE, Attribute, as_number
from abml.data.cases import Cases, positions
from abml.data.spellings import answers_of
from abml.rules.argument import Argument
from abml.rules.condition import Reason
from abml.rules.rule import Rule

A_CASE = "a case"
_FEWEST_PEOPLE = 3  # behind a value that a model lists
_PARTS = re.compile(r"[^\W\d_]+|\d+")
_BEFORE_A_NUMBER = r"(?:\b(?:case|patient|subject|participant|record|row|id|pt|no|nr)s?\.?:? ?|#)"

AnyReason = TypeVar("AnyReason", bound=Reason)
Rare = Mapping[str, Mapping[str, int]]  # attribute -> value -> how many people have it


@dataclass(frozen=True, eq=False)
class Privacy:
    """The default knows no id, and keeps notes private."""

    ids: Iterable[Collection[str]] = ()  # in parts, since a million are joined only if they are needed
    rare: Rare = field(default_factory=dict)
    public_notes: bool = False

    def note(self, text: str) -> str:
        """An expert's note may tell any patient's story, so it needs the study's leave."""
        return self.masked(text) if self.public_notes else ""

    def description(self, text: str) -> str:
        """What is said around an id is likely to be about that patient, so all of it goes."""
        masked = self.masked(text)
        return masked if self.public_notes or masked == text else ""

    def masked(self, text: str) -> str:
        """With `[a case]` for each id. A short number may be a value, unless a word such as `patient` precedes it."""
        if not text:
            return text
        squeezed = _squeezed(text)
        mentioned = [case for case in self._names if _squeezed(case) in squeezed]
        for case in sorted(mentioned, key=len, reverse=True):
            is_plain = len(case) < 2 or (_is_short_number(case) and case[0] != "0")
            before = _BEFORE_A_NUMBER if is_plain else r"(?<![^\W_])"
            spelled = r"[\W_]?".join(map(re.escape, _PARTS.findall(case)))
            text = re.sub(rf"{before}{spelled}(?![^\W_])", f"[{A_CASE}]", text, flags=re.IGNORECASE)
        return text

    def without_rare(self, text: str, names: Iterable[str]) -> str:
        """A rule, step or formula in words, less any value of these attributes that one person alone has."""
        for name in names:
            for value in (value for value in self.rare.get(name, ()) if value.casefold() in text.casefold()):
                if (stand_in := self._stand_in(name, value)) != value:
                    bare = rf"(?:(?<==)|(?<== )|(?<=\bis )|(?<=\bnot )|(?<=[(,;])|(?<=[(,;] )){re.escape(value)}(?!\w)"
                    quoted = rf"""["']{re.escape(value)}["']"""
                    text = re.sub(f"{quoted}|{bare}", f'"{stand_in}"', text, flags=re.IGNORECASE)
        return text

    def rule(self, rule: Rule) -> Rule:
        return replace(
            rule,
            conditions=self._reasons(rule.conditions),
            added=self._reasons(rule.added),
            arguments=tuple(self._argument(argument, rule.exception) for argument in rule.arguments),
            stand_in=self.without_rare(rule.stand_in, self.rare),
        )

    def attribute(self, attribute: Attribute, named: Collection[str]) -> Attribute:
        """Without its rare values, but for those that rules or formulas have `named`."""
        rare = self.rare.get(attribute.name, {})
        listed = [self._stand_in(attribute.name, v) for v in attribute.values if v in named or v not in rare]
        held = any(rare[value] for value in rare if value not in listed)
        values = (*listed, OTHER_VALUE) if held else tuple(listed)
        description, unit = self.description(attribute.description), self.masked(attribute.unit)
        return replace(attribute, values=values, description=description, unit=unit)

    def concerning(self, texts: Iterable[str], names: Collection[str]) -> "Privacy":
        """Only the ids that these texts mention, and the rare values of these attributes."""
        telling = [text for text in texts if self.masked(text) != text]
        squeezed = _squeezed(" ".join(telling))
        ids = sorted(case for case in self._names if _squeezed(case) in squeezed)
        return replace(self, ids=[ids], rare={name: self.rare[name] for name in names if name in self.rare})

    def _argument(self, argument: Argument, imagined: bool) -> Argument:
        return replace(
            argument,
            case=argument.case if imagined or not argument.case else A_CASE,
            because=self._reasons(argument.because),
            despite=self._reasons(argument.despite),
            note=self.note(argument.note),
            by=self.masked(argument.by),
            source=self.description(argument.source),
        )

    def _reasons(self, reasons: Iterable[AnyReason]) -> tuple[AnyReason, ...]:
        return tuple(reason.with_categories(self._stand_in) for reason in reasons)

    def _stand_in(self, name: str, value: str) -> str:
        single = [other for other, people in self.rare.get(name, {}).items() if people == 1]
        return f"(private value {single.index(value) + 1})" if value in single else value

    @cached_property
    def _names(self) -> set[str]:
        """The ids, and each word of those that are people's names."""
        ids = {str(case) for part in self.ids for case in part}
        words = {word for case in ids if " " in case for word in case.split()}
        names = {word for word in words if word.isalpha() and len(word) > 3}
        return set(filter(_squeezed, ids | names))


def is_stand_in(value: str) -> bool:
    return value.startswith("(private value ")


def _is_short_number(text: str) -> bool:
    return len(text) < 5 and as_number(text) is not None


def _squeezed(text: str) -> str:
    return "".join(_PARTS.findall(text.casefold()))


def rare_values(cases: Cases, names: Iterable[str], groups: np.ndarray | None = None) -> Rare:
    """The categories that very few people have. A scale, a short code or a plain yes or no tells of nobody."""
    found = {}
    for attribute in (cases.attributes[name] for name in names):
        values = attribute.values
        if attribute.kind != "category" or answers_of(values) or all(map(_is_short_number, values)):
            continue
        held = positions(cases.columns[attribute.name])
        if groups is not None:
            held = pd.DataFrame({"value": held, "group": groups}).drop_duplicates()["value"].to_numpy()
        people = np.bincount(held + 1, minlength=len(values) + 1)[1:].tolist()
        if rare := {value: n for value, n in zip(values, people, strict=True) if n < _FEWEST_PEOPLE}:
            found[attribute.name] = rare
    return found
