"""Importing a module here registers its commands. `help` lists them in this order."""

from abml.terminal.commands import (
    arguing,
    browsing,
    deriving,
    editing,
    general,
    objecting,
    probing,
    recording,
    stating,
    suggesting,
)

__all__ = [
    "arguing",
    "browsing",
    "deriving",
    "editing",
    "general",
    "objecting",
    "probing",
    "recording",
    "stating",
    "suggesting",
]
