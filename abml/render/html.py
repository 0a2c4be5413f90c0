"""Blocks as HTML, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from abml.views.blocks import Block, Document, printable, slug, spans

_TEMPLATES = Environment(
    loader=PackageLoader("abml.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "kind": lambda block: type(block).__name__,
    "spans": spans,
    "slug": slug,
    "printable": printable,
    "base64": lambda svg: b64encode(svg.encode()).decode(),
    "css_text": lambda text: "".join(f"\\{ord(character):06x}" for character in text),
}


def as_html(document: Document) -> str:
    return _TEMPLATES.get_template("report.html").render(document=document)


def as_html_fragment(blocks: Sequence[Block]) -> str:
    """For a page that is not ours, whose other parts it leaves as they are."""
    return _TEMPLATES.get_template("fragment.html").render(blocks=blocks)


def from_template(name: str, **values: object) -> str:
    """A page with a template of its own, which may hold a script."""
    return _TEMPLATES.get_template(name).render(values)
