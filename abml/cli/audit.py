"""`abml audit`"""

from typing import Annotated

import typer

from abml.cli.output import JsonFlag, show, show_json
from abml.cli.studies import StudyPath, open_study

Top = Annotated[int, typer.Option(min=1, help="How many of each kind to list.")]
AllFlag = Annotated[bool, typer.Option("--all", help="List everything.")]


def audit(study: StudyPath, top: Top = 5, everything: AllFlag = False, as_json: JsonFlag = False) -> None:
    """Check the rules, and test them with imagined patients.

    To judge these probes and record exceptions, type `probes` in `abml refine`.

    Example: abml audit study.yaml --all
    """
    from abml import audit as auditing
    from abml.terminal.audit import audit_lines

    result = auditing.audit(open_study(study))
    if as_json:
        show_json(result.as_json())
        return
    show("\n".join(audit_lines(result, None if everything else top)))
    if result.probes:
        show("\nTo judge the probes, start `abml refine` and type `probes`.")
