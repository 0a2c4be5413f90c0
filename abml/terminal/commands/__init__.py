"""Importing a module here registers its commands. `help` lists them in this order."""

from abml.terminal.commands import arguing, browsing, deriving, general, objecting, probing, recording

__all__ = ["arguing", "browsing", "deriving", "general", "objecting", "probing", "recording"]
