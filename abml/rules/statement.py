"""What became of an argument or a stated rule."""

from collections.abc import Iterable
from dataclasses import dataclass

from abml.rules.argument import Argument
from abml.rules.rule import Rule


@dataclass(frozen=True, kw_only=True)
class Statement(Argument):
    """An argument, and its fate in one model."""

    whole: Rule  # all its reasons together, with their record, whether or not the model has that rule
    rules: tuple[Rule, ...]  # those that carry it: each is made of its reasons, and covers its case

    @classmethod
    def of(cls, whole: Rule, rules: Iterable[Rule]) -> "Statement":
        return cls(**vars(whole.arguments[0]), whole=whole, rules=tuple(rules))

    @property
    def is_whole(self) -> bool:
        """Whether one rule carries it, and that has all its reasons."""
        return len(self.rules) == 1 and len(self.rules[0].conditions) >= len(self.because)

    @property
    def argument(self) -> Argument:
        """As it stands in the `arguments` of its rules."""
        return self.whole.arguments[0]
