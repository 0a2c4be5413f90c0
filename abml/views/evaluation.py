"""An evaluation in words and tables, for the report and the terminal alike."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from abml.data.attributes import number_text
from abml.errors import counted
from abml.evaluate.baselines import NO_FINDINGS
from abml.study.evaluation import RULES, Evaluation, Result
from abml.study.optimism import seen_by_the_expert
from abml.views.blocks import Band, Block, Notice, Paragraph, TableRow, Tabular, Text, strong
from abml.views.numbers import difference, figure, interval, percent
from abml.views.scores import answered_table, by_subgroup, class_tables, confusion, withholding

_STAGES = {"before": "Before the history", "derived": "Derived attributes only", "after": "With everything"}
_OTHERS = {"before": "Others, before the history", "after": "Others, with the history's attributes"}


def evaluation_view(evaluation: Evaluation) -> list[Block]:
    header = evaluation.study.header
    opening = (header.title, header.description.strip(), method(evaluation))
    scores, answered, least = evaluation.headline.scores, evaluation.answered, evaluation.min_confidence
    tables = [learners(evaluation), comparisons(evaluation), *class_tables(scores), confusion(scores)]
    tables += [by_subgroup(evaluation.subgroups), costs(evaluation), answered_table(answered, least)]
    closing = (withholding(answered, least), *evaluation.notes, headline(evaluation))
    return [
        *map(Paragraph, filter(None, opening)),
        *warnings(evaluation),
        *filter(None, tables),
        *map(Paragraph, filter(None, closing)),
    ]


def method(evaluation: Evaluation) -> str:
    """Which cases were scored, and how."""
    dealt, group = evaluation.folds, evaluation.study.header.group
    scored, learning = len(evaluation.cases), len(evaluation.study.cohort.task.cases)
    repeats = f", in {dealt.repeats} repeats," if dealt.repeats > 1 else ""
    folds, sealed = f"{dealt.count}-fold cross-validation{repeats}", counted(scored, "sealed case")
    if evaluation.protocol == "sealed":
        text = f"Tested on {sealed}, kept out of learning and arguing."
    elif evaluation.protocol == "thesis":
        text = f"Tested by {folds} over {sealed}, with the {learning:,} learning cases always on the training side."
    else:
        text = f"Tested by {folds} on {counted(scored, 'learning case')}."
        if learning > scored:
            argued = "argued, or share a group with an argued case" if group else "argued"
            text += f" The other {learning - scored:,} ({argued}) are learned from and never scored."
    return f"{text} Cases of one {group} stay together." if group else text


def warnings(evaluation: Evaluation) -> list[Block]:
    opening = "" if len(evaluation.study.cohort.sealed_ids) else "No cases are sealed. "
    if why := evaluation.headline.optimism:
        if opening and seen_by_the_expert(evaluation.study.state, evaluation.protocol, "after"):
            why += ". An honest figure needs new cases, named under the study's holdout"
        return [Notice([strong(f"{opening}These figures may be optimistic:"), f" {why}."])]
    text = " These figures are cross-validated, and stay honest only until the first argument or derived attribute."
    return [Notice([strong(opening.strip()), text])] if opening else []


def learners(evaluation: Evaluation) -> Tabular:
    header = ["Learner", "Accuracy", "Balanced accuracy", "AUC", "Brier"]
    caption = (
        "All learners on the same cases, with 95% intervals. Balanced accuracy is the mean of the classes' "
        "sensitivities. An AUC of 0.5 is chance and 1 is perfect; a Brier score of 0 is perfect."
    )
    if evaluation.study.model.costs:
        header.append("Mean cost")
        caption += " Every learner gives the answer with the least expected cost."
    if any(result.optimism for result in evaluation.results):
        caption += " † May be optimistic."

    def cells(result: Result) -> list[Text]:
        scores, own = result.scores, result is evaluation.headline
        shares = [figure(share, True, own) for share in (scores.accuracy, scores.balanced_accuracy)]
        others = [figure(other, False, own) for other in (scores.auc, scores.brier, scores.cost)]
        return (shares + others)[: len(header) - 1]

    shown = [r for r in evaluation.results if (r.learner, r.stage) != (NO_FINDINGS, "before")]
    return Tabular(header, _rows(evaluation, shown, cells), caption)


def comparisons(evaluation: Evaluation) -> Tabular | None:
    headline = evaluation.headline

    def cells(result: Result) -> list[Text]:
        lead = headline.scores.minus(result.scores)
        p = "<0.001" if lead.p < 0.001 else f"{lead.p:.3f}"
        shares = difference(lead.accuracy, True), p, difference(lead.balanced_accuracy, True)
        return [*shares, difference(lead.auc), difference(lead.brier)]

    others = [r for r in evaluation.results if (r.learner == RULES) != (r.stage == "after")]
    caption = (
        "The final rules minus each other learner, paired by case; accuracies in percentage points. Above 0 favours "
        "the rules, except for Brier. An interval that spans 0 shows no clear difference. p is for accuracy, and is "
        "not adjusted for the number of comparisons."
    )
    header = ["Against", "Accuracy", "p", "Balanced accuracy", "AUC", "Brier"]
    return Tabular(header, _rows(evaluation, others, cells), caption) if others else None


def _rows(
    evaluation: Evaluation, results: Sequence[Result], cells: Callable[[Result], list[Text]]
) -> list[TableRow]:
    staged = any(result.stage != "after" for result in evaluation.results)
    twice = any(result.stage == "before" and result.learner != RULES for result in evaluation.results)

    def band(result: Result) -> str:
        if result.learner == RULES:
            return RULES
        return _OTHERS[result.stage] if twice else "Others"

    rows: list[TableRow] = []
    for title, members in groupby(results, band):
        rows += [Band(title)] if staged else []
        for result in members:
            name = _STAGES[result.stage] if staged and result.learner == RULES else result.learner
            name += " †" if result.optimism else ""
            rows.append([strong(name) if result is evaluation.headline else name, *cells(result)])
    return rows


def costs(evaluation: Evaluation) -> Tabular | None:
    model = evaluation.study.model
    if not model.costs:
        return None
    by_class = zip(model.classes, model.cost_matrix(), strict=True)
    rows = [[name, *map(number_text, row)] for name, row in by_class]
    header = ["True class", *(f"Answer {name}" for name in model.classes)]
    return Tabular(header, rows, "The cost of each answer.")


def always_commonest(evaluation: Evaluation) -> str:
    """The accuracy that needs no rule."""
    scores, state = evaluation.headline.scores, evaluation.study.state
    commonest = int(np.bincount(state.task.labels).argmax())
    name = evaluation.study.model.class_words(scores.truth.classes[commonest])
    share = percent(scores.truth.counts[commonest] / len(scores.right))
    return f"Always answering {name}, the commonest class in learning, would give an accuracy of {share}."


def headline(evaluation: Evaluation) -> str:
    scores, cases = evaluation.headline.scores, len(evaluation.cases)
    kind = "learning case" if evaluation.protocol == "folds" else "sealed case"
    text = f"The final rules on {counted(cases, kind)}: accuracy {percent(scores.accuracy.value)}"
    text += f" (95% CI {interval(scores.accuracy, as_share=True)})"
    text += f", balanced accuracy {percent(scores.balanced_accuracy.value)}. {always_commonest(evaluation)}"
    why = evaluation.headline.optimism
    return f"{text} The rules' figures may be optimistic: {why}." if why else text
