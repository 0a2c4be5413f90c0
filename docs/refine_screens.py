"""Argue a case of the simulated example in a pseudo-terminal, and put its lines and screens into the tutorial.

Run from the repository's root: python -m docs.refine_screens
"""

import io
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from abml.refine.study import Study
from abml.study.starting.example import copy_example
from benchmarks.window import Window

DOCS = Path(__file__).parent
_SIGNS = ("rigidity_up", "bradykinesia")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = copy_example(Path(folder)).fresh
        blocks, picture = _argue(study, _mixed_case(Study.open(study)))
    page = DOCS / "refine.md"
    text = page.read_text(encoding="utf-8")
    for name, block in blocks.items():
        start = f"<!-- {name} -->\n```text\n"
        before, _, rest = text.partition(start)
        text = f"{before}{start}{block}\n{rest[rest.index('```') :]}"
    page.write_text(text, encoding="utf-8")
    (DOCS / "images").mkdir(exist_ok=True)
    (DOCS / "images" / "refine.svg").write_text(_svg(picture), encoding="utf-8")


def _mixed_case(study: Study) -> str:
    """The most critical one that has both signs."""
    cases = study.cases
    has_signs = [cases[[f"{sign}_left", f"{sign}_right"]].max(axis=1) > 0 for sign in _SIGNS]
    fitting = cases.index[(cases["diagnosis"] == "MT") & has_signs[0] & has_signs[1]]
    return next((c.case for c in study.critical_cases() if c.case in fitting), fitting[0])


def _essential_case(study: Study) -> str:
    """The least understood one that is not slow."""
    cases = study.cases.assign(error=study.at().errors)
    return str(cases.query(f"diagnosis == 'ET' and {_SIGNS[1]} == 'false'")["error"].idxmax())


def _argue(study: Path, case: str) -> tuple[dict[str, str], str]:
    with Window(study, "--by", "A. Reader") as window:
        blocks: dict[str, str] = {}

        def play(name: str, *lines: str, start: str = "") -> None:
            """The page lists the very lines that are typed here, and the screen from `start` on."""
            for line in lines:
                window.enter(line)
            blocks[f"type: {name}"] = "\n".join(lines)
            if start:
                blocks[f"screen: {name}"] = window.text[window.text.rindex(start) :]

        play("case", f"argue {case} for PMT", start=f"── {case} is")
        picture = window.raw[: window.raw.rindex("\r\n")].rpartition("argue for")
        shown = picture[0].rpartition("\r\n")[2] + picture[1] + picture[2]
        first, second = (f"derive {sign} as any({sign}_left > 0, {sign}_right > 0)" for sign in _SIGNS)
        play("derive", first, start=f"── {_SIGNS[0]} in each class")
        play("replace", "replace", second, "replace")
        play("answer", _SIGNS[0], start="── Your rule")
        play("accept", _SIGNS[1], "accept Slow and stiff.", start="Saved step")
        denial = f"it is not PMT, because no {_SIGNS[1]}"
        play("against", f"argue {_essential_case(Study.open(study))}", denial, start="── Your rule")
        blocks["type: against"] += "\naccept"
        window.enter("accept")
        play("object", f"object R{len(Study.open(study).model.rules)}", start="── You object")
    return blocks, f"{shown}\n\x1b[1m{case} is PMT because>\x1b[0m"


def _svg(screen: str) -> str:
    console = Console(file=io.StringIO(), record=True, width=80, force_terminal=True)
    console.print(Text.from_ansi(re.sub(r"\r|\x1b\[[\d;?]*[A-Za-ln-z]", "", screen)), soft_wrap=True)
    svg = console.export_svg(title="abml refine (simulated patients)", unique_id="refine")
    # The reader's own fixed-width font, so that the picture fetches nothing.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.S)
    return svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")


if __name__ == "__main__":
    main()
