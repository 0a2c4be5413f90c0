"""What a study file says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from abml.data.attributes import KINDS, Attribute, as_number, cell_text, find, match
from abml.errors import AbmlError, located
from abml.learn.settings import Settings
from abml.rules.model import Costs
from abml.study.document import Fields, Items, Part, Section, Text, parse_document, place
from abml.study.fingerprint import Fingerprint
from abml.study.impossible import Declared, parse_declared
from abml.study.steps import Step, parse_step

STUDY_FORMAT = 1
_KEYS = (
    "data",
    "format",
    "title",
    "description",
    "notes",
    "id",
    "target",
    "holdout",
    "group",
    "components",
    "costs",
    "impossible",
    "settings",
    "attributes",
    "fingerprint",
    "history",
)


@dataclass(frozen=True)
class Header:
    """Everything but the history. Names are as typed, not yet matched to the table."""

    data: Path
    target: str
    id: str | None = None
    group: str | None = None
    holdout: tuple[str, ...] = ()  # sealed ids, or one path
    components: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    costs: Costs = field(default_factory=dict)
    settings: Settings = Settings()
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    impossible: tuple[Declared, ...] = ()
    title: str = ""
    description: str = ""
    public_notes: bool = False  # whether notes go into models and reports
    literal: frozenset[str] = frozenset()  # columns to read to the letter
    folder: Path = Path()  # what paths are relative to
    fingerprint: Fingerprint | None = None
    places: Mapping[str, str] = field(default_factory=dict, compare=False)  # by key, or `attributes.NAME`

    @property
    def roles(self) -> list[str]:
        """The columns that are no attributes."""
        return [name for name in (self.target, self.id, self.group) if name]

    def place(self, key: str) -> str:
        return self.places.get(key, str(self.data))


def parse_study(text: str, path: Path) -> tuple[Header, tuple[Step, ...]]:
    source = str(path)
    document = parse_document(text, source)
    _check_format(document, source)
    study = Section(document, _KEYS, source, "a study")
    history = study.parts.get("history", Items())
    if not isinstance(history, Items):
        raise AbmlError("`history` is a list of steps", "start each step with `- `", study.place("history"))
    steps = tuple(parse_step(part, source) for part in history if part != "")
    with located(study.place("settings")):
        settings = Settings.from_texts({k: study.single(v, k) for k, v in study.mapping("settings").items()})
    attributes = study.mapping("attributes")
    header = Header(
        data=relative_path(path.parent, study.text("data", required=True)),
        target=study.text("target", required=True),
        id=study.text("id") or None,
        group=study.text("group") or None,
        holdout=study.texts("holdout"),
        components={
            str(name): study.several(held, name) for name, held in study.mapping("components").items()
        },
        costs={str(true): _costs(study, true, row) for true, row in study.mapping("costs").items()},
        settings=settings,
        attributes={str(name): _attribute(study, str(name), part) for name, part in attributes.items()},
        impossible=parse_declared(study),
        title=study.text("title"),
        description=study.text("description"),
        public_notes=_public_notes(study),
        folder=path.parent,
        fingerprint=Fingerprint.parse(study) or next((s.fingerprint for s in steps if s.fingerprint), None),
        places={key: study.place(key) for key in study.lines}
        | {f"attributes.{name}": place(source, name.line) for name in attributes},
    )
    return header, steps


def relative_path(folder: Path, typed: str) -> Path:
    """A study written on Windows opens elsewhere too."""
    return folder / typed.replace("\\", "/").replace("\0", "")


def _public_notes(study: Section) -> bool:
    with located(study.place("notes")):
        return find(study.text("notes") or "private", ("private", "public"), "choice") == "public"


def _check_format(document: Part, source: str) -> None:
    """Before the keys are checked, since a newer format may well have new ones."""
    for key, version in document.items() if isinstance(document, Fields) else ():
        number = as_number(version) if isinstance(version, Text) else None
        if match(key, ["format"]) and number != STUDY_FORMAT:
            fix = (
                "upgrade abml-toolkit"
                if number and number > STUDY_FORMAT
                else f"write `format: {STUDY_FORMAT}`"
            )
            cause = f"the study has format {version}, and this abml reads format {STUDY_FORMAT}"
            raise AbmlError(cause, fix, place(source, key.line))


def _attribute(study: Section, name: str, part: Part) -> Attribute:
    if isinstance(part, Text):  # `comments: ignore`
        line, part = part.line, Fields({Text("kind"): part})
        part.line = line
    keys = ("kind", "values", "unit", "description", "missing", "empty")
    entry = study.inner(part, keys, f"attribute {name}")
    values = tuple(map(cell_text, entry.texts("values")))
    with located(entry.place()):
        kind = KINDS[KINDS.index(find(entry.text("kind"), KINDS, "kind"))] if entry.text("kind") else None
        if len(set(values)) < len(values):
            raise AbmlError(f"a value of {name} is listed twice", "keep one")
        if values and kind == "number":
            raise AbmlError(
                f"{name} is a number, so it takes no `values`", "drop them, or make it an ordinal"
            )
    missing = tuple(map(cell_text, entry.texts("missing"))) if "missing" in entry.lines else None
    empty = cell_text(entry.text("empty")) or None
    return Attribute(name, kind, values, entry.text("unit"), entry.text("description"), missing, empty)


def _costs(study: Section, true: Text, row: Part) -> dict[str, float]:
    numbers = (
        {str(k): as_number(study.single(v, k)) for k, v in row.items()} if isinstance(row, Fields) else {}
    )
    costs = {answer: cost for answer, cost in numbers.items() if cost is not None and 0 <= cost <= 1e12}
    if not numbers or len(costs) < len(numbers):
        fix = f"write `{true}: {{ANSWER: 5}}`, with costs of 0 or more"
        raise AbmlError(f"the costs for {true} cannot be read", fix, place(study.source, true.line))
    return costs
