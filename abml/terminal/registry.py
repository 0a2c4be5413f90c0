"""The commands of `abml refine`. A new one is a function under `@command`, in a module of `commands`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from abml.rules.syntax import split_outside_quotes

Action = Callable[..., None]  # given the dialogue, and what follows the command's name
Takes = Literal[
    "nothing",
    "words",
    "reasons",
    "attributes",
    "case",
    "case and class",
    "rule",
    "command",
    "claim",
    "sided",
    "step",
]


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    summary: str  # the first line of the action's docstring
    details: tuple[str, ...]  # its other paragraphs, for `help NAME`
    topic: str
    takes: Takes  # what Tab offers after the name
    action: Action


COMMANDS: dict[str, Command] = {}  # by name, and by each alias


def command(
    usage: str, topic: str, takes: Takes = "nothing", aliases: str = ""
) -> Callable[[Action], Action]:
    """`usage` starts with the name. In the docstring, what to type stands between braces."""

    def register(action: Action) -> Action:
        summary, *details = (" ".join(part.split()) for part in (action.__doc__ or "").split("\n\n"))
        name = usage.split()[0]
        entry = Command(name, usage, summary, tuple(details), topic, takes, action)
        COMMANDS.update(dict.fromkeys([name, *aliases.split()], entry))
        return action

    return register


def distinct_commands() -> list[Command]:
    return [entry for name, entry in COMMANDS.items() if name == entry.name]


def split_command(typed: str) -> tuple[Command | None, str]:
    name, rest = [*typed.split(maxsplit=1), "", ""][:2]
    return COMMANDS.get(name.lower().removesuffix(":")), rest


def split_note(typed: str) -> tuple[str, str]:
    """What stands before a `#`, and the expert's own words after it."""
    before = split_outside_quotes(f"{typed} ", r"(?:^|\s)#\s")[0]
    return before, typed.strip()[len(before) :].strip().removeprefix("#").strip()
