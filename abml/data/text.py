"""Text files as people save them."""

import codecs
import io
import re
from itertools import filterfalse, islice
from pathlib import Path

from abml.errors import AbmlError, did_you_mean, notify

CODE_PAGES = ("cp1252", "cp1250", "cp1251")  # Windows in western and central Europe, and in Cyrillic
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", *CODE_PAGES]
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ACCENTED_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][A-Za-z\x80-\xff]*")
_SAMPLE_WORDS = 2000


def read_text(path: Path, most_bytes: int) -> str:
    """The file's text, with its line endings as they are."""
    return decode(read_bytes(path, most_bytes), path)


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # a pipe's is not known
            content = file.read(-1 if path.is_file() else most_bytes + 1) if size <= most_bytes else b""
    except FileNotFoundError:
        fix = did_you_mean(path.name, (other.name for other in path.parent.glob("*")), "check the path")
        raise AbmlError("there is no such file", fix, str(path)) from None
    except (OSError, ValueError) as error:
        cause = "this is a folder" if isinstance(error, IsADirectoryError) else getattr(error, "strerror", "")
        raise AbmlError(f"cannot read it ({cause or error})", place=str(path)) from None
    if max(size, len(content)) > most_bytes:
        raise AbmlError(f"the file is larger than the limit of {most_bytes / 1e6:,.0f} MB", place=str(path))
    return content


def decode(content: bytes, path: Path) -> str:
    encoding = encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        place = f"{path}, line {line}"
        raise AbmlError("this is not text in one known encoding", "save it as UTF-8", place) from None
    if encoding.startswith("cp"):
        notify(f"{path}: read as Windows-{encoding[2:]}; if accents look wrong, save it as UTF-8")
    return text


def encoding_of(content: bytes) -> str:
    if not (sample := _sample(content)):  # the detector is slow to load
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _sample(content: bytes) -> bytes:
    """The words beyond ASCII, wherever they stand: the detector knows prose, and ids and commas mislead it."""
    if content.startswith(_BYTE_ORDER_MARKS):
        return content
    lines = filterfalse(bytes.isascii, io.BytesIO(content))
    words = (word[0] for line in lines for word in _ACCENTED_WORD.finditer(line))
    return b"".join(b" %s " % word for word in islice(words, _SAMPLE_WORDS))
