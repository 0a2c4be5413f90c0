"""Text files as people save them."""

from pathlib import Path


def read_text(path: Path, most_bytes: int) -> str:
    """The file's text, with its line endings as they are."""
    return path.read_bytes()[:most_bytes].decode("utf-8-sig")
