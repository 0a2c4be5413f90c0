"""Argument-based rule learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abml.audit.imitation import imitate
    from abml.errors import AbmlError, AbmlWarning
    from abml.learn.estimator import ABCN2Classifier
    from abml.learn.expert.by_row import arguments_by_row
    from abml.refine.study import Study
    from abml.rules.model_file import load_model, save_model

__version__ = "0.1.0"
__all__ = [
    "ABCN2Classifier",
    "AbmlError",
    "AbmlWarning",
    "Study",
    "arguments_by_row",
    "imitate",
    "load_model",
    "save_model",
]

# Imported on first use, so that `--help` starts at once and a saved model predicts without numba.
_HOMES = {
    "ABCN2Classifier": "abml.learn.estimator",
    "AbmlError": "abml.errors",
    "AbmlWarning": "abml.errors",
    "Study": "abml.refine.study",
    "arguments_by_row": "abml.learn.expert.by_row",
    "imitate": "abml.audit.imitation",
    "load_model": "abml.rules.model_file",
    "save_model": "abml.rules.model_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'abml' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
