"""TRIPOD+AI, item by item: where the report meets it, and what only the authors can write."""

from typing import NamedTuple

from abml.report.findings import Findings
from abml.views.blocks import Band, Paragraph, Section, TableRow, Tabular, strong
from abml.views.numbers import NONE

FIRST, SCORES, HAND = "First page", "How well it does", "Working out a patient by hand"
COHORT, METHODS = "The cohort and its gaps", "Methods and provenance"


class Item(NamedTuple):
    number: str
    asks: str
    where: tuple[str, ...] = ()  # the sections that answer it
    left: str = ""  # what the authors must add to those; with no section, all of it


def checklist(findings: Findings) -> Section:
    parts, rows = _items(findings), list[TableRow]()
    for title, items in parts.items():
        rows.append(Band(title))
        for number, asks, where, left in items:
            authors = strong(left or "All of it") if left or not where else NONE
            rows.append([number, asks, "; ".join(where) or NONE, authors])
    items = [item for own in parts.values() for item in own]
    met, unmet = (
        sum(bool(item.where) and not item.left for item in items),
        sum(not item.where for item in items),
    )
    opening = (
        "TRIPOD+AI (Collins and others, 2024) lists what a paper on a prediction model should report. Of its "
        f"{len(items)} points, this report meets {met} and helps with {len(items) - met - unmet}; the other {unmet} "
        "need what only the authors know. The points are paraphrased: send a journal the official form."
    )
    table = Tabular(["Item", "What is asked", "Where it is here", "The authors must write"], rows, words=4)
    return Section("TRIPOD+AI checklist", [Paragraph(opening), table])


def _items(findings: Findings) -> dict[str, list[Item]]:
    study, evaluation = findings.study, findings.evaluation
    by_subgroup = (SCORES,) if evaluation.subgroups else ()
    no_subgroups = "" if by_subgroup else "Figures by subgroup, which --by adds"
    is_described = all(attribute.description for attribute in findings.model.inputs)
    is_sealed = len(study.cohort.sealed_ids) > 0
    expert = "; who the expert was" if study.steps else ""
    return {
        "Title, abstract and introduction": [
            Item("1", "A title that names the kind of study, the patients and the outcome"),
            Item("2", "An abstract", (FIRST,), "The abstract itself"),
            Item("3a", "The clinical problem, and the models that exist"),
            Item("3b", "Whom the model is for, who would use it, and at what point in care"),
            Item("3c", "Known inequalities in health among these patients"),
            Item(
                "4", "The aims: to develop a model, to test one, or both", (FIRST,), "The aims, in a sentence"
            ),
        ],
        "Methods": [
            Item("5a", "Where the data came from, and how typical it is"),
            Item("5b", "When it was collected"),
            Item("6a", "The setting, and the centres"),
            Item("6b", "Who was eligible"),
            Item("6c", "Treatments, and how they were allowed for"),
            Item(
                "7",
                "How the data was prepared and checked",
                (METHODS,),
                "All that was done before abml read it",
            ),
            Item(
                "8a", "The outcome, and how and when it was established", (FIRST,), "The reference standard"
            ),
            Item("8b", "Who judged the outcome"),
            Item("8c", "Whether they were blind to the predictors"),
            Item(
                "9a",
                "How the candidate predictors were chosen",
                (COHORT,),
                f"Why these were collected{expert}",
            ),
            Item(
                "9b",
                "What each predictor is, and how and when it was measured",
                (COHORT,),
                "Measurement, timing and blinding"
                if is_described
                else "Definitions, measurement and blinding",
            ),
            Item("9c", "Who judged the predictors"),
            Item(
                "10",
                "Why the study has this size, and whether that is enough",
                (COHORT,),
                "Any calculation made beforehand",
            ),
            Item("11", "What was done about missing data", (METHODS, COHORT)),
            Item(
                "12a",
                "Which cases served to learn, and which to test",
                (COHORT,),
                "How the sealed cases were chosen" if is_sealed else "",
            ),
            Item("12b", "How predictors were transformed", (METHODS,)),
            Item(
                "12c",
                "The kind of model, how it was built, and its internal validation",
                (METHODS, SCORES),
                "Why rules were chosen",
            ),
            Item(
                "12d",
                "How differences between centres were handled",
                by_subgroup,
                "This, if there were several",
            ),
            Item("12e", "The measures and plots of performance", (METHODS, SCORES)),
            Item("12f", "How the model was updated after testing", (METHODS,), "Any later recalibration"),
            Item("12g", "How the tested predictions were calculated", (HAND,)),
            Item("13", "What was done about unequal class sizes", (METHODS,)),
            Item("14", "What was done about fairness", by_subgroup, "Which groups matter, and what was done"),
            Item(
                "15",
                "What the model gives, and how that becomes an answer",
                (HAND, METHODS),
                "Why these costs" if findings.model.costs else "",
            ),
            Item(
                "16",
                "How learning and test data differ in setting and definitions",
                (COHORT,),
                "Any difference in source",
            ),
            Item("17", "Ethical approval and consent"),
        ],
        "Open science, and patients' involvement": [
            Item("18a", "Funding"),
            Item("18b", "Conflicts of interest"),
            Item("18c", "Where the protocol is"),
            Item("18d", "Registration"),
            Item("18e", "Whether the data can be had"),
            Item(
                "18f",
                "Whether the code can be had",
                (METHODS,),
                "Where the study file and the model are kept",
            ),
            Item("19", "How patients and the public took part"),
        ],
        "Results": [
            Item("20a", "The flow of participants", (COHORT,), "Those who never reached the table"),
            Item("20b", "Their characteristics and missing values", (COHORT,), "Dates and treatments"),
            Item(
                "20c",
                "The test cases beside the learning cases",
                (COHORT,) if is_sealed else (),
                "" if is_sealed else "That no case was sealed",
            ),
            Item("21", "The cases and outcomes in each analysis", (COHORT, SCORES)),
            Item("22", "The whole model, so that others can use it", (FIRST, HAND), "Any terms of use"),
            Item(
                "23a",
                "Performance with intervals, also in key subgroups",
                (SCORES,),
                "Why it may be optimistic" if evaluation.headline.optimism else no_subgroups,
            ),
            Item("23b", "How performance varies between centres", by_subgroup, "This, if there were several"),
            Item("24", "The results of any updating", (), "These, if it was updated"),
        ],
        "Discussion": [
            Item("25", "What the results mean, beside other studies and for fairness"),
            Item("26", "Limitations", (FIRST, COHORT), "Bias, and how far the results carry"),
            Item(
                "27a",
                "What to do in use with poor or missing findings",
                (HAND,),
                "How their quality is checked",
            ),
            Item("27b", "What a user has to do, and to know"),
            Item("27c", "What should be studied next"),
        ],
    }
