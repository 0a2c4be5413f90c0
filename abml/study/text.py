"""A study file's content: what it says, the same with a change, and saving that so that nothing is lost."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from abml.data.attributes import match
from abml.data.text import decode, encoding_of, read_bytes
from abml.errors import AbmlError
from abml.files import clear_drafts, write_atomically
from abml.study.file.append import flow, plain, saved_with_step
from abml.study.file.document import MAX_STUDY_BYTES, Fields, Items, Part, from_python, parse_document
from abml.study.file.entries import with_entry
from abml.study.file.header import Header, read_header
from abml.study.state import Step
from abml.study.steps import read_step
from abml.study.steps.update import Update


@dataclass(frozen=True)
class StudyText:
    path: Path
    content: bytes

    @classmethod
    def read(cls, path: Path) -> "StudyText":
        clear_drafts(path)
        return cls(path, read_bytes(path, MAX_STUDY_BYTES))

    def written(self) -> tuple[Header, list[Part]]:
        """The header, and the steps as they are written."""
        header = read_header(self._document(), self.path.parent)
        if header.history and not isinstance(header.history, Items):
            raise AbmlError(
                "`history` is a list of steps", "start each step with `- `", header.place("history")
            )
        return replace(header, history=()), [part for part in header.history if part != ""]

    def parse(self) -> tuple[Header, tuple[Step, ...]]:
        header, parts = self.written()
        steps = tuple(map(read_step, parts))
        recorded = next((step.fingerprint for step in steps if step.fingerprint), None)
        header = replace(header, fingerprint=header.fingerprint or recorded)
        return header_after(header, steps), steps

    def with_step(self, step: Mapping[str, Any]) -> "StudyText":
        """It is saved without empty keys, and with flags in place of their text."""
        part = from_python(step)
        parsed = read_step(part)
        entry = {key: value for key, value in plain(part).items() if value not in ("", [])}
        entry |= {key: True for key in entry if getattr(parsed, key, None) is True}
        return replace(self, content=saved_with_step(self.content, entry, str(self.path)))

    def with_entry(self, keys: Sequence[str], value: str) -> "StudyText":
        """The file keeps its encoding, unless that lacks one of the new letters."""
        encoding = encoding_of(self.content)
        text = with_entry(self.content.decode(encoding), str(self.path), keys, value)
        fits = text.encode(encoding, "replace").decode(encoding) == text
        return replace(self, content=text.encode(encoding if fits else "utf-8"))

    def with_values(self, name: str, values: Sequence[str]) -> "StudyText":
        """With another list of an attribute's values."""
        document = self._document()
        assert isinstance(document, Fields)
        heading = next(key for key in document if match(key, ["attributes"]))
        attributes = document[heading]
        assert isinstance(attributes, Fields)
        own = next(key for key in attributes if match(key, [name]))
        entry = {key: part for key, part in plain(attributes[own]).items() if not match(key, ["values"])}
        entry["values"] = list(values)
        if len({heading.line, *(key.line for key in attributes)}) > len(
            attributes
        ):  # each on a line of its own
            return self.with_entry(["attributes", name], f" {flow(entry)}")
        return self.with_entry(["attributes"], f" {flow(plain(attributes) | {str(own): entry})}")

    def with_set_aside(self, numbers: Collection[int]) -> "StudyText":
        if set(numbers) == set(self.written()[0].set_aside):
            return self
        return self.with_entry(["set_aside"], f" {sorted(numbers)}")

    def require(self, steps: Sequence[Step]) -> None:
        """That it reads back as these steps, and can be opened again."""
        try:
            if len(self.content) <= MAX_STUDY_BYTES and self.parse()[1] == tuple(steps):
                return
        except (AbmlError, UnicodeError):
            pass
        fix = "end the file with `history:` and its steps, each starting with `- `"
        raise AbmlError("the step cannot be added to this file as it is laid out", fix, str(self.path))

    def save_over(self, earlier: "StudyText") -> None:
        with writing(self.path):
            if read_bytes(self.path, MAX_STUDY_BYTES) != earlier.content:
                raise AbmlError("the study was changed meanwhile", "run this again", str(self.path))
            write_atomically(self.path, self.content)

    def _document(self) -> Part:
        return parse_document(decode(self.content, self.path), str(self.path))


def header_after(header: Header, steps: Sequence[Step]) -> Header:
    """With what the updates among these steps have done to single cases."""
    updates = [(number, step) for number, step in enumerate(steps, 1) if isinstance(step, Update)]
    former = tuple(case for _, step in updates for case in step.former_cases)
    reclassified = {case: number for number, step in updates for case in step.reclassified}
    return replace(header, former=former, reclassified=reclassified)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """One writer at a time, from reading the file to replacing it."""
    from filelock import FileLock

    with FileLock(path.resolve().with_name(f".{path.name}.write.lock")):
        yield
