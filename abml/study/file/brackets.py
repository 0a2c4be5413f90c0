"""Lists whose items hold commas in round brackets."""

from abml.data.brackets import unclosed
from abml.study.file.document import Fields, Items, Part, Text


def with_whole_items(part: Part) -> Part:
    """YAML cuts `[site in (north, east), age > 70]` at every comma. This joins what brackets held together."""
    if isinstance(part, Fields):
        whole: Fields | Items = Fields({key: with_whole_items(value) for key, value in part.items()})
    elif isinstance(part, Items):
        items = list(map(with_whole_items, part))
        whole = Items(_joined(items) if part.flow_end else items)
    else:
        return part
    whole.line, whole.place = part.line, part.place
    return whole


def _joined(items: list[Part]) -> list[Part]:
    """A bracket that is never closed joins nothing."""
    joined, opened = list[Part](), list[int]()
    for item in items:
        joined.append(item)
        if not isinstance(item, Text):
            opened.clear()
            continue
        change = unclosed(item)
        opened += [len(joined) - 1] * max(change, 0)
        if change < 0 and opened:
            start = opened[max(len(opened) + change, 0)]
            del opened[change:]
            whole = Text(", ".join(map(str, joined[start:])))
            whole.line, whole.place = joined[start].line, joined[start].place
            joined[start:] = [whole]
    return joined
