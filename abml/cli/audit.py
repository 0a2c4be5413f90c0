"""`abml audit`"""

from typing import Annotated

from typer import Option

from abml.cli.output import JsonFlag, show, show_json, show_view
from abml.cli.studies import StudyPath, open_study

Top = Annotated[int, Option(min=1, help="How many of each kind to list.")]
AllFlag = Annotated[bool, Option("--all", help="List everything.")]


def audit(study: StudyPath, top: Top = 5, everything: AllFlag = False, as_json: JsonFlag = False) -> None:
    """Check the rules, and test them with imagined patients.

    To judge these probes and record exceptions, type `probes` in `abml refine`.

    Example: abml audit study.yaml --all
    """
    import abml.audit
    from abml.views.audit import audit_view
    from abml.views.blocks import Bullets
    from abml.views.rules import named_rule

    result = abml.audit.audit(open_study(study))
    if as_json:
        show_json(result.as_json())
        return
    rules = [named_rule(result.model, position) for position in range(len(result.model.rules))]
    show_view([Bullets(rules, "Rules"), *audit_view(result, None if everything else top, patients=True)])
    if result.probes:
        show("\nTo judge the probes, start `abml refine` and type `probes`.")
