"""`abml discover`"""

from typing import Annotated

from typer import Option

from abml.cli.audit import AllFlag, Top
from abml.cli.output import JsonFlag, show_json, show_view
from abml.cli.studies import StudyPath, open_study


def discover(
    study: StudyPath,
    length: Annotated[int, Option("--length", "--max-conditions", help="The most conditions in a rule.")] = 3,
    conclusion: Annotated[
        str | None, Option("--conclusion", "--for", metavar="NAME", help="Only rules for this conclusion.")
    ] = None,
    attributes: Annotated[
        list[str] | None, Option(metavar="A,B", help="Only rules that use nothing but these attributes.")
    ] = None,
    involving: Annotated[
        list[str] | None, Option(metavar="A,B", help="Only rules that use all of these attributes.")
    ] = None,
    min_probability: Annotated[float, Option(metavar="P", help="Only rules at least this probable.")] = 0.0,
    alpha: Annotated[float, Option(help="The chance allowed of finding anything in pure noise.")] = 0.05,
    cuts: Annotated[int, Option(help="About how many thresholds to try on each number.")] = 9,
    top: Top = 10,
    everything: AllFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """List every significant short rule, those that the model lacks first.

    Example: abml discover study.yaml --length 2 --min-probability 0.9
    """
    from abml.audit import discovery
    from abml.errors import located
    from abml.views.audit import discovery_view

    opened = open_study(study)
    with located(str(study)):
        found = discovery.discover(
            opened,
            length,
            conclusion=conclusion,
            attributes=attributes or (),
            involving=involving or (),
            min_probability=min_probability,
            alpha=alpha,
            cuts=cuts,
        )
    if as_json:
        show_json(found.as_json())
    else:
        show_view(discovery_view(found, None if everything else top, patients=True))
