"""One page that answers for one patient, offline. Its script works the graph out, and knows nothing of rules."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256

import numpy as np

from abml.data.attributes import OTHER_VALUE, Attribute, number_text
from abml.data.ranges import is_flag
from abml.data.words import attribute_words, value_words
from abml.render.exports.description import Description
from abml.render.exports.graph import Expr, in_order
from abml.render.html import from_template
from abml.rules.card import totals
from abml.rules.model import Model, with_sources
from abml.rules.rule import rule_name
from abml.views.card import card_view
from abml.views.exports import CAUTION, choices, component_lines, derived_lines, hint, reasons, usual_range
from abml.views.numbers import whole
from abml.views.rules import rule_figures, rule_sentence

_TRIALS = 12  # values across a number's range, besides those at its thresholds
_UNLISTED = "another value"


def as_calculator(description: Description) -> str:
    model, script = description.model, from_template("calculator.js")
    sums = totals(model) if model.is_card else []
    points = {line.position: whole(line.points, plus=True) for total in sums for line in total.lines}
    fields = [
        {
            "label": attribute_words(attribute.name, model.attributes),
            "name": attribute.name,
            "hint": hint(attribute) if attribute.range else "",
            "unit": attribute.unit,
            "options": _options(attribute),
            # A phone's pad of digits has no minus.
            "keys": "decimal" if (usual := usual_range(attribute)) and usual[0] >= 0 else "text",
        }
        for attribute in model.inputs
    ]
    rules = [
        {
            "name": rule_name(at),
            "points": points.get(at),
            "sentence": rule_sentence(rule, model, model.attributes),
            "figures": rule_figures(rule, model),
            "reasons": reasons(rule, model),
        }
        for at, rule in enumerate(model.rules)
    ]
    return from_template(
        "calculator.html",
        model=model,
        caution=CAUTION,
        fields=fields,
        rules=rules,
        components=component_lines(model),
        derived=derived_lines(model),
        totals=[model.conclusion_words(total.conclusion) for total in sums],
        card=card_view(model) if sums else [],
        program=_program(description, list(map(description.points, sums))),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _program(description: Description, sums: list[Expr]) -> dict[str, object]:
    """The graph as a list, in which each expression names its inputs by their places."""
    model, results, firings = description.model, description.results, description.firings
    findings = [description.findings[attribute.name] for attribute in model.inputs]
    watched = [
        *results.values(),
        description.answer,
        *sums,
        *(e for finding in findings for e in (finding.known, finding.doubted)),
        *(e for f in firings for e in (f.fires, f.possible)),
    ]
    at = {expr: place for place, expr in enumerate(in_order(watched))}
    sources = [with_sources(rule.attributes, model.derivations) for rule in model.rules]
    return {
        "graph": [[expr.op, [at[one] for one in expr.inputs], expr.value] for expr in at],
        "classes": model.classes,
        "prediction": at[results["prediction"]],
        "why": at[description.why],
        "answer": at[description.answer],
        "probabilities": [at[share] for share in description.probabilities],
        "totals": [at[total] for total in sums],
        "rules": [{"fires": at[one.fires], "possible": at[one.possible]} for one in firings],
        "findings": [
            {
                "name": attribute.name,
                "known": at[finding.known],
                "doubted": at[finding.doubted],
                "blank": "" if attribute.empty is None else "#N/A",  # an empty tick box would be a no
                "trials": list(dict.fromkeys(_trials(attribute, model))),
                "rules": [number for number, names in enumerate(sources) if attribute.name in names],
            }
            for attribute, finding in zip(model.inputs, findings, strict=True)
        ],
    }


def _options(attribute: Attribute) -> list[tuple[str, str]]:
    """Cells and their words; none for a number that is typed."""
    if attribute.kind == "number":
        return []
    options = [(value, value_words(value, attribute)) for value in choices(attribute)]
    has_more = len(options) < len(attribute.values) and OTHER_VALUE in attribute.values
    return [*options, (_UNLISTED, _UNLISTED)] if has_more else options


def _trials(attribute: Attribute, model: Model) -> Iterator[str]:
    """The values to try for an unknown finding, to see what examining it could do."""
    if attribute.kind != "number":
        yield from choices(attribute)
        return
    edges = np.unique(model.edges.get(attribute.name) or [0.0])
    low, high = attribute.range or (edges[0] - abs(edges[0]) - 1, edges[-1] + abs(edges[-1]) + 1)
    # The range is rounded outwards, so its ends are no patient's values.
    spread = np.linspace(low, high, _TRIALS + 2)[1:-1]
    stops = np.unique([low, *edges, high])
    numbers = [0.0, 1.0] if is_flag((low, high)) else [*spread, *stops[1:-1], *(stops[:-1] + stops[1:]) / 2]
    yield from (number_text(float(f"{number:.12g}")) for number in numbers if low <= number <= high)
