"""The steps other than arguments and derived attributes, and taking steps back."""

from dataclasses import replace

from abml.data.attributes import match
from abml.errors import AbmlError
from abml.rules.syntax import split_outside_quotes
from abml.study.state import steps_in_force
from abml.study.steps.argue import Argue
from abml.study.steps.retract import Retract
from abml.study.steps.skip import Skip
from abml.terminal.commands.arguing import abandon
from abml.terminal.completion import complete_name, starting
from abml.terminal.dialogue import Dialogue
from abml.terminal.reasons import split_note
from abml.terminal.registry import command
from abml.terminal.screen import Page, line
from abml.terminal.sides import paired, stem
from abml.terminal.views.steps import change_report, history_page

TOPIC = "Changing the study"


@command("forbid NAMES [for CLASS]", TOPIC, "attributes")
def forbid(dialogue: Dialogue, typed: str) -> None:
    """Keep the learner off some attributes

    {forbid age, sex} bars them from every learned rule, and {forbid age for PMT} from the rules for PMT only.
    Your own reasons may still use them.
    """
    text, words = split_note(typed)
    state = dialogue.state
    text = text or dialogue.ask("Which attribute", lambda typed: complete_name(typed, state))
    attributes = state.task.cases.attributes
    listed, *scope = [text] if match(text, attributes) else split_outside_quotes(text, r"\sfor\s")
    pairs = {key: names for title, names in paired(attributes).items() for key in (title, stem(title))}
    parts = [listed] if match(listed, attributes) else split_outside_quotes(listed, r",|\sand\s")
    names = [
        n for part in parts if part for n in ([part] if match(part, attributes) else pairs.get(part, [part]))
    ]
    dialogue.record({"forbid": names, "for": " for ".join(scope)}, words)
    dialogue.carry_on()


@command("relabel [ID] to CLASS", TOPIC, "case and class")
def relabel(dialogue: Dialogue, typed: str) -> None:
    """Correct a case's class; the table is not changed"""
    text, words = split_note(typed)
    task = dialogue.state.task
    case, label = _case_and_class(dialogue, text or dialogue.ask("Which case"))
    row = dialogue.row_of(case)
    case, classes = task.cases.ids[row], dict.fromkeys(task.outcomes.classes, "")
    label = label or dialogue.ask(
        f"{case} is {task.label(row)}, but should be", lambda t: starting(t, classes)
    )
    label = task.outcomes.find_class(label)
    if label == task.label(row):
        raise AbmlError(f"{case} is {label} already")
    dialogue.record({"relabel": case, "to": label}, words)
    if dialogue.turn and dialogue.turn.case == case and not dialogue.draft:
        dialogue.turn = None  # why it was picked no longer holds
    dialogue.carry_on()


def _case_and_class(dialogue: Dialogue, text: str) -> tuple[str, str]:
    """The case may be left out only before `to`, since a class and an id can look alike."""
    case, *label = split_outside_quotes(text, r"(?:^|\s)(?:to|as)\s")
    if label or match(text, dialogue.state.task.cases.ids):
        return case, " to ".join(label)
    first, _, rest = text.partition(" ")
    return first, rest.strip()


@command("skip [ID]", TOPIC, "case")
def skip(dialogue: Dialogue, typed: str) -> None:
    """Never be asked about this case again"""
    text, words = split_note(typed)
    row = dialogue.row_of(text)
    is_current = dialogue.turn is not None and row == dialogue.row_of()
    if row not in dialogue.state.skipped:
        dialogue.record({"skip": dialogue.state.task.cases.ids[row]}, words)
    elif not is_current:
        raise AbmlError(f"{text} is skipped already")
    if is_current:
        dialogue.turn = None
        dialogue.move_on()


@command("note WORDS", TOPIC, "words")
def note(dialogue: Dialogue, typed: str) -> None:
    """Put your own words on the record

    While you are arguing, they are saved with the argument when you accept it. Otherwise they are saved at once.
    """
    words = typed or dialogue.ask("Your note")
    if dialogue.draft:
        dialogue.add_words(words)
        dialogue.screen.say("Noted; it is saved with this argument when you accept it.")
    else:
        dialogue.record({}, words)


@command("undo [STEP]", TOPIC, "words", aliases="retract")
def undo(dialogue: Dialogue, typed: str) -> None:
    """Take back the last thing, or a numbered step

    A step that is taken back stays in the record, marked as undone. To bring it back, undo the step that undid it.
    """
    text, words = split_note(typed)
    steps = dialogue.study.steps
    if dialogue.file_was_edited:
        raise AbmlError(
            "nothing was undone, since the steps may have changed", "look at `history`, and undo again"
        )
    if text:
        retract(dialogue, text.lower().removeprefix("step").strip(), words)
        return
    last = max((n for n in list(steps_in_force(steps)) if not isinstance(steps[n - 1], Retract)), default=0)
    if dialogue.drafts and dialogue.drafts[-1][1] >= last:
        _undo_revision(dialogue)
    elif last:
        retract(dialogue, str(last), words)
    else:
        raise AbmlError("there is nothing to undo")


def _undo_revision(dialogue: Dialogue) -> None:
    if len(dialogue.drafts) == 1:
        abandon(dialogue, "")
        return
    met = dialogue.drafts.pop()[0].met
    draft, saved = dialogue.drafts[-1]
    dialogue.drafts[-1] = replace(draft, met=met), saved
    dialogue.carry_on()


def retract(dialogue: Dialogue, number: str, words: str = "") -> None:
    dialogue.record({"retract": number}, words)
    undone = dialogue.study.steps[int(number) - 1]
    dialogue.screen.say(f"Undone: {undone}")
    if isinstance(undone, Argue | Skip) and not dialogue.draft:
        task, row = dialogue.state.task, dialogue.row_of(undone.case)
        if dialogue.unargued(row):
            asked = undone.conclusion if isinstance(undone, Argue) else None
            dialogue.take_up(undone.case, (task.outcomes.find_conclusion(asked),) if asked else ())
            dialogue.announce(f"Back to {undone.case}. ")
            return
    dialogue.carry_on()


@command("history", "The model and the record", aliases="steps")
def history(dialogue: Dialogue, _: str) -> None:
    """List the steps, with who, when and why"""
    dialogue.screen.show(history_page(dialogue.study.steps, dialogue.screen.width))


@command("changes [STEP]", "The model and the record", "words")
def changes(dialogue: Dialogue, typed: str) -> None:
    """List all the rules that a step gained and lost"""
    count = len(dialogue.study.steps)
    if not count:
        raise AbmlError("no step has been taken yet")
    if typed and typed not in map(str, range(1, count + 1)):
        raise AbmlError(f"there is no step {typed}", f"give a number from 1 to {count}")
    change = dialogue.study.change(int(typed or count))
    report = change_report(change, [], len(change.before) + len(change.model.rules))
    dialogue.screen.show(
        Page.listing(line(f"Step {change.number}: {change.step}"), [[text] for text in report])
    )
