"""What a typed line speaks for or against, in the ways that people say it."""

import re

from abml.data.attributes import match, text_key
from abml.learn.expert.stating import Side
from abml.rules.syntax import split_outside_quotes
from abml.study.state import State

_STEM = 5  # letters that a word must share with a conclusion, as `Parkinson's` does with `parkinsonian`
_SUBJECT = r"(?:it|this|that|he|she|they|the patient|this patient|this case|{case})"
_VERB = r"(?: is| are| has| have| does| can|['’]s|['’]re)?"
_DENIAL = r"(?: ?n['’]?t| ?not| no| lacks| against|['’]t)(?: have| be)?"
_BEFORE_REASONS = r"[,:;]?\s(?:because|since)\b:?|:(?:\s|$)"
_BEFORE_SIDE = r"(?:^|,?\s)(?=(?:for|against|then)\s)"
_SIDE = re.compile(r"(for|against|then(?: not)?)\s+(.+)", re.I)


def split_claim(text: str, state: State, case: str) -> tuple[Side | None, str]:
    """From `it is not PMT, because age < 40`: the side, and the reasons. Plain reasons have no side."""
    head = split_outside_quotes(f"{text} ", _BEFORE_REASONS)[0]
    rest = re.sub(f"^(?:{_BEFORE_REASONS})", "", f"{text.strip()[len(head) :]} ", flags=re.I).strip()
    subject, is_sentence = _SUBJECT.format(case=re.escape(case) or "it"), head != text.strip()
    pattern = rf"(?P<lead>(?: {subject}{_VERB}| is| for)?(?P<denial>{_DENIAL})?)(?: an?)?(?: (?P<name>.*))?"
    if not (said := re.fullmatch(pattern, f" {head}".rstrip(), re.I)) or not head:
        return None, text
    against, typed = bool(said["denial"]), said["name"]
    attributes = state.task.cases.attributes
    name = typed and _conclusion(typed, state, loosely=is_sentence or not match(typed, attributes))
    if is_sentence and (name or said["lead"]):
        return Side(name or typed, against), rest
    if text.lower().startswith("against") and not name:
        return Side(None, True), typed or ""
    # `no tremor` is a reason wherever there is such an attribute.
    is_reason = typed and match(typed, attributes) and not text.lower().startswith(("for", "against"))
    return (Side(name, against), "") if name and said["lead"] and not is_reason else (None, text)


def split_side(text: str, state: State) -> tuple[str, Side | None]:
    """From `age > 60 for PMT`, `against PMT: age < 40` or `if age < 40 then not PMT`: the rest, and the side."""
    if match(text, state.task.cases.attributes):
        return text, None
    last = split_outside_quotes(text, _BEFORE_SIDE)[-1]
    if not (said := _SIDE.fullmatch(last)):
        return text, None
    typed, *later = split_outside_quotes(f"{said[2]} ", rf"{_BEFORE_REASONS}|\s(?:if|when)\s")
    rest = ", ".join(filter(None, [text.strip().removesuffix(last).strip(" ,"), *later]))
    side = Side(_conclusion(typed, state) or typed, said[1].lower() in ("against", "then not"))
    return re.sub(r"(?i)^if\s+", "", rest), side


def _conclusion(typed: str, state: State, loosely: bool = True) -> str | None:
    outcomes, typed = state.task.outcomes, typed.strip("\"'“”.")
    if found := match(typed, outcomes.conclusions) or match(typed, outcomes.classes):
        return found
    for names in (
        (outcomes.conclusions, outcomes.classes) if loosely and re.fullmatch(r"[\w'’ -]+", typed) else ()
    ):
        alike = [
            name for name in names if len(name) >= _STEM and text_key(typed)[:_STEM] == text_key(name)[:_STEM]
        ]
        if len(alike) == 1:
            return alike[0]
    return None
