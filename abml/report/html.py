"""A report as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from abml.report.blocks import Document, printable, slug, spans


def as_html(document: Document) -> str:
    environment = Environment(
        loader=PackageLoader("abml.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "spans": spans,
        "slug": slug,
        "printable": printable,
        "base64": lambda svg: b64encode(svg.encode()).decode(),
        "css_text": lambda text: "".join(f"\\{ord(character):06x}" for character in text),
    }
    return environment.get_template("report.html").render(document=document)
