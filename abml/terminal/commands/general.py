"""The report, help, and leaving."""

from pathlib import Path

from abml.errors import AbmlError, suggestion
from abml.evaluate.running import Runner
from abml.outputs import REPORT
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.registry import COMMANDS, command, distinct_commands
from abml.views.blocks import Band, Block, Heading, Span, TableRow, Tabular, advice

TOPIC = "The model and the record"


@command("report [FILE]", TOPIC, "words")
def report(dialogue: Dialogue, typed: str) -> None:
    """Write the report, as .html or .md"""
    from abml.report import write_report

    study = dialogue.study
    path = Path(typed.strip("\"'").replace("\0", "")) if typed else study.path.with_suffix(".html")
    try:
        path = path.expanduser()
        REPORT.check(path, [study.path, *study.cohort.sources])
        if path.exists() and not dialogue.confirm(f"Write over {path}?"):
            raise Cancelled
        dialogue.screen.say("Writing the report…")
        write_report(study, path, runner=Runner(1))
    except (OSError, RuntimeError) as error:
        raise AbmlError(f"cannot write it ({error})", "choose another name", str(path)) from None
    dialogue.screen.say(f"The report is in {path}.")


@command("help [COMMAND]", TOPIC, "command", aliases="?")
def show_help(dialogue: Dialogue, typed: str) -> None:
    """List the commands, or explain one"""
    screen = dialogue.screen
    if typed:
        entry = COMMANDS.get("because" if typed.lower() in ("reason", "reasons") else typed.lower())
        if entry is None:
            raise AbmlError(f"no command `{typed}`", suggestion(typed, COMMANDS))
        screen.say(Span(entry.usage, "typed"), f"{entry.summary}.", *map(advice, entry.details))
        return
    commands, rows = distinct_commands(), list[TableRow]()
    for topic in dict.fromkeys(entry.topic for entry in commands):
        rows += [Band(topic), *((Span(c.usage, "typed"), c.summary) for c in commands if c.topic == topic)]
    reasons = advice("Type your reasons, with commas between: {gait = normal, age > 60, tremor is high}")
    view: list[Block] = [Heading("Help"), Tabular(["", ""], rows, reasons, words=2)]
    screen.show(view, advice("{help} and a command says more about it. {quit} leaves."))


@command("quit", TOPIC, aliases="exit q")
def leave(dialogue: Dialogue, _: str) -> None:
    """Leave; all that you accepted is saved already"""
    draft, is_live = dialogue.session.draft, dialogue.keyboard.is_live
    if draft and is_live and dialogue.confirm(f"Accept your {draft.title} first?"):
        dialogue.session.accept()
        dialogue.tell_saved()
    raise EOFError
