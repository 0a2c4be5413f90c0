"""The report, help, and leaving."""

from pathlib import Path

from abml.errors import AbmlError, suggestion
from abml.outputs import REPORT
from abml.terminal.bar import bar
from abml.terminal.commands.arguing import accept
from abml.terminal.dialogue import Cancelled, Dialogue
from abml.terminal.registry import COMMANDS, command, distinct_commands
from abml.terminal.screen import STRONG, TYPED, Page, advice, cell, heading, line

TOPIC = "The model and the record"


@command("report [FILE]", TOPIC, "words")
def report(dialogue: Dialogue, typed: str) -> None:
    """Write the report, as .html or .md"""
    from abml.evaluate.running import Runner
    from abml.report import write_report

    study = dialogue.study
    path = Path(typed.strip("\"'").replace("\0", "")) if typed else study.path.with_suffix(".html")
    try:
        path = path.expanduser()
        REPORT.check(path, [study.path, *study.cohort.sources])
        if path.exists() and dialogue.choose(f"Write over {path}?", {"yes": "", "no": ""}) == "no":
            raise Cancelled
        dialogue.screen.say("Writing the report…")
        write_report(study, path, runner=Runner(1, bar))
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
        screen.say(line((entry.usage, TYPED)), f"{entry.summary}.", *map(advice, entry.details))
        return
    commands = distinct_commands()
    width, rows = max(len(entry.usage) for entry in commands), []
    for topic in dict.fromkeys(entry.topic for entry in commands):
        lines = [line(" ", cell(c.usage, width, TYPED), " ", c.summary) for c in commands if c.topic == topic]
        rows += [[line((topic, STRONG)), lines[0]], *([text] for text in lines[1:])]
    head = [
        heading("Help", "", screen.width),
        advice("Type your reasons, with commas between: {gait = normal, age > 60, tremor is high}"),
    ]
    screen.show(
        Page(head, (), rows, len(rows), [advice("{help} and a command says more about it. {quit} leaves.")])
    )


@command("quit", TOPIC, aliases="exit q")
def leave(dialogue: Dialogue, _: str) -> None:
    """Leave; all that you accepted is saved already"""
    if dialogue.draft and dialogue.keyboard.is_live:
        question = f"Accept your argument for {dialogue.draft.case} first?"
        if dialogue.choose(question, {"yes": "", "no": ""}) == "yes":
            accept(dialogue, "")
    raise EOFError
