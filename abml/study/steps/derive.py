"""A new attribute, worked out from others."""

from dataclasses import dataclass, replace

from abml.data.attributes import Attribute, cell_text, match
from abml.data.formulas import Derivation
from abml.errors import AbmlError, located_at
from abml.study.file.keys import key
from abml.study.state import State, Step


@dataclass(frozen=True)
class Derive(Step):
    kind = "derive"
    name: str = key("derive")
    formula: str = key("as")
    replaces: tuple[str, ...] = ()
    description: str = ""
    unit: str = ""
    suggested: bool = False  # the table chose it, so a score must allow for the search

    @property
    def attribute(self) -> str:
        return cell_text(self.name.strip("`"))

    def apply(self, state: State) -> State:
        cases, name = state.task.cases, self.attribute
        if not name or match(name, [*cases.attributes, *state.cohort.table.frame.columns]):
            raise AbmlError(f"the name `{name}` is taken", "choose another")
        stated = Attribute(name, unit=str(self.unit), description=str(self.description))
        with located_at(self.formula):
            derivation = Derivation.parse(stated, str(self.formula), cases.attributes)
        replaced = state.find_attributes(self.replaces)
        task = replace(
            state.task, cases=derivation.extend(cases), derivations=(*state.derivations, derivation)
        )
        return replace(state, task=task.forbidding(replaced, None), replaced=state.replaced.union(replaced))

    @property
    def public(self) -> str:
        return f"derive {self.name}"

    def __str__(self) -> str:
        return f"derive {self.name} as {self.formula}"
