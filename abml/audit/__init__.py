"""Testing a rule base with imagined patients, and finding the regularities that it lacks."""

from abml.audit.auditing import audit
from abml.audit.discovery import discover
from abml.audit.imitation import imitate

__all__ = ["audit", "discover", "imitate"]
