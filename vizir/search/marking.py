"""Turns the examples of a query into marks, and notes what could not be used."""

from collections.abc import Callable, Sequence

from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import describes_text
from vizir.descriptors.verifying import verifies
from vizir.errors import InvalidArgumentError, NotApplicableError
from vizir.measures.bound import BoundMeasure
from vizir.measures.words import FromWords
from vizir.search.choosing import Holdings
from vizir.search.examples import Described, ExampleReader, example_name
from vizir.search.query import Example, Query, Role
from vizir.search.scoring import Mark

_LONG_TEXT = 200  # Characters. The usual models read 64 or 77 tokens.
_NONE_APPLIES = "No descriptor of this search applies."


class Marking:
    """`marks` has one for each example. `by_role` has only those that a `ranked` descriptor applies to."""

    def __init__(
        self,
        query: Query,
        ranked: Sequence[Descriptor],
        holdings: Holdings,
        reader: ExampleReader,
        bind: Callable[[Descriptor, str], BoundMeasure],
    ) -> None:
        self.marks: list[Mark] = []
        self.by_role: dict[Role, list[Mark]] = {"like": [], "unlike": [], "neutral": []}
        self._ranked, self._bind = ranked, bind
        self._verifying = list(filter(verifies, ranked)) if query.rerank else []
        self._blanks: dict[Role, str] = {}
        added = holdings.added_for_words(query) if query.descriptors else None
        self.notes = _notes_on_words(query.examples, added)
        found = reader.read(query.examples, _wanted(query, ranked, added, holdings), bool(self._verifying))
        for example, (id, described) in zip(query.examples, found, strict=True):
            self._add(example, id, described)
        # A blank picture is passed over, as long as another example can lead the search.
        leading: Role = "like" if any(example.role == "like" for example in query.examples) else "unlike"
        if leading in self._blanks and not self.by_role[leading]:
            blank = NotApplicableError(self._blanks[leading])
            raise InvalidArgumentError(f"{_NONE_APPLIES} {blank}") from blank

    def _add(self, example: Example, id: str | None, described: Described) -> None:
        usable = {d: found for d, found in described.items() if isinstance(found, Description)}
        mark = Mark(
            {descriptor: found.values for descriptor, found in usable.items()},
            example.weight,
            id,
            {d: usable[d].payload for d in self._verifying if d in usable and usable[d].payload},
            {d: self._bind(d, FromWords.name) for d in usable if example.text and d.text_lies_apart},
        )
        reasons = [
            f"{descriptor.label} was left out for {example_name(example)}: {reason}"
            for descriptor, reason in described.items()
            if isinstance(reason, str)
        ]
        self.marks.append(mark)
        self.notes += reasons
        if not usable.keys().isdisjoint(self._ranked):
            self.by_role[example.role].append(mark)
        elif reasons:
            self._blanks.setdefault(example.role, reasons[0])
        elif example.role != "neutral":
            raise InvalidArgumentError(f"{_NONE_APPLIES} {example_name(example)} counts for none of them.")


def _wanted(
    query: Query, ranked: Sequence[Descriptor], added: Descriptor | None, holdings: Holdings
) -> list[list[Descriptor]]:
    """The descriptors to describe each example by. One that was `added` for words serves only them."""
    on_axes = [holdings.held(axis.descriptor) for axis in (*query.condition_axes, *query.axes)]
    every = list(dict.fromkeys([*ranked, *on_axes]))
    for_pictures = every if added is None or added in on_axes else [d for d in every if d != added]
    wanted = []
    for example in query.examples:
        fitting = for_pictures if example.text is None else list(filter(describes_text, every))
        wanted.append(
            fitting if example.descriptors is None else holdings.among(fitting, example.descriptors)
        )
    return wanted


def _notes_on_words(examples: Sequence[Example], added: Descriptor | None) -> list[str]:
    notes = []
    if any(len(example.text or "") > _LONG_TEXT for example in examples):
        notes.append("A model reads only the start of so long a text. Put what matters first.")
    if added and all(example.text for example in examples):
        notes.append(f"Words count only by {added.label}. The other descriptors need a picture.")
    return notes
