"""A validation in words and tables, for the report and the terminal alike."""

from abml.data.summary import FEWEST
from abml.errors import counted, listing
from abml.rules.rule import rule_name
from abml.validation import Validation
from abml.validation.shifts import Contrast
from abml.views.blocks import BREAK, Block, Paragraph, Tabular, Text, soft, strong
from abml.views.numbers import NONE, interval, percent
from abml.views.rules import rule_sentence
from abml.views.scores import (
    answered_table,
    by_subgroup,
    class_tables,
    confusion,
    key_figures,
    record,
    withholding,
)
from abml.views.summaries import attribute_title, summary_words

_NO_SUMMARY = (
    "The model holds no summary of its learning cases, so the cohorts are not compared. "
    "Saved again with abml learn, it would."
)


def validation_view(validation: Validation) -> list[Block]:
    scores, answered, least = validation.scores, validation.answered, validation.min_confidence
    figures = key_figures(scores).figures
    closing = (
        withholding(answered, least),
        *validation.notes,
        *differences(validation),
        headline(validation),
    )
    blocks = [
        *map(Paragraph, (*validation.shown.remarks, *counting(validation))),
        Tabular([name for name, _, _ in figures], [[f"{value} ({ci})" for _, value, ci in figures]], words=4),
        *class_tables(scores),
        confusion(scores),
        answered_table(answered, least),
        by_subgroup(validation.subgroups),
        records(validation),
        *cohorts(validation),
        *map(Paragraph, filter(None, closing)),
    ]
    return list(filter(None, blocks))


def counting(validation: Validation) -> list[str]:
    """Which rows were scored, and how."""
    cases, scores = len(validation.cases), validation.scores
    said = [
        f"The model was scored, unchanged, on {counted(cases, 'case')}. The figures are honest only if it did not "
        "learn from any of these patients, which abml cannot check."
    ]
    if validation.unlabelled:
        said.append(f"Left out, with no {validation.model.target}: {counted(validation.unlabelled, 'row')}.")
    if validation.people < cases:
        said.append(
            f"By “{validation.group}”, these are the rows of {validation.people:,} people. Each row counts as a "
            "case, and the intervals take the person as their unit."
        )
    if (strange := scores.truth.labels >= len(validation.model.classes)).any():
        others = scores.among(~strange)
        said.append(
            f"Of a class that the model lacks, and counted as mistakes: {counted(int(strange.sum()), 'case')}. "
            f"Among the others, accuracy is {percent(others.accuracy.value)} and balanced accuracy "
            f"{percent(others.balanced_accuracy.value)}."
        )
    if validation.doubted:
        cells = listing(f"{name} ({count:,})" for name, count in validation.doubted.items())
        said.append(f"Values that the model cannot place, and does not trust: {cells}.")
    if undecided := int((~validation.grounded).sum()):
        strict = percent(scores.right[validation.grounded].sum() / cases)
        said.append(
            f"Undecided, for want of grounds: {counted(undecided, 'case')}. The figures count each with the answer "
            f"that its probabilities give. Were they all mistakes, accuracy would be {strict}."
        )
    return said


def headline(validation: Validation) -> str:
    scores = validation.scores
    commonest = validation.model.class_words(scores.truth.classes[scores.truth.counts.argmax()])
    return (
        f"The model on {counted(len(validation.cases), 'case')}: accuracy {percent(scores.accuracy.value)} "
        f"(95% CI {interval(scores.accuracy, True)}), balanced accuracy {percent(scores.balanced_accuracy.value)}. "
        f"Always answering {commonest}, the commonest class here, would give an accuracy of "
        f"{percent(scores.truth.counts.max() / len(scores.right))}."
    )


def records(validation: Validation) -> Tabular | None:
    model = validation.shown
    rows: list[list[Text]] = [
        [
            [soft(rule_name(at)), " ", rule_sentence(rule, model, model.attributes)],
            [f"{rule.right:,} of {rule.covered:,}", BREAK, percent(rule.right / rule.covered)]
            if rule.covered
            else NONE,
            record(tally),
            percent(tally.base_rate),
        ]
        for at, (rule, tally) in enumerate(zip(model.rules, validation.records, strict=True))
    ]
    caption = (
        "Each rule's record: the cases that it covers, and how many bear it out. The learning cases flatter it. "
        "It is evidence here if its share beats the base rate, the share of all these cases that would bear it out."
    )
    return Tabular(["Rule", "Right in learning", "Here", "Base rate here"], rows, caption) if rows else None


def differences(validation: Validation) -> list[str]:
    """What stands out, in a sentence or two."""
    if validation.shifts is None:
        return []
    values = [shift.name for shift in validation.shifts if shift.values and shift.values.notable]
    gaps = [shift.name for shift in validation.shifts if shift.gaps.notable]
    said = [f"These patients differ from the learning cases in {listing(values)}."] if values else []
    said += [f"They differ in how often these are unknown: {listing(gaps)}."] if gaps else []
    return said or ["In the findings that the rules need, the two cohorts show no clear difference."]


def cohorts(validation: Validation) -> list[Block]:
    learning, truth, attributes = (
        validation.model.learned_from,
        validation.scores.truth,
        validation.shown.attributes,
    )
    if learning is None:
        return [Paragraph(_NO_SUMMARY)]
    cases, sizes = len(validation.cases), []
    for name, here in zip(truth.classes, truth.counts.tolist(), strict=True):
        then = learning.classes.get(name, 0)
        sizes.append(
            [name, f"{then:,} ({percent(then / learning.cases)})", f"{here:,} ({percent(here / cases)})"]
        )
    rows = [
        [
            attribute_title(attributes[shift.name], attributes),
            *(summary_words(attributes[shift.name], summary) for summary in (shift.learning, shift.here)),
            _marked(f"{shift.values.difference:.2f}".replace("-", "−"), shift.values)
            if shift.values
            else NONE,
            percent(1 - shift.learning.known / learning.cases),
            _marked(percent(1 - shift.here.known / cases), shift.gaps),
        ]
        for shift in validation.shifts or ()
    ]
    caption = (
        "The findings that the rules need, most changed first: mean (SD), or shares of the known values. The "
        "difference is in standard deviations; a star marks one of 0.2 or more that chance hardly explains, in "
        f"values or in gaps. No mean or value is given for fewer than {FEWEST} people."
    )
    header = ["Attribute", "In learning", "Here", "Difference", "Unknown in learning", "Unknown here"]
    tables = [Tabular(["Class", "In learning", "Here"], sizes), Tabular(header, rows, caption, words=3)]
    return [table for table in tables if table.rows]


def _marked(text: str, contrast: Contrast) -> Text:
    return strong(f"{text} *") if contrast.notable else text
