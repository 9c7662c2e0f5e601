"""What an assessment works with."""

from collections.abc import Callable, Mapping, Sequence

from vizir.arrays import Array
from vizir.columns.cache import Snapshot
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.census import Census, StoredCensus
from vizir.evaluation.table import Table
from vizir.measures.bound import BoundMeasure
from vizir.measures.catalogue import bind_measure
from vizir.search.engine import Engine
from vizir.search.query import Example, Query
from vizir.search.rows import stored_rows
from vizir.search.scoring import Feature, features_of
from vizir.search.where import Where
from vizir.store.interface import Store
lazy from vizir.library.interface import Library


class Workbench:
    """A library to search and list, and the schemes, statistics and rows behind it."""

    def __init__(
        self,
        library: Library,
        store: Store,
        engine: Engine,
        listing: Callable[[Where], Array],
        snapshot: Callable[[], Snapshot | None],
    ) -> None:
        self.snapshot = snapshot  # It gives None where the columns are in other processes.
        self._engine, self._listing = engine, listing
        self.library = library
        self.store = store
        _, self.holdings, self._calibrations = engine.view()

    def census(self, where: Where) -> Census:
        return StoredCensus(self.library, where, self._listing(where), self.store)

    def rank(self, queries: Sequence[Query]) -> list[tuple[Array, Array]]:
        """As `Library.rank_batch`, with the ids in an array."""
        return self._engine.rank(queries)

    def bind(self, descriptor: Descriptor, measure: str | None = None) -> BoundMeasure:
        """The measure as a search of this library would use it."""
        return bind_measure(descriptor, measure, self._calibrations)

    def features(
        self,
        descriptors: dict[str, float] | None = None,
        measure: str | None = None,
        measures: Mapping[str, str] | None = None,
    ) -> list[Feature]:
        """What a search with these options would merge."""
        query = Query(
            (Example(values={}),), descriptors=descriptors, measure=measure, measures={**(measures or {})}
        )
        return features_of(self.holdings.members(query), self.bind)

    def table(self, ids: Sequence[str], descriptors: Sequence[Descriptor]) -> Table:
        return Table(len(ids), stored_rows(self.store, ids, descriptors))
