"""A model that is safe to mail."""

from collections import defaultdict
from dataclasses import replace

from abml.data.attributes import Attribute
from abml.data.formulas import Derivation
from abml.errors import listing, notify
from abml.rules.model import Model


def shareable(model: Model) -> Model:
    """Without cases' ids, private notes and rare values."""
    privacy, named = model.privacy, _named_values(model)
    derived = {derivation.name: derivation for derivation in model.derivations}
    attributes: dict[str, Attribute] = {}
    for name, attribute in model.attributes.items():
        attributes[name] = privacy.attribute(attribute, named[name])
        if name in derived:
            formula = privacy.without_rare(derived[name].formula, derived[name].inputs)
            derived[name] = Derivation.parse(attributes[name], formula, attributes)
            attributes[name] = derived[name].attribute
    if hidden := [name for name in named if any(privacy.rare.get(name, {}).get(v) == 1 for v in named[name])]:
        notify(
            f"a rule names a value of {listing(hidden)} that one person alone has. It is left out, so a case with "
            "it is undecided where that matters; --patients keeps it"
        )
    remarks = (privacy.without_rare(privacy.description(remark), attributes) for remark in model.remarks)
    return replace(
        model,
        rules=tuple(map(privacy.rule, model.rules)),
        attributes=attributes,
        derivations=tuple(derived.values()),
        remarks=tuple(filter(None, remarks)),
        stated=tuple(map(privacy.rule, model.stated)),
    )


def _named_values(model: Model) -> dict[str, set[str]]:
    """By attribute, the values that a rule, a reason or a formula speaks of."""
    named = defaultdict(set)

    def note(name: str, value: str) -> str:
        named[name].add(value)
        return value

    for reason in (reason for rule in (*model.rules, *model.stated) for reason in rule.reasons):
        reason.with_categories(note)
    for derivation in reversed(model.derivations):
        formula = derivation.formula.casefold()
        for name in derivation.inputs:
            named[name] |= {value for value in model.attributes[name].values if value.casefold() in formula}
            named[name] |= named[derivation.name]
    return named
