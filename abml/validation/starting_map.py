"""Where a table's names are not the model's, and a first map for the user to check."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import yaml

from abml.data.attributes import OTHER_VALUE, Attribute, in_order, match, match_value, number_text
from abml.data.distinct import distinct_texts
from abml.data.missing_codes import means_unknown
from abml.data.screening import name_words
from abml.data.spellings import matched_values
from abml.data.table import Table
from abml.errors import inert, listing
from abml.rules.model import Model
from abml.validation.mapping import ColumnMap, Source, mapped, wanted_columns

_MOST_VALUES, _LEAST_LIKENESS = 40, 0.6
_STRAY_SHARE = 0.1  # of a column's cells; more are no slips
_OPENING = """\
# The model's names, and under `from` the table's. Check every guess, and every unit.
# values: {theirs: ours}, with '?' for unknown.  times, plus: ours = theirs * times + plus.
# absent: true, for a finding that was not recorded."""


def mismatches(model: Model, table: Table, columns: ColumnMap) -> list[str]:
    """What keeps a mapped table from being scored."""
    wanted = wanted_columns(model)
    absent = [f"`{name}`" for name in wanted if not match(name, table.frame.columns)]
    found = [f"no column {listing(absent)}"] if absent else []
    for name, attribute in wanted.items():
        strange, share, unused = _strange_values(table, attribute, columns.get(name, Source()))
        if unused and share > _STRAY_SHARE:
            found.append(f"`{name}` has {listing(strange, 4)} where the model has {listing(unused, 4)}")
    return found


def _strange_values(table: Table, attribute: Attribute, source: Source) -> tuple[list[str], float, list[str]]:
    """The values that neither model nor map knows, their share of the cells, and the model's that no cell has."""
    name = match(attribute.name, table.frame.columns)
    if name is None or attribute.kind == "number":
        return [], 0, []
    column = distinct_texts(table.frame[name], attribute)
    found = matched_values(column.texts, dict.fromkeys(attribute.values), attribute.literal)
    strange = {
        text: count
        for text, value, count in zip(column.texts, found, column.counts.tolist(), strict=True)
        if value is None and not means_unknown(text) and match_value(text, source.values) is None
    }
    unused = [value for value in attribute.values if value not in (*found, attribute.empty, OTHER_VALUE)]
    return list(in_order(strange)), sum(strange.values()) / max(column.counts.sum(), 1), unused


def starting_map(model: Model, table: Table, columns: ColumnMap, whole: bool = True) -> str:
    """As YAML: what is already mapped, and guesses for the rest. If `whole`, also the columns that match."""
    wanted = wanted_columns(model)
    sources = {n: columns.get(n) or Source(match(n, table.frame.columns) or "") for n in wanted}
    taken = {source.column for source in sources.values()}
    guesses = _paired(
        {n: [n, wanted[n].description] for n, s in sources.items() if not (s.column or s.absent)},
        {
            c: [c, table.declared.get(c, Attribute(c)).description]
            for c in table.frame.columns
            if c not in taken
        },
    )
    sources |= {name: replace(sources[name], column=column) for name, column in guesses.items()}
    renamed, lines, matching = mapped(table, sources), [_OPENING], ["# These match by name."]
    for name, source in sources.items():
        keys, head = _keys(wanted[name], source, name in guesses, renamed), f"{_scalar(name)}:"
        if keys == [f"  from: {_scalar(name)}"]:
            matching.append(f"{head} {{{keys[0].strip()}}}  # {_about(wanted[name])}")
        else:
            lines += [f"{head}  # {_about(wanted[name])}", *keys]
    return "\n".join(map(inert, lines + matching if whole and matching[1:] else lines)) + "\n"


def _about(attribute: Attribute) -> str:
    held = listing(attribute.values, _MOST_VALUES)
    if attribute.kind == "number":
        held = f"{' to '.join(map(number_text, attribute.range or ())) or 'a number'} {attribute.unit}"
    return " ".join(": ".join(filter(None, [attribute.description, held])).split())


def _keys(attribute: Attribute, source: Source, is_guess: bool, renamed: Table) -> list[str]:
    if source.absent:
        return ["  absent: true"]
    remark = "  # a guess" if is_guess else "" if source.column else "  # fill in"
    lines = [f"  from: {_scalar(source.column)}{remark}"]
    lines += [f"  times: {source.times!r}", f"  plus: {source.plus!r}"] if source.converts else []
    values = [f"    {_scalar(theirs)}: {_scalar(ours)}" for theirs, ours in source.values.items()]
    strange, _, unused = _strange_values(renamed, attribute, source)
    if len(strange) <= _MOST_VALUES:
        guesses = _paired({value: [value] for value in strange}, {value: [value] for value in unused})
        for value in strange:
            guess = f"{_scalar(guesses[value])}  # a guess" if value in guesses else "  # fill in"
            values.append(f"    {_scalar(value)}: {guess}")
    return [*lines, "  values:", *values] if values else lines


def _scalar(text: str) -> str:
    """Quoted where YAML needs it."""
    return (
        yaml.safe_dump([str(text)], allow_unicode=True, default_flow_style=True, width=10**6)[1:-2]
        if text
        else ""
    )


def _paired(ours: Mapping[str, Sequence[str]], theirs: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """One to one, the likest first. Each is known by any of several names."""
    ours, theirs = (
        {k: [name_words(n) for n in names if n] for k, names in side.items()} for side in (ours, theirs)
    )
    alike = [
        (max((_likeness(a, b) for a in ours[one] for b in theirs[other]), default=0), one, other)
        for one in ours
        for other in theirs
    ]
    found: dict[str, str] = {}
    for likeness, one, other in sorted(alike, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_LIKENESS and one not in found and other not in found.values():
            found[one] = other
    return found


def _likeness(one: str, other: str) -> float:
    """By their letters, in any order of words; a name and its initials or its beginning are alike too."""
    short, long = sorted((one, other), key=len)
    initials = "".join(word[0] for word in long.split())
    is_shortened = bool(short) and not short.isdigit() and (long.startswith(short) or short == initials)
    letters = SequenceMatcher(None, " ".join(sorted(one.split())), " ".join(sorted(other.split())))
    ratio = letters.ratio() if letters.real_quick_ratio() >= _LEAST_LIKENESS <= letters.quick_ratio() else 0
    return max(ratio, _LEAST_LIKENESS * is_shortened)
