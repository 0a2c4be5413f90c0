"""Which class is the healthy one."""

import re
from collections.abc import Sequence

from abml.data.attributes import text_key
from abml.errors import AbmlError, listing
from abml.rules.combine import Outcomes
from abml.rules.model import Model

HEALTHY_REMARK = "The healthy class is {}."
_HEALTHY = re.compile(r"healthy( controls?)?|controls?|hc|normal|none|no( tremor)?|false|0|negative")
_ILL = re.compile(r"((et|pt|mt|pd|parkinson\S*|essential|mixed|disease|tremor)[ +]*)+")


def healthy_class(classes: Sequence[str], typed: str | None = None, also: str = "") -> str:
    """The class that was named, or else the only one that is called as the healthy usually are."""
    if typed is not None:
        return Outcomes(tuple(classes)).find_class(typed)
    found = [name for name in classes if _HEALTHY.fullmatch(_words(name))]
    if len(found) != 1:
        cause = f"cannot tell which of {listing(classes)} is healthy"
        raise AbmlError(cause, f"name it with --healthy{also}")
    return found[0]


def healthy_class_of(model: Model, typed: str | None = None) -> str | None:
    """A screening model says which it is. None where every class is plainly a disease."""
    if typed is None:
        typed = next((name for name in model.classes if HEALTHY_REMARK.format(name) in model.remarks), None)
    if typed is None and all(_ILL.fullmatch(_words(name)) for name in model.classes):
        return None
    return healthy_class(model.classes, typed, ", or give --all-ill")


def _words(name: str) -> str:
    return text_key(name).replace("_", " ")
