"""How a study's classes are named in a sentence."""

from abml.data.attributes import as_number
from abml.study.state import State


def class_words(state: State, name: str) -> str:
    return name if as_number(name) is None else f"“{state.cohort.header.target} {name}”"
