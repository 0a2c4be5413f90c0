"""The steps of a study's history, as values."""

from dataclasses import dataclass, field

from abml.data.attributes import find, match
from abml.errors import AbmlError, located, suggestion
from abml.learn.settings import parse_flag
from abml.study.document import Fields, Part, Section, place
from abml.study.fingerprint import Fingerprint


@dataclass(frozen=True, kw_only=True)
class Step:
    note: str = ""
    by: str = ""
    at: str = ""
    fingerprint: Fingerprint | None = field(default=None, compare=False)
    place: str = field(default="", compare=False)  # where its content stands, for messages


@dataclass(frozen=True)
class Derive(Step):
    name: str
    formula: str
    replaces: tuple[str, ...] = ()
    description: str = ""
    unit: str = ""

    def __str__(self) -> str:
        return f"derive {self.name} as {self.formula}"


@dataclass(frozen=True)
class Argue(Step):
    case: str
    conclusion: str | None
    because: tuple[str, ...]
    despite: tuple[str, ...] = ()
    exactly: bool = False
    counter_examples: tuple[str, ...] = ()  # those that shaped it
    always: bool = False
    hinted: tuple[str, ...] = ()  # reasons that came from a hint

    def __str__(self) -> str:
        conclusion = f" for {self.conclusion}" if self.conclusion else ""
        despite = f", despite {', '.join(self.despite)}" if self.despite else ""
        manner = " (always)" if self.always else " (exactly)" if self.exactly else ""
        return f"argue {self.case}{conclusion} because {', '.join(self.because)}{despite}{manner}"


@dataclass(frozen=True)
class Forbid(Step):
    attributes: tuple[str, ...]
    conclusion: str | None = None

    def __str__(self) -> str:
        return f"forbid {', '.join(self.attributes)}" + (f" for {self.conclusion}" if self.conclusion else "")


@dataclass(frozen=True)
class Relabel(Step):
    case: str
    to: str

    def __str__(self) -> str:
        return f"relabel {self.case} to {self.to}"


@dataclass(frozen=True)
class Skip(Step):
    case: str

    def __str__(self) -> str:
        return f"skip {self.case}"


VERDICTS = ("right", "wrong", "impossible")


@dataclass(frozen=True)
class Judge(Step):
    """The expert's verdict on the rules' answer for an imagined patient."""

    findings: tuple[tuple[str, str], ...]
    verdict: str
    label: str = ""
    because: tuple[str, ...] = ()

    def __str__(self) -> str:
        label = f": it is {self.label}" if self.label else ""
        because = f" because {', '.join(self.because)}" if self.because else ""
        return f"judge a probe {self.verdict}{label}{because}"


@dataclass(frozen=True)
class Retract(Step):
    number: int

    def __str__(self) -> str:
        return f"retract step {self.number}"


@dataclass(frozen=True)
class Note(Step):
    """A remark that changes nothing."""

    def __str__(self) -> str:
        return "note"


_COMMON_KEYS = ("note", "by", "at", "fingerprint")
_KEYS = {
    "argue": ("for", "because", "despite", "hinted", "exactly", "always", "counter_examples"),
    "derive": ("as", "replaces", "description", "unit"),
    "forbid": ("for",),
    "probe": ("verdict", "is", "because"),
    "relabel": ("to",),
    "skip": (),
    "retract": (),
    "note": (),
}


def parse_step(part: Part, source: str) -> Step:
    kind = _kind(part, source)
    step = Section(part, (kind, *_KEYS[kind], *_COMMON_KEYS), source, f"this `{kind}` step")
    common: dict = {key: step.text(key) for key in ("note", "by", "at")}
    common |= {"fingerprint": Fingerprint.parse(step), "place": step.place()}
    conclusion = step.placed_text("for") or None
    if kind == "forbid":
        return Forbid(step.texts(kind) or (step.text(kind, required=True),), conclusion, **common)
    if kind == "probe":
        return _judge(step, common)
    subject = step.text(kind, required=True).strip()
    if kind == "argue":
        exactly, always = _flag(step, "exactly"), _flag(step, "always")
        because, despite, shown, hinted = map(
            step.placed, ("because", "despite", "counter_examples", "hinted")
        )
        return Argue(subject, conclusion, because, despite, exactly, shown, always, hinted, **common)
    if kind == "derive":
        formula = step.placed_text("as", required=True)
        return Derive(
            subject, formula, step.placed("replaces"), step.text("description"), step.text("unit"), **common
        )
    if kind == "relabel":
        return Relabel(subject, step.placed_text("to", required=True), **common)
    if kind == "retract":
        if not (subject.isdecimal() and len(subject) < 10):
            raise AbmlError(f"`{subject}` is not a step's number", "count the steps from 1", step.place())
        return Retract(int(subject), **common)
    return Skip(subject, **common) if kind == "skip" else Note(**common)


def _flag(step: Section, key: str) -> bool:
    with located(step.place(key)):
        return parse_flag(step.text(key) or "false", key)


def _judge(step: Section, common: dict) -> Judge:
    findings = tuple((str(name), step.single(value, name)) for name, value in step.mapping("probe").items())
    with located(step.place("verdict")):
        verdict = find(step.text("verdict", required=True).strip(), VERDICTS, "verdict")
    label, because = step.text("is").strip(), tuple(filter(None, step.texts("because")))
    if not findings:
        raise AbmlError("the probe has no findings", "write `probe: {name: value, ...}`", step.place("probe"))
    if verdict == "impossible" and label:
        raise AbmlError("an impossible probe has no class", "drop `is`", step.place("is"))
    if verdict != "impossible" and not label:
        raise AbmlError("the probe's class is not given", "add `is: CLASS`", step.place("is"))
    if verdict == "wrong" and not because:
        raise AbmlError(
            "no reason is given why the answer is wrong", "list some under `because`", step.place()
        )
    if verdict == "right" and because:
        raise AbmlError("a right answer takes no reasons", "put them under `note`", step.place("because"))
    return Judge(findings, verdict, label, because, **common)


def _kind(part: Part, source: str) -> str:
    keys = list(part) if isinstance(part, Fields) else []
    kinds = [kind for key in keys if (kind := match(key, _KEYS)) and kind != "note"]
    if len(set(kinds)) > 1:
        raise AbmlError(
            f"one step cannot both {kinds[0]} and {kinds[1]}",
            "start each with `- `",
            place(source, part.line),
        )
    strange = [key for key in keys if not match(key, _COMMON_KEYS)]
    if kinds or (keys and not strange):
        return kinds[0] if kinds else "note"
    typed = strange[0] if strange else str(part)[:40]
    raise AbmlError(f"no kind of step `{typed}`", suggestion(typed, _KEYS), place(source, part.line))
