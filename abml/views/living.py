"""A changed table, and two experts' studies side by side."""

from collections.abc import Sequence

from abml.errors import counted, listing
from abml.study.living.comparing import Agreement, Comparison
from abml.study.living.differences import Correction
from abml.study.living.updating import PendingUpdate
from abml.views.blocks import Block, Bullets, Heading, Notice, Paragraph, Tabular, Text, entry
from abml.views.steps import set_aside_view, trend_text

_MOST_LISTED = 40
_TOPICS = {
    "arguments": "Arguments and stated rules",
    "attributes": "Derived attributes",
    "advice": "Relabelling, bans, trends, vetoes and probes",
    "rules": "The models' rules",
}


def update_view(pending: PendingUpdate) -> list[Block]:
    if not pending.is_needed:
        return [Paragraph("The table is as the study knows it, so there is nothing to update.")]
    step, cohort = pending.step, pending.state.cohort
    moves = {
        "Added, to learn from": step.added,
        "Added, and sealed": step.sealed,
        "Removed": step.former_cases,
    }
    lines = [
        f"{what} ({len(cases):,}): {listing(cases, _MOST_LISTED)}" for what, cases in moves.items() if cases
    ]
    lines += [f"New values of {name}: {listing(values)}" for name, values in pending.new_values.items()]
    blocks: list[Block] = [Bullets(lines or ["No case is added or removed."], f"In {step.table}:")]
    if corrections := pending.differences.corrections:
        blocks.append(
            Bullets(_some(list(map(_correction, corrections))), "Corrected, among the unsealed cases:")
        )
    if step.foreseen:
        blocks.append(Paragraph(f"Of the cases added to learn from, {step.foreseen}."))
    total = f"The study will have {counted(len(cohort.task.cases), 'case')} to learn from"
    closing = Paragraph(f"{total}, and {len(cohort.sealed_ids):,} sealed.")
    return [*blocks, *set_aside_view(pending.state), *map(Notice, pending.remarks), closing]


def _correction(correction: Correction) -> str:
    case, column, before, after = correction
    if not (case and column):
        return f"{case}: several cells" if case else f"some cells of {column}"
    was = "is now" if before is None else f"was {before or 'empty'}, and is now"
    return f"{case}: {column} {was} {after or 'empty'}"


def comparison_view(comparison: Comparison) -> list[Block]:
    names = [str(study.path) for study in comparison.studies]
    scores = [
        entry(f"{name}: {counted(len(study.steps), 'step')}, {counted(len(study.model.rules), 'rule')}.")
        for name, study in zip(names, comparison.studies, strict=True)
    ]
    trends = [trend_text(list(filter(None, [study.at().score]))) for study in comparison.studies]
    blocks: list[Block] = [Bullets([[own, " ", trend] for own, trend in zip(scores, trends, strict=True)])]
    for topic, agreement in comparison.topics.items():
        if parts := _agreement(agreement, names):
            blocks += [Heading(_TOPICS[topic]), *parts]
    differing = comparison.differing
    count = f"The models answer {len(differing):,} of the {counted(comparison.cases, 'learning case')} differently."
    blocks += [Heading("Answers"), Paragraph(count)]
    if differing:
        caption = f"The first {_MOST_LISTED}; --json lists all." if len(differing) > _MOST_LISTED else ""
        blocks.append(Tabular(["case", "in the table", *names], differing[:_MOST_LISTED], caption, words=4))
    return blocks


def _agreement(agreement: Agreement, names: Sequence[str]) -> list[Block]:
    differing = [entry(f"{names[0]}: {one}", f"{names[1]}: {other}") for one, other in agreement.differing]
    groups: dict[str, Sequence[Text]] = {"Both agree on": agreement.both, "They differ on": differing}
    blocks: list[Block] = [Bullets(items, f"{title}:") for title, items in groups.items() if items]
    return blocks + [
        Bullets(own, f"Only {name}:") for name, own in zip(names, agreement.only, strict=True) if own
    ]


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return lines[:_MOST_LISTED] + ([f"and {rest:,} more, which --json lists"] if rest > 0 else [])
