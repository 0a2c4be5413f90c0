"""One measurement, on the side where another is higher: the frequency of the stronger tremor."""

from collections.abc import Iterator

from abml.data.cases import Cases
from abml.data.quoting import quote_name
from abml.suggest.candidate import Candidate, name_from, words_of
from abml.suggest.measurements import like_couples, measurements
from abml.suggest.pairs import meaning, pairs_of

_MOST_CHOOSERS = 2


def from_worse_sides(cases: Cases) -> Iterator[Candidate]:
    pairs = pairs_of(cases)
    sided = [one for one in measurements(cases, pairs) if one.name in pairs]
    alike = {frozenset([one.name, other.name]) for one, other in like_couples(sided)}
    words = {one.name: set(words_of(one.name)) for one in sided}
    for one in sided:
        # The side is chosen by another quantity of the same test, as far as the names tell.
        others = [name for name in words if name != one.name and frozenset([one.name, name]) not in alike]
        shared = {name: len(words[name] & words[one.name]) for name in others}
        most = max(shared.values(), default=0)
        choosers = [name for name in others if shared[name] == most]
        for chooser in choosers if len(choosers) <= _MOST_CHOOSERS else ():
            test, values = (list(map(quote_name, pairs[name])) for name in (chooser, one.name))
            what, by = (meaning(cases, name, pairs[name]) for name in (one.name, chooser))
            yield Candidate(
                name_from(one.name, "by", chooser),
                f"if({' >= '.join(test)}, {', '.join(values)})",
                f"{what}, on the side where {by} is higher",
                one.unit,
            )
