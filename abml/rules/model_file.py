"""A model as versioned JSON: no pickle, and no training rows."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from abml.data.attributes import Attribute, find
from abml.data.formulas import Derivation
from abml.data.text import read_text
from abml.errors import AbmlError, located
from abml.files import clear_drafts
from abml.outputs import MODEL
from abml.rules.argument import Argument
from abml.rules.combine import COMBINERS, Combiner, Outcomes
from abml.rules.model import Model
from abml.rules.privacy import Privacy
from abml.rules.rule import Rule
from abml.rules.sharing import shareable
from abml.rules.syntax import parse_condition, parse_open_reason

MODEL_FORMAT = 2
MAX_MODEL_BYTES = 50_000_000
_AGAIN = "save the model again with `abml learn`"


def save_model(model: Model, path: str | os.PathLike[str], *, patients: bool = False) -> None:
    """Only with `patients` does the file hold cases' ids, private notes and rare values."""
    content = model_as_json(model if patients else shareable(model))
    MODEL.write(Path(path), json.dumps(content, indent=2, ensure_ascii=False) + "\n")


def load_model(path: str | os.PathLike[str]) -> Model:
    clear_drafts(Path(path))
    text = read_text(Path(path), MAX_MODEL_BYTES)
    with located(str(path)):
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            raise AbmlError(
                f"this is not a model file ({error.msg})", _AGAIN, f"{path}, line {error.lineno}"
            ) from None
        except (RecursionError, ValueError):
            raise AbmlError("this is not a model file", _AGAIN) from None
        return model_from_json(content)


def model_as_json(model: Model) -> dict[str, Any]:
    formulas = {derivation.name: {"formula": derivation.formula} for derivation in model.derivations}
    return {
        "format": MODEL_FORMAT,
        "target": model.target,
        "id": model.id_column,
        "classes": list(model.classes),
        "components": {name: list(members) for name, members in model.outcomes.components.items()},
        "combine": model.combiner.method,
        "intercepts": dict(zip(model.outcomes.conclusions, model.combiner.intercepts, strict=True)),
        "costs": {true: dict(row) for true, row in model.costs.items()},
        "attributes": [
            _attribute_as_json(attribute) | formulas.get(name, {})
            for name, attribute in model.attributes.items()
        ],
        "rules": [rule_as_json(rule) for rule in model.rules],
        "remarks": list(model.remarks),
        "notes": "public" if model.privacy.public_notes else "private",
    }


def _attribute_as_json(attribute: Attribute) -> dict[str, Any]:
    return {key: list(part) if isinstance(part, tuple) else part for key, part in asdict(attribute).items()}


def rule_as_json(rule: Rule) -> dict[str, Any]:
    return {
        "conditions": [str(condition) for condition in rule.conditions],
        "conclusion": rule.conclusion,
        "against": rule.against,
        "quality": rule.quality,
        "base_rate": rule.base_rate,
        "weight": rule.weight,
        "if_unknown": rule.if_unknown,
        "right": rule.right,
        "wrong": rule.wrong,
        "decisive": rule.decisive,
        "exception": rule.exception,
        "added": [str(condition) for condition in rule.added],
        "stand_in": rule.stand_in,
        "doubt": rule.doubt,
        "arguments": [
            {
                "argue": argument.case,
                "because": [str(reason) for reason in argument.because],
                "despite": [str(reason) for reason in argument.despite],
                "exactly": argument.exactly,
                "always": argument.always,
                "note": argument.note,
                "by": argument.by,
            }
            for argument in rule.arguments
        ],
    }


def model_from_json(content: Any) -> Model:
    if (version := _get(content, "format", int)) == 1:
        content = _from_format_1(content)
    elif version != MODEL_FORMAT:
        fix = "upgrade abml-toolkit" if version > MODEL_FORMAT else _AGAIN
        raise AbmlError(
            f"the model has format {version}, and this abml reads formats 1 to {MODEL_FORMAT}", fix
        )
    classes, components = _items(content, "classes", str), _get(content, "components", dict)
    if not classes or len(set(classes)) < len(classes):
        raise AbmlError("`classes` is empty or repeats a class", _AGAIN)
    outcomes = Outcomes.checked(classes, {name: _items(components, name, str) for name in components})
    intercepts = tuple(_number(_get(content, "intercepts", dict), name) for name in outcomes.conclusions)
    attributes, derivations = _attributes(_items(content, "attributes", dict))
    costs = _get(content, "costs", dict)
    rules = [_rule(entry, attributes, outcomes) for entry in _items(content, "rules", dict)]
    return Model(
        rules=tuple(sorted(rules, key=lambda rule: rule.exception)),
        combiner=Combiner(outcomes, intercepts, find(_get(content, "combine", str), COMBINERS, "combiner")),
        attributes=attributes,
        derivations=derivations,
        target=_get(content, "target", str),
        id_column=_get(content, "id", str | None),
        costs={
            outcomes.find_class(true): {
                outcomes.find_class(a): _number(costs[true], a) for a in _get(costs, true, dict)
            }
            for true in costs
        },
        remarks=_items(content, "remarks", str),
        privacy=Privacy(public_notes=content.get("notes") == "public"),
    )


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Its rules were all for their conclusion, and added nothing on an unknown value. None was a law.

    It read cells to the letter, and still does, so that its probabilities stay.
    """
    rules = [
        {
            **rule,
            "against": False,
            "if_unknown": 0,
            "doubt": "",
            "arguments": [{**argument, "always": False} for argument in _items(rule, "arguments", dict)],
        }
        for rule in _items(content, "rules", dict)
    ]
    attributes = [{**attribute, "literal": True} for attribute in _items(content, "attributes", dict)]
    return {**content, "rules": rules, "attributes": attributes}


def _attributes(entries: tuple[dict[str, Any], ...]) -> tuple[dict[str, Attribute], tuple[Derivation, ...]]:
    attributes: dict[str, Attribute] = {}
    derivations = []
    for entry in entries:
        name, kind = _get(entry, "name", str), _get(entry, "kind", str)
        if name in attributes or kind not in ("number", "category", "ordinal"):
            raise AbmlError(f"attribute `{name}` is listed twice, or is of no known kind", _AGAIN)
        attribute = Attribute(
            name,
            kind,
            _items(entry, "values", str),
            _get(entry, "unit", str),
            _get(entry, "description", str),
            _items(entry, "missing", str) if entry.get("missing") else None,
            _get(entry, "empty", str) if entry.get("empty") else None,
            _get(entry, "suffix", str) if entry.get("suffix") else "",
            _range(entry) if entry.get("range") else None,
            entry.get("literal") is True,
        )
        if "formula" in entry:
            derivations.append(Derivation.parse(attribute, _get(entry, "formula", str), attributes))
            attribute = derivations[-1].attribute
        attributes[name] = attribute
    return attributes, tuple(derivations)


def _range(entry: dict[str, Any]) -> tuple[float, float]:
    ends = _get(entry, "range", list)
    if len(ends) != 2 or not all(isinstance(end, int | float) for end in ends) or not ends[0] <= ends[1]:
        raise AbmlError(f"the `range` of `{entry['name']}` is not a low and a high number", _AGAIN)
    return float(ends[0]), float(ends[1])


def _rule(entry: dict[str, Any], attributes: Mapping[str, Attribute], outcomes: Outcomes) -> Rule:
    exception = _get(entry, "exception", bool)
    conclusion = (outcomes.find_class if exception else outcomes.find_conclusion)(
        _get(entry, "conclusion", str)
    )
    if not 0 <= _number(entry, "quality") <= 1:
        raise AbmlError("a rule's `quality` is not between 0 and 1", _AGAIN)
    return Rule(
        conditions=tuple(parse_condition(text, attributes) for text in _items(entry, "conditions", str)),
        conclusion=conclusion,
        quality=_number(entry, "quality"),
        base_rate=_number(entry, "base_rate"),
        weight=_number(entry, "weight"),
        right=_get(entry, "right", int),
        wrong=_get(entry, "wrong", int),
        arguments=tuple(_argument(a, conclusion, attributes) for a in _items(entry, "arguments", dict)),
        added=tuple(parse_condition(text, attributes) for text in _items(entry, "added", str)),
        decisive=_get(entry, "decisive", bool),
        stand_in=_get(entry, "stand_in", str),
        exception=exception,
        against=_get(entry, "against", bool),
        if_unknown=_number(entry, "if_unknown"),
        doubt=_get(entry, "doubt", str),
    )


def _argument(entry: dict[str, Any], conclusion: str, attributes: Mapping[str, Attribute]) -> Argument:
    return Argument(
        case=_get(entry, "argue", str),
        conclusion=conclusion,
        because=tuple(parse_open_reason(text, attributes) for text in _items(entry, "because", str)),
        despite=tuple(parse_open_reason(text, attributes) for text in _items(entry, "despite", str)),
        exactly=_get(entry, "exactly", bool),
        note=_get(entry, "note", str),
        by=_get(entry, "by", str),
        always=_get(entry, "always", bool),
    )


def _get(entry: Any, key: str, kind: Any) -> Any:
    if not isinstance(entry, dict) or key not in entry or not isinstance(entry[key], kind):
        raise AbmlError(f"this is not a whole model file: `{key}` is missing or of the wrong type", _AGAIN)
    return entry[key]


def _items(entry: Any, key: str, kind: type) -> tuple[Any, ...]:
    return tuple(_get({key: item}, key, kind) for item in _get(entry, key, list))


def _number(entry: Any, key: str) -> float:
    number = _get(entry, key, int | float)
    if abs(number) > 1e12 or math.isnan(number):
        raise AbmlError(f"`{key}` is not a usable number", _AGAIN)
    return float(number)
