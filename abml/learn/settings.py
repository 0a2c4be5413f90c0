"""The learner's parameters, shared by the estimator and the study file."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from abml.data.attributes import as_number, find
from abml.errors import AbmlError
from abml.rules.argument import Argument
from abml.rules.combine import COMBINERS

_RANGES = {
    "max_conditions": (1, 20),
    "min_cases": (1, 10**9),
    "beam_width": (1, 1000),
    "seed": (0, 2**32 - 1),
    "m": (0, 1e9),
    "detail": (0.01, 100),
    "points": (1, 50),
}
_CHOICES = {"method": ("default", "thesis"), "combine": COMBINERS}
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Settings:
    method: str = "default"
    detail: float = 1.0
    max_conditions: int = 4
    min_cases: int = 1
    beam_width: int = 4
    m: float = 2.0
    evc: bool = True
    not_equal: bool = True
    combine: str = "pilar"
    seed: int = 0
    points: int | None = None  # the most conditions on a points card; without it, there is no card

    def __post_init__(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None or field.default is not None:
                _check(field.name, _kind(field), value)
        if self.points and not self.is_default_learner:
            other = "method: thesis" if self.method == "thesis" else f"combine: {self.combine}"
            raise AbmlError(f"a points card cannot be made with `{other}`", "leave out that, or `points`")

    @property
    def is_default_learner(self) -> bool:
        """`best-rule` has no weights to project on, and so takes the thesis's rules."""
        return self.method == "default" and self.combine == "pilar"

    def require_weighable(self, argument: Argument) -> None:
        if self.combine == "best-rule" and argument.against and not argument.always:
            fix = "use `combine: pilar`, or make it a law with `always`"
            raise AbmlError("`combine: best-rule` has no weights, so it cannot weigh a rule against", fix)

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> "Settings":
        kinds = {field.name: _kind(field) for field in fields(cls)}
        values: dict = {}
        for typed, text in texts.items():
            name = find(typed.replace("-", "_"), kinds, "setting")
            number = as_number(text)
            if kinds[name] is bool:
                values[name] = parse_flag(text, name)
            elif kinds[name] is str or number is None:
                values[name] = text.lower()
            else:
                values[name] = int(number) if kinds[name] is int and number.is_integer() else number
        return cls(**values)


def parse_flag(text: str, name: str) -> bool:
    if text.lower() not in _FLAGS:
        raise AbmlError(f"`{name}` cannot be `{text}`", "write true or false")
    return _FLAGS[text.lower()]


def _kind(field: Field) -> object:
    return int if field.type == int | None else field.type


def _check(name: str, kind: object, value: Any) -> None:
    if kind is bool:
        valid, wanted = isinstance(value, bool | np.bool_), "true or false"
    elif kind is str:
        valid, wanted = value in _CHOICES[name], " or ".join(_CHOICES[name])
    else:
        low, high = _RANGES[name]
        valid = isinstance(value, Integral if kind is int else Real) and low <= value <= high  # type: ignore[operator]
        wanted = f"a {'whole number' if kind is int else 'number'} from {low} to {high:.0f}"
    if not valid:
        raise AbmlError(f"`{name}` cannot be `{value}`", f"it takes {wanted}")
