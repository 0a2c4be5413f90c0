"""Text files as people save them."""

from pathlib import Path

from abml.errors import AbmlError, notify, suggestion

# Unicode, and what Windows saves in western and central Europe and in Cyrillic.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1250", "cp1251"]


def read_text(path: Path, most_bytes: int) -> str:
    """The file's text, with its line endings as they are."""
    return decode(read_bytes(path, most_bytes), path)


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # a pipe's is not known
            content = file.read(-1 if path.is_file() else most_bytes + 1) if size <= most_bytes else b""
    except FileNotFoundError:
        raise AbmlError("there is no such file", _similar_file(path), str(path)) from None
    except (OSError, ValueError) as error:
        cause = "this is a folder" if isinstance(error, IsADirectoryError) else getattr(error, "strerror", "")
        raise AbmlError(f"cannot read it ({cause or error})", place=str(path)) from None
    if max(size, len(content)) > most_bytes:
        raise AbmlError(f"the file is larger than the limit of {most_bytes / 1e6:,.0f} MB", place=str(path))
    return content


def decode(content: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # The ranking takes emoji and symbols for noise, but bytes are hardly ever valid UTF-8 by accident.
    found = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    if found is None:
        raise AbmlError("this is not text in a known encoding", "save it as UTF-8", str(path))
    if found.encoding.startswith("cp") and not content.isascii():
        notify(f"{path}: read as Windows-{found.encoding[2:]}; if accents look wrong, save it as UTF-8")
    return str(found)


def _similar_file(path: Path) -> str:
    hint = suggestion(path.name, (other.name for other in path.parent.glob("*")))
    return hint if hint.startswith("did") else "check the path"
