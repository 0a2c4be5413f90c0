"""A learning case: its class, what the model believes of it and why, and its values."""

from collections.abc import Collection, Sequence
from itertools import groupby, islice, zip_longest

import numpy as np

from abml.data.sides import describe
from abml.errors import counted, listing
from abml.refine.agenda import Turn
from abml.refine.critical import CriticalCase, contradictions
from abml.refine.telling import most_telling
from abml.rules.condition import TRUE
from abml.study.snapshot import Snapshot
from abml.views import blocks
from abml.views.blocks import Block, Bullets, Paragraph, Text, advice, entry, joined, soft, strong
from abml.views.rules import named_rule, rule_code, rule_entry
from abml.views.strips import strips, value_text

LEGEND = "━ middle half of the class  ● L R this case  █ share with the same value"
_MOST_RULES, _MOST_CLASSES, _MOST_ATTRIBUTES = 3, 4, 200
_MOST_CONTRADICTING = 6


def case_view(snapshot: Snapshot, row: int, width: int, turn: Turn | None = None) -> list[Block]:
    """The values are ranked for the conclusion that the `turn` asks about."""
    belief, fired = _belief(snapshot, row)
    aside = (
        f"argue {_sides(snapshot.task.outcomes.conclusions_of(turn.label), turn.conclusions, ', then ')}"
        if turn
        else "for reference"
    )
    through = f", through {counted(len(fired), 'rule')}" if fired else ", since no rule covers it"
    return [
        _title(snapshot, row, aside),
        *([Paragraph([soft("Picked because "), turn.why])] if turn and turn.why else []),
        Paragraph([belief, through, advice(" ({why} lists all)." if len(fired) > _MOST_RULES else ".")]),
        Bullets([named_rule(snapshot.model, position) for position in fired[:_MOST_RULES]]),
        *values_view(snapshot, row, turn.conclusions[0] if turn else None, width),
    ]


def why_view(snapshot: Snapshot, row: int) -> list[Block]:
    belief, fired = _belief(snapshot, row)
    beliefs = [Paragraph([belief, "."])]
    if not np.isnan(snapshot.errors[row]):
        shares = _shares(snapshot, snapshot.held_out[row], row)
        beliefs.append(Paragraph(["Left out of learning, it gets ", shares, "."]))
    entries = [rule_entry(snapshot.model, position) for position in fired]
    title = "These rules cover it, the strongest first:" if fired else "No rule covers it."
    return [_title(snapshot, row, "why"), *beliefs, Bullets(entries, title)]


def critical_view(cases: Sequence[CriticalCase]) -> list[Block]:
    if not cases:
        return [Paragraph([strong("Nothing is left to argue: "), "no remaining case is misclassified."])]
    entries = []
    for case in cases:
        task = f" is {case.label}; error {case.error:.2f}. Argue {_sides(case.explain, case.questions, ' and ')}."
        if case.blamed:
            task += f" It is chosen for {case.problem}, whose error is {case.problem_error:.2f}."
        entries.append(entry([strong(case.case), task], case.why))
    return [blocks.Heading("The cases most worth arguing", "worst mistake first"), Bullets(entries)]


def contradictions_view(snapshot: Snapshot) -> list[Block]:
    """Where the cases go against the rules that the expert stated."""
    entries = []
    for rule, wrong in contradictions(snapshot):
        cases = listing(snapshot.task.cases.ids[wrong].tolist(), _MOST_CONTRADICTING)
        entries.append(
            entry(
                rule_code(rule), f"wrong for {rule.wrong:,} of its {counted(rule.covered, 'case')}: {cases}"
            )
        )
    return [Bullets(entries, "Cases that contradict the rules you stated:")] if entries else []


def values_view(
    snapshot: Snapshot, row: int, conclusion: str | None, width: int, only: Collection[str] = ()
) -> list[Block]:
    """The most telling first, each beside its place in the case's own class and the likeliest others."""
    task, cases = snapshot.task, snapshot.task.cases
    groups = most_telling(snapshot.state, row, conclusion, only)
    shown = islice(groups.items(), _MOST_ATTRIBUTES)
    texts = {title: [value_text(cases, name, row) for name in names] for title, names in shown}
    likeliest = np.argsort(-np.nan_to_num(snapshot.held_out[row]), kind="stable").tolist()
    labels = sorted(list(dict.fromkeys([task.labels[row], *likeliest]))[:_MOST_CLASSES])
    classes = [(task.labels == label) & (np.arange(len(cases)) != row) for label in labels]
    sides = ["left", "right"] if any(len(own) > 1 for own in texts.values()) else ["value"]
    columns = zip_longest(*([title, *own] for title, own in texts.items()), fillvalue="")
    taken = sum(max(map(len, column)) + 1 for column in columns)
    strip = int(np.clip((width - taken) // len(labels) - 2, 7, 13))
    rows: list[blocks.TableRow] = []
    for title, own in texts.items():
        values: list[Text] = [*map(strong, own), ""]
        rows.append([title, *values[: len(sides)], *strips(cases, groups[title], row, classes, strip)])
        if meaning := describe(*(cases.attributes[name] for name in groups[title])):
            rows.append(blocks.Aside(meaning))
    if len(groups) > len(texts):
        rows.append(blocks.Band(f"And {len(groups) - len(texts):,} that tell less; `find` looks one up."))
    header = ["attribute", *sides, *(task.outcomes.classes[label][:strip] for label in labels)]
    return [blocks.Tabular(header, rows, words=1 + len(sides), align="left")]


def _sides(held: Collection[str], conclusions: Sequence[str], link: str) -> str:
    runs = groupby(conclusions, lambda name: "for" if name in held else "against")
    return link.join(f"{side} {link.join(names)}" for side, names in runs)


def _title(snapshot: Snapshot, row: int, aside: str) -> Block:
    label = snapshot.model.class_words(snapshot.task.label(row))
    return blocks.Heading(f"{snapshot.task.cases.ids[row]} is {label}", aside)


def _belief(snapshot: Snapshot, row: int) -> tuple[Text, list[int]]:
    """The model's probabilities in words, and the positions of the rules that fire, strongest first."""
    model, truth = snapshot.model, snapshot.truth[:, [row]]

    def strength(position: int) -> tuple[int, bool, float]:
        """The latest exception decides alone; decisive rules come next."""
        rule = model.rules[position]
        return position + 1 if rule.exception else 0, rule.decisive, abs(rule.weight)

    positions = sorted(np.flatnonzero(truth == TRUE).tolist(), key=strength, reverse=True)
    return ["The model believes ", _shares(snapshot, model.probabilities(truth)[0], row)], positions


def _shares(snapshot: Snapshot, probabilities: np.ndarray, row: int) -> Text:
    model, likeliest = snapshot.model, np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES]
    first, *others = (f"{model.class_words(model.classes[c])} {probabilities[c]:.0%}" for c in likeliest)
    is_right = likeliest[0] == snapshot.task.labels[row]
    return joined([blocks.Span(first, "good" if is_right else "bad"), *others], ", ")
