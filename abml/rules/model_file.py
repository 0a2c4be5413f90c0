"""A model as versioned JSON: no pickle, and no training rows."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from abml.data.attributes import Attribute
from abml.data.formulas import Derivation
from abml.data.summary import CohortSummary
from abml.data.text import read_text
from abml.errors import AbmlError, located
from abml.files import clear_drafts
from abml.outputs import MODEL
from abml.rules.argument import Argument
from abml.rules.combine import Combiner, Outcomes
from abml.rules.model import Model
from abml.rules.privacy import A_CASE, AnyReason, Privacy
from abml.rules.rule import MOST_POINTS, Rule, rule_name
from abml.rules.sharing import shareable
from abml.rules.syntax import parse_condition, parse_open_reason

MODEL_FORMAT = 2
MAX_MODEL_BYTES = 50_000_000
_AGAIN = "save the model again with `abml learn`"

_Number = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]


class _SavedArgument(msgspec.Struct):
    case: str = msgspec.field(name="argue")
    because: list[str]
    despite: list[str]
    exactly: bool
    note: str
    by: str
    always: bool = False
    source: str = ""
    conclusion: str | None = None  # where it is absent, it and `against` are those of the rule
    against: bool = False


class _SavedRule(msgspec.Struct):
    """The defaults are what format 1, which lacks those keys, meant."""

    conditions: list[str]
    conclusion: str
    quality: Annotated[float, msgspec.Meta(ge=0, le=1)]
    base_rate: _Number
    weight: _Number
    right: int
    wrong: int
    decisive: bool
    exception: bool
    added: list[str]
    stand_in: str
    arguments: list[_SavedArgument]
    against: bool = False
    if_unknown: _Number = 0.0
    doubt: str = ""
    points: Annotated[int, msgspec.Meta(ge=-MOST_POINTS, le=MOST_POINTS)] = 0
    firm: bool | None = None


@dataclass(frozen=True)
class _SavedAttribute(Attribute):
    formula: str = ""


class _SavedPrivacy(msgspec.Struct):
    """In a model that may name patients: what a copy for others has to leave out."""

    ids: list[str] = []
    rare: dict[str, dict[str, int]] = {}


class _SavedModel(msgspec.Struct):
    format: int
    target: str
    id: str | None
    classes: Annotated[list[str], msgspec.Meta(min_length=1)]
    components: dict[str, list[str]]
    combine: Literal["pilar", "best-rule"]
    intercepts: dict[str, _Number]
    costs: dict[str, dict[str, _Number]]
    attributes: list[_SavedAttribute]
    rules: list[_SavedRule]
    remarks: tuple[str, ...]
    notes: Literal["private", "public"] = "private"
    private: _SavedPrivacy = msgspec.field(default_factory=_SavedPrivacy)
    learned_from: CohortSummary | None = None
    stated: list[_SavedRule] | None = None  # where it is absent, each argument has its rule among `rules`


def save_model(model: Model, path: str | os.PathLike[str], *, patients: bool = False) -> None:
    """Only with `patients` does the file hold cases' ids, private notes and rare values."""
    content = model_as_json(model if patients else shareable(model))
    if patients:
        content["private"] = msgspec.to_builtins(_saved_privacy(model))
    MODEL.write(Path(path), json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def _saved_privacy(model: Model) -> _SavedPrivacy:
    arguments = [argument for rule in (*model.rules, *model.stated) for argument in rule.arguments]
    texts = [*model.remarks, *(text for a in arguments for text in (a.note, a.by, a.source))]
    texts += [
        text for attribute in model.attributes.values() for text in (attribute.description, attribute.unit)
    ]
    privacy = model.privacy.concerning(texts, model.attributes)
    rare = {name: dict(values) for name, values in privacy.rare.items()}
    return _SavedPrivacy([case for part in privacy.ids for case in part], rare)


def load_model(path: str | os.PathLike[str]) -> Model:
    clear_drafts(Path(path))
    text = read_text(Path(path), MAX_MODEL_BYTES)
    with located(str(path)):
        try:
            content = json.loads(text)
        except (RecursionError, ValueError) as error:
            raise AbmlError(f"this is not a model file ({error})", _AGAIN) from None
        return model_from_json(content)


def model_as_json(model: Model) -> dict[str, Any]:
    formulas = {derivation.name: {"formula": derivation.formula} for derivation in model.derivations}
    return {
        "format": MODEL_FORMAT,
        "target": model.target,
        "id": model.id_column,
        "classes": model.classes,
        "components": dict(model.outcomes.components),
        "combine": model.combiner.method,
        "intercepts": dict(zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True)),
        "costs": model.costs,
        "attributes": [asdict(a) | formulas.get(name, {}) for name, a in model.attributes.items()],
        "rules": [rule_as_json(_spelled_out(rule, model.attributes)) for rule in model.rules],
        "stated": [rule_as_json(_spelled_out(rule, model.attributes)) for rule in model.stated],
        "remarks": model.remarks,
        "notes": "public" if model.privacy.public_notes else "private",
        "learned_from": model.learned_from and asdict(model.learned_from),
    }


def rule_as_json(rule: Rule) -> dict[str, Any]:
    entry = {name: getattr(rule, name) for name in _SavedRule.__struct_fields__}
    entry["conditions"], entry["added"] = list(map(str, rule.conditions)), list(map(str, rule.added))
    entry["arguments"] = list(map(_saved_argument, rule.arguments))
    if not rule.points:
        del entry["points"]
    return msgspec.to_builtins(entry, enc_hook=lambda v: v.item() if isinstance(v, np.generic) else str(v))


def _spelled_out(rule: Rule, attributes: Mapping[str, Attribute]) -> Rule:
    def each(reasons: tuple[AnyReason, ...]) -> tuple[AnyReason, ...]:
        return tuple(reason.spelled_out(attributes) for reason in reasons)

    arguments = (replace(a, because=each(a.because), despite=each(a.despite)) for a in rule.arguments)
    return replace(rule, conditions=each(rule.conditions), arguments=tuple(arguments))


def _saved_argument(argument: Argument) -> _SavedArgument:
    entry = {name: getattr(argument, name) for name in _SavedArgument.__struct_fields__}
    entry["because"], entry["despite"] = list(map(str, argument.because)), list(map(str, argument.despite))
    return _SavedArgument(**entry)


def model_from_json(content: Any) -> Model:
    version = content.get("format") if isinstance(content, dict) else None
    if isinstance(version, int) and not 1 <= version <= MODEL_FORMAT:
        fix = "upgrade abml-toolkit" if version > MODEL_FORMAT else _AGAIN
        cause = f"the model has format {version}, and this abml reads formats 1 to {MODEL_FORMAT}"
        raise AbmlError(cause, fix)
    try:
        saved = msgspec.convert(content, _SavedModel)
    except msgspec.ValidationError as error:
        raise AbmlError(f"this is not a whole model file: {error}", _AGAIN) from None
    outcomes = Outcomes.checked(saved.classes, saved.components)
    if not saved.intercepts.keys() >= set(outcomes.conclusions):
        raise AbmlError("this is not a whole model file: an intercept is missing", _AGAIN)
    if saved.learned_from and not saved.learned_from.is_possible:
        raise AbmlError(
            "this is not a whole model file: the figures under `learned_from` do not add up", _AGAIN
        )
    attributes, derivations = _attributes(saved)
    rules = [_rule(entry, attributes, outcomes) for entry in saved.rules]
    _check_points(rules)
    wholes = rules if saved.stated is None else [_rule(entry, attributes, outcomes) for entry in saved.stated]
    stated = [replace(r, arguments=(a,)) for r in wholes if not r.exception for a in r.arguments]
    intercepts = tuple(saved.intercepts[name] for name in outcomes.conclusions)
    named = outcomes.find_class
    argued = {a.case for rule in (*rules, *stated) if not rule.exception for a in rule.arguments} - {A_CASE}
    return Model(
        rules=tuple(sorted(rules, key=lambda rule: rule.exception)),
        combiner=Combiner(outcomes, intercepts, saved.combine),
        attributes=attributes,
        derivations=derivations,
        target=saved.target,
        id_column=saved.id,
        costs={named(true): {named(a): cost for a, cost in row.items()} for true, row in saved.costs.items()},
        remarks=saved.remarks,
        privacy=Privacy([[*saved.private.ids, *argued]], saved.private.rare, saved.notes == "public"),
        learned_from=saved.learned_from,
        stated=tuple(stated),
    )


def _check_points(rules: list[Rule]) -> None:
    """Or the printed card and the predictions would disagree."""
    if not (first := next((rule for rule in rules if rule.points), None)):
        return
    scale = first.weight / first.points
    for position, rule in enumerate(rules):
        wanted = [scale * rule.points, scale * round(rule.if_unknown / scale) if scale > 0 else np.nan]
        if not np.allclose([rule.weight, rule.if_unknown], wanted):
            raise AbmlError(f"the weights of {rule_name(position)} do not match the card's points", _AGAIN)


def _attributes(saved: _SavedModel) -> tuple[dict[str, Attribute], tuple[Derivation, ...]]:
    attributes: dict[str, Attribute] = {}
    derivations = []
    for entry in saved.attributes:
        if entry.name in attributes or entry.kind in (None, "ignore"):
            raise AbmlError(f"attribute `{entry.name}` is listed twice, or is of no known kind", _AGAIN)
        stated: dict[str, Any] = {key: part for key, part in vars(entry).items() if key != "formula"}
        # Format 1 read cells to the letter, and still does, so that its probabilities stay.
        attribute = replace(Attribute(**stated), literal=entry.literal or saved.format == 1)
        if entry.formula:
            derivations.append(Derivation.parse(attribute, entry.formula, attributes))
        attributes[entry.name] = derivations[-1].attribute if entry.formula else attribute
    return attributes, tuple(derivations)


def _rule(entry: _SavedRule, attributes: Mapping[str, Attribute], outcomes: Outcomes) -> Rule:
    conclusion = (outcomes.find_class if entry.exception else outcomes.find_conclusion)(entry.conclusion)
    return replace(
        Rule(**msgspec.structs.asdict(entry)),
        conclusion=conclusion,
        conditions=tuple(parse_condition(text, attributes) for text in entry.conditions),
        added=tuple(parse_condition(text, attributes) for text in entry.added),
        arguments=tuple(_argument(saved, conclusion, entry.against, attributes) for saved in entry.arguments),
    )


def _argument(
    saved: _SavedArgument, conclusion: str, against: bool, attributes: Mapping[str, Attribute]
) -> Argument:
    return replace(
        Argument(**msgspec.structs.asdict(saved)),
        conclusion=saved.conclusion or conclusion,
        against=saved.against if saved.conclusion else against,
        because=tuple(parse_open_reason(text, attributes) for text in saved.because),
        despite=tuple(parse_open_reason(text, attributes) for text in saved.despite),
    )
