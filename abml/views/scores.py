"""One learner's scores in words and tables, wherever its cases came from."""

from collections.abc import Sequence
from itertools import groupby

from abml.data.summary import FEWEST
from abml.errors import listing
from abml.evaluate.calibration import calibrations
from abml.evaluate.curves import Answered
from abml.evaluate.metrics import Scores, Tally
from abml.evaluate.subgroups import Subgroup
from abml.views.blocks import BREAK, Aside, Band, KeyFigures, TableRow, Tabular, Text, strong
from abml.views.numbers import NONE, count, decimal, figure, interval, percent, unbounded


def key_figures(scores: Scores, mark: str = "") -> KeyFigures:
    shares = {"Accuracy": scores.accuracy, "Balanced accuracy": scores.balanced_accuracy}
    others = {"AUC": scores.auc, "Mean cost" if scores.cost else "Brier score": scores.cost or scores.brier}
    figures = [(name + mark, percent(e.value), f"95% CI {interval(e, True)}") for name, e in shares.items()]
    figures += [(name + mark, decimal(e.value), f"95% CI {interval(e)}") for name, e in others.items() if e]
    return KeyFigures(figures)


def class_tables(scores: Scores) -> list[Tabular]:
    return [classes(scores), likelihood_ratios(scores), calibration(scores)]


def classes(scores: Scores) -> Tabular:
    rows = []
    for row in scores.by_class:
        shares = row.sensitivity, row.specificity, row.predictive_value, row.negative_predictive_value
        rows.append([row.name, count(row.cases), *(figure(share, True) for share in shares)])
    caption = (
        "Each class against the rest, with 95% intervals. The positive predictive value (PPV) is how often that "
        "answer is right; the negative one (NPV), how often a case with another answer lacks the class."
    )
    return Tabular(["Class", "Cases", "Sensitivity", "Specificity", "PPV", "NPV"], rows, caption)


def likelihood_ratios(scores: Scores) -> Tabular:
    rows = [
        [
            row.name,
            *map(unbounded, (row.positive_likelihood_ratio, row.negative_likelihood_ratio)),
            figure(row.auc),
        ]
        for row in scores.by_class
    ]
    caption = (
        "A likelihood ratio multiplies the odds of a class: the positive one when it is the answer, "
        "the negative one when it is not."
    )
    return Tabular(["Class", "Positive likelihood ratio", "Negative likelihood ratio", "AUC"], rows, caption)


def calibration(scores: Scores) -> Tabular:
    rows = [
        [
            row.name,
            percent(row.observed),
            percent(row.predicted),
            unbounded(row.intercept),
            unbounded(row.slope),
        ]
        for row in calibrations(scores)
    ]
    caption = (
        "Calibration. An intercept above 0 means that the class is commoner than the rules expect. A slope below 1 "
        "means that they are too sure, and above 1 too timid. A dash: these cases do not determine it."
    )
    header = ["Class", "Observed", "Predicted", "Calibration intercept", "Calibration slope"]
    return Tabular(header, rows, caption)


def by_subgroup(subgroups: Sequence[Subgroup]) -> Tabular | None:
    rows: list[TableRow] = []
    for by, parts in groupby(subgroups, lambda part: part.by):
        rows.append(Band(by))
        for part in parts:
            _, name, cases, scores = part
            if scores is None:
                rows.append([name, count(cases), *[NONE] * 4])
                continue
            shares = figure(scores.accuracy, True), figure(scores.balanced_accuracy, True)
            rows.append([name, count(cases), *shares, figure(scores.auc), figure(scores.brier)])
            found = [
                f"{row.name} {percent(row.sensitivity.value)} of {row.cases:,}"
                for row in part.classes
                if row.sensitivity
            ]
            rows += [Aside(f"Sensitivity: {listing(found)}")] if found else []
    caption = (
        "The same answers, by subgroup. Small subgroups differ by chance, and by their mix of classes: compare the "
        f"intervals. A subgroup, or a class in it, of fewer than {FEWEST} people gets no figures."
    )
    header = ["Subgroup", "Cases", "Accuracy", "Balanced accuracy", "AUC", "Brier"]
    return Tabular(header, rows, caption) if rows else None


def confusion(scores: Scores) -> Tabular:
    names = scores.truth.classes
    rows = [[name, *map(count, row)] for name, row in zip(names, scores.confusion, strict=True)]
    mean = ", as a mean over the repeats" if len(scores.answers) > 1 else ""
    caption = f"Cases by their true class (rows) and the rules' answer (columns){mean}."
    return Tabular(["True class", *names], rows, caption)


def answered_table(answered: Sequence[Answered], min_confidence: float) -> Tabular:
    rows = []
    for least, cases, share, accuracy in answered:
        chosen = bool(least) and least == min_confidence
        name = f"{least:g}" if least else "none"
        title = strong(f"{name} (chosen)") if chosen else name
        rows.append([title, count(cases), percent(share), figure(accuracy, True, chosen)])
    caption = 'Accuracy against share answered, if answers with a lower probability become "undecided".'
    header = ["Minimum confidence", "Cases answered", "Share answered", "Accuracy on those"]
    return Tabular(header, rows, caption)


def withholding(answered: Sequence[Answered], min_confidence: float) -> str:
    """What the chosen least confidence does; empty if there is none."""
    if not min_confidence:
        return ""
    row = next(row for row in answered if row.min_confidence == min_confidence)
    text = f"At a minimum confidence of {row.min_confidence:g}, the rules answer {percent(row.share)} of the cases"
    text += f", and {percent(row.accuracy.value)} of those rightly" if row.accuracy else ""
    return f"{text}. All other figures count every case."


def record(tally: Tally) -> Text:
    if tally.share is None:
        return "covers none"
    counts = f"{tally.right + tally.wrong:,}: {tally.right:,} right, {tally.wrong:,} wrong"
    return [counts, BREAK, figure(tally.share, as_share=True)]
