"""What a network that is fitted together shows of its graph: its terms' effects and strengths."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal, Protocol, Self

from credal_engine.models.effect import Effect
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing, EffectList, Item

_MOST_OF_A_TARGET = 50


@dataclass(frozen=True)
class Term:
    """A term's `strength` is the usual size of what it adds to the log odds between two classes."""

    kind: Literal["base", "feature", "arc", "remainder"]
    features: tuple[str, ...]
    strength: float


class SumOfTerms(Protocol):
    """A drawing asks this much of a network."""

    terms: tuple[Term, ...]

    def columns_of(self, term: Term) -> tuple[str, ...]: ...

    def titles_of(self, names: Iterable[str]) -> tuple[str, ...]: ...

    def effects(self, *columns: str) -> Iterator[Effect]: ...


@dataclass(frozen=True)
class EffectDrawing(Drawing):
    """The drawing has a network for each target. With several, its graph links the targets."""

    networks: Mapping[str, SumOfTerms] = field(default_factory=dict)

    strength_meaning: ClassVar[str] = "the usual size of what it adds to the log odds"
    formula_meaning: ClassVar[str] = (
        "Each class's score is a sum, and the highest score is the likeliest class. The number "
        "is a part's strength: 0.7 usually doubles or halves the odds, and 0 does nothing."
    )
    arc_meaning: ClassVar[str] = "An arc between two columns lets them have an effect together."

    @classmethod
    def of(cls, dag: Dag, networks: Mapping[str, SumOfTerms]) -> Self:
        """A column or a pair with several terms has the strength of the strongest."""
        strengths: dict[Item, float] = {}
        for target, network in networks.items():
            terms = sorted(network.terms, key=lambda term: term.strength)
            sizes = {frozenset(network.columns_of(term)): term.strength for term in terms}
            tables = {target, *dag.children(target)} if len(networks) == 1 else {target}
            items: dict[Item, set[str]] = {a: {*a} for a in dag.arcs if a[1] in tables}
            items.update((node, {node}) for node in dag.nodes if node not in networks)
            for item, ends in items.items():
                if (columns := frozenset(ends - {target})) in sizes:
                    strengths[item] = sizes[columns]
        return cls(dag, strengths, networks=networks)

    def detail(self, item: Item, settings: Mapping[str, Any]) -> EffectList:
        if item not in self._effects:
            ends = (item,) if isinstance(item, str) else item
            target = ends[-1] if ends[-1] in self.networks else next(iter(self.networks))
            columns = [end for end in ends if end != target]
            most = None if columns else _MOST_OF_A_TARGET
            self._effects[item] = tuple(islice(self.networks[target].effects(*columns), most))
        return EffectList(
            self._effects[item], settings["alpha"], settings["raises"] + settings["lowers"]
        )

    def formula(self) -> list[tuple[str, str, bool]]:
        lines = []
        for target, network in self.networks.items():
            lines += [f"Score of a class of {target} =", "how common it is"]
            for term in sorted(network.terms[1:], key=lambda t: (not t.features, -t.strength)):
                name = (
                    " with ".join(network.titles_of(term.features)) or "the values in combination"
                )
                lines.append(f"+ {name} ({term.strength:.2f})")
        return [(line, "", True) for line in lines]

    @cached_property
    def _effects(self) -> dict[Item, tuple[Effect, ...]]:
        return {}
