"""A study as a whole: as it is started, and as it stands."""

from abml.data.attributes import number_text
from abml.errors import counted, listing
from abml.study.history import History
from abml.study.starting.new_study import NewStudy
from abml.views.blocks import BREAK, Block, Bullets, Paragraph, Tabular, joined, strong
from abml.views.rules import model_view
from abml.views.steps import set_aside_view, step_entries


def opening_view(study: History) -> list[Block]:
    header, sealed = study.header, len(study.cohort.sealed_ids)
    cases = counted(len(study.state.task.cases), "case") + (f" ({sealed} more are sealed)" if sealed else "")
    facts = f"{cases}, {counted(len(study.steps), 'step')} so far."
    lines = (strong(header.title or study.path.name), header.description.strip(), facts)
    return [*(Paragraph(line) for line in lines if line), *set_aside_view(study.state)]


def study_view(study: History) -> list[Block]:
    steps = [Bullets(step_entries(study.state), "Steps")] if study.steps else []
    return [*opening_view(study), *model_view(study.model), *steps]


def new_study_view(new: NewStudy) -> list[Block]:
    summary, rows = new.as_json(), []
    for attribute in summary["attributes"]:
        kind, named = attribute["kind"], attribute["values"]
        values = " < ".join(named) if kind == "ordinal" else listing(named, 5)
        span = " to ".join(map(number_text, attribute.get("range", ())))
        rows.append([attribute["name"], kind, str(attribute["unknown"]), span or values])
    blocks: list[Block] = [Tabular(["attribute", "kind", "unknown", "values"], rows, words=4)]
    if new.kept_out:
        title = "Kept out of the rules (to undo it, change the column's `kind` in the study):"
        blocks.append(Bullets([f"{name}: {reason}" for name, reason in new.kept_out.items()], title))
    classes = listing((f"{name} ({size})" for name, size in summary["classes"].items()), 20)
    lines = [
        f"{summary['cases']} cases to learn from, and {summary['sealed']} sealed for evaluation.",
        f"Classes of {summary['target']} among those to learn from: {classes}",
        f"Arguments taken into the history: {summary['arguments']}" if summary["arguments"] else "",
    ]
    return [*blocks, Paragraph(joined(list(filter(None, lines)), BREAK)), *map(Paragraph, new.remarks)]
