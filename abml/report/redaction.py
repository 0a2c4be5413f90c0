"""A last pass over a whole report, so that no section can let a patient through."""

import re
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from abml.study.history import History
from abml.views.blocks import Document


def redacted(document: Document, study: History) -> Document:
    """Without descriptions that name a case, and without one person's values where rules or steps quote them."""
    privacy, attributes = study.cohort.privacy, study.state.task.cases.attributes
    described = [*attributes.values(), *study.header.attributes.values()]
    private = {
        " ".join(attribute.description.split()).rstrip("."): attribute.name
        for attribute in described
        if attribute.description != privacy.description(attribute.description)
    }
    quoted = " ".join(map(str, (*study.steps, *study.model.rules, *study.at(0).model.rules))).casefold()
    # A pair's name or a pattern reads attributes without naming them.
    is_indirect = re.search(r"\b(?:either|both) |\*", quoted)
    names = [name for name in privacy.rare if is_indirect or name.casefold() in quoted]
    private |= {a.unit: privacy.masked(a.unit) for a in described if a.unit != privacy.masked(a.unit)}
    if not (private or names):
        return document

    def redact(text: str) -> str:
        for description, name in private.items():
            text = text.replace(description, name).replace(description[:1].upper() + description[1:], name)
        return privacy.without_rare(text, names)

    return _with_texts(document, redact)


def _with_texts(part: Any, change: Callable[[str], str]) -> Any:
    if isinstance(part, str):
        return change(part)
    if isinstance(part, list | tuple):
        return [_with_texts(item, change) for item in part]
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{f.name: _with_texts(getattr(part, f.name), change) for f in fields(part)})
    return part
