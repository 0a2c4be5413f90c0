"""The steps other than arguments and derived attributes, and taking steps back."""

from abml.data.attributes import match
from abml.data.sides import paired, stem
from abml.errors import AbmlError, counted
from abml.rules.syntax import split_outside_quotes
from abml.terminal.completion import complete_name, starting
from abml.terminal.dialogue import Dialogue
from abml.terminal.registry import command, split_note
from abml.views.blocks import Block, Bullets, Heading, advice
from abml.views.steps import step_entries, step_view

TOPIC = "Changing the study"


@command("forbid NAMES [for CLASS]", TOPIC, "attributes")
def forbid(dialogue: Dialogue, typed: str) -> None:
    """Keep the learner off some attributes

    {forbid age, sex} bars them from every learned rule, and {forbid age for PMT} from the rules for PMT only.
    A * matches several, as in {forbid nms_*}. Your own reasons may still use them.
    """
    (text, words), state = split_note(typed), dialogue.session.state
    text = text or dialogue.ask("Which attribute", lambda typed: complete_name(typed, state))
    attributes = state.task.cases.attributes

    def split(text: str, pattern: str) -> list[str]:
        """An attribute's name stays whole, whatever is in it."""
        return [text] if match(text, attributes) else split_outside_quotes(text, pattern)

    listed, *scope = split(text, r"\sfor\s")
    pairs = {stem(title): names for title, names in paired(attributes).items()}
    names: list[str] = []
    for part in filter(None, split(listed, r",|\sand\s")):
        names += [part] if match(part, attributes) else pairs.get(part, [part])
    dialogue.session.record({"forbid": names, "for": " for ".join(scope)}, words)
    dialogue.go_on()


@command("relabel [ID] to CLASS", TOPIC, "case and class")
def relabel(dialogue: Dialogue, typed: str) -> None:
    """Correct a case's class; the table is not changed"""
    (text, words), task = split_note(typed), dialogue.session.state.task
    text = text or dialogue.ask("Which case")
    # The case may be left out only before `to`, since a class and an id can look alike.
    case, *label = split_outside_quotes(text, r"(?:^|\s)(?:to|as)\s")
    if not (label or match(text, task.cases.ids)):
        case, *label = text.split(maxsplit=1)
    row, classes = dialogue.session.row_of(case), dict.fromkeys(task.outcomes.classes, "")
    question = f"{task.cases.ids[row]} is {task.label(row)}, but should be"
    new_label = " to ".join(label) or dialogue.ask(question, lambda typed: starting(typed, classes))
    dialogue.session.relabel(case, new_label, words)
    dialogue.go_on()


@command("skip [ID]", TOPIC, "case")
def skip(dialogue: Dialogue, typed: str) -> None:
    """Never be asked about this case again"""
    dialogue.session.skip(*split_note(typed))
    dialogue.go_on()


@command("note WORDS", TOPIC, "words")
def note(dialogue: Dialogue, typed: str) -> None:
    """Put your own words on the record

    While you are arguing, they are saved with the argument when you accept it. Otherwise they are saved at once.
    """
    dialogue.session.note(typed or dialogue.ask("Your note"))
    if dialogue.session.draft:
        dialogue.screen.say("Noted; it is saved with this argument when you accept it.")
    else:
        dialogue.tell_saved()


@command("undo [STEP]", TOPIC, "words", aliases="retract")
def undo(dialogue: Dialogue, typed: str) -> None:
    """Take back the last thing, or a numbered step

    A step that is taken back stays in the record, marked as undone. To bring it back, undo the step that undid it.
    """
    text, words = split_note(typed)
    if dialogue.file_was_edited:
        raise AbmlError("nothing was undone, since the steps may have changed", "look at `history` first")
    if text:
        dialogue.session.retract(text.lower().removeprefix("step").strip(), words)
    else:
        dialogue.session.undo(words)
    dialogue.go_on()


@command("history", "The model and the record", aliases="steps")
def history(dialogue: Dialogue, _: str) -> None:
    """List the steps, with who, when and why"""
    entries = step_entries(dialogue.session.state)
    view: list[Block] = [Heading(counted(len(entries), "step"), "latest first"), Bullets(entries[::-1])]
    dialogue.screen.show(view, advice("{undo} and a number takes that step back."))


@command("changes [STEP]", "The model and the record", "words")
def changes(dialogue: Dialogue, typed: str) -> None:
    """List all the rules that a step gained and lost"""
    count = len(dialogue.study.steps)
    if typed and typed not in map(str, range(1, count + 1)):
        raise AbmlError(f"there is no step {typed}", f"the history has {count}")
    dialogue.screen.show(step_view(dialogue.study.change(int(typed or count))))
