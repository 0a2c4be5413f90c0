"""The kinds of step. A subclass of `Step` in any file of this folder is one; nothing has to list it."""

import pkgutil
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from importlib import import_module

from abml.data.attributes import match
from abml.errors import AbmlError, suggestion
from abml.study.file.brackets import with_whole_items
from abml.study.file.document import Fields, Part
from abml.study.file.keys import read
from abml.study.state import Step


def read_step(part: Part) -> Step:
    keys, kinds = list(part) if isinstance(part, Fields) else [], _kinds()
    # Any step may have a note, so it is a `note` only if it is nothing else.
    named = list(dict.fromkeys(kind for key in keys if (kind := match(key, kinds)) and kind != "note"))
    if len(named) > 1:
        raise AbmlError(f"one step cannot both {named[0]} and {named[1]}", "start each with `- `", part.place)
    strange = [key for key in keys if not match(key, [common.name for common in fields(Step)])]
    if not named and (strange or not keys):
        typed = strange[0] if strange else str(part)[:40]
        raise AbmlError(f"no kind of step `{typed}`", suggestion(typed, kinds), part.place)
    kind = named[0] if named else "note"
    return read(kinds[kind], with_whole_items(part), f"this `{kind}` step", place=part.place)


@cache
def _kinds() -> dict[str, type[Step]]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return {step.kind: step for step in _descendants(Step) if "kind" in vars(step)}


def _descendants(base: type[Step]) -> Iterator[type[Step]]:
    for step in base.__subclasses__():
        yield step
        yield from _descendants(step)
