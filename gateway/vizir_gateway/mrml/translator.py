"""From one request document to one reply document."""

import logging
from collections.abc import Callable

from vizir.errors import InvalidArgumentError, UnavailableError
from vizir.library.interface import Library
from vizir_gateway.mrml.algorithms import DEFAULT_ALGORITHM
from vizir_gateway.mrml.catalogue import WHOLE_LIBRARY, Catalogue
from vizir_gateway.mrml.locations import Locations
from vizir_gateway.mrml.reading import Element, RequestReader
from vizir_gateway.mrml.searching import NOT_CONFIGURED, Searcher
from vizir_gateway.mrml.sessions import Configuration, Session, Sessions
from vizir_gateway.mrml.writing import document, error, shortened, tag

MOST_REQUESTS = 32
_log = logging.getLogger(__name__)


class Translator:
    """Serves one library, and keeps the sessions. Threads may share it."""

    def __init__(self, library: Library, locations: Locations | None = None) -> None:
        self._catalogue = Catalogue(library)
        self._searcher = Searcher(library, self._catalogue, locations or Locations())
        self._sessions = Sessions()

    def reply(self, request: bytes) -> bytes:
        """Whatever goes wrong becomes an `error` element."""
        reader = RequestReader()
        reader.feed(request)
        exchange = _Exchange(reader.root, self._sessions, self._catalogue, self._searcher)
        if reader.root is None or reader.fault or not reader.has_ended:
            return exchange.document([error(reader.fault or "The request ends before its root closes.")])
        requests = [child for child in reader.root if child.tag in _HANDLERS]
        if len(requests) > MOST_REQUESTS:
            return exchange.document([error(f"A document holds at most {MOST_REQUESTS} requests.")])
        return exchange.document([exchange.answer(one) for one in requests])


class _Exchange:
    """The requests of one document, which build on each other."""

    def __init__(
        self, root: Element | None, sessions: Sessions, catalogue: Catalogue, searcher: Searcher
    ) -> None:
        self._sessions = sessions
        self._catalogue = catalogue
        self._searcher = searcher
        self._session_id = "" if root is None else root.get("session-id", "")
        self._transaction_id = None if root is None else root.get("transaction-id")
        self._has_opened = False
        self._configuring_failed = False

    def document(self, replies: list[str]) -> bytes:
        attributes = {"session-id": self._session_id}
        if (transaction := self._transaction_id) is not None:
            attributes["transaction-id"] = shortened(transaction) if self._has_opened else transaction
        return document(attributes, replies)

    def answer(self, request: Element) -> str:
        self._session_id = self._session_id or request.get("session-id", "")
        try:
            return _HANDLERS[str(request.tag)](self, request)
        except InvalidArgumentError as refusal:
            return error(str(refusal))
        except UnavailableError:
            return error("The library is not available. Try again later.")
        except Exception:  # Other messages may name the library's files.
            _log.exception("Cannot answer an MRML %s", request.tag)
            return error("The server could not answer. Its log says why.")

    def get_sessions(self, request: Element) -> str:
        listed = [
            tag("session", {"session-id": session.id, "session-name": session.name})
            for session in self._sessions.of(_user(request))
        ]
        return tag("session-list", children=listed)

    def open_session(self, request: Element) -> str:
        session = self._sessions.get(request.get("session-id", "")) or self._sessions.open(
            _user(request), shortened(request.get("session-name", ""))
        )
        self._session_id, self._has_opened, self._configuring_failed = session.id, True, False
        return _acknowledgement(session)

    def rename_session(self, request: Element) -> str:
        session = self._named_session(request)
        session.name = shortened(request.get("session-name", session.name))
        return _acknowledgement(session)

    def close_session(self, request: Element) -> str:
        return _acknowledgement(self._named_session(request))

    def delete_session(self, request: Element) -> str:
        session = self._named_session(request)
        self._sessions.delete(session.id)
        return _acknowledgement(session)

    def configure_session(self, request: Element) -> str:
        session = self._session(self._session_id)
        self._configuring_failed = True
        try:
            session.configuration = self._configuration(request, session.configuration or Configuration())
        except Exception:
            session.configuration = None
            raise
        self._configuring_failed = False
        return _acknowledgement(session)

    def get_collections(self, _: Element) -> str:
        return self._catalogue.collection_list()

    def get_algorithms(self, request: Element) -> str:
        collection = self._catalogue.collection(request.get("collection-id") or WHOLE_LIBRARY)
        return self._catalogue.algorithm_list(collection)

    def get_property_sheet(self, request: Element) -> str:
        return self._catalogue.algorithm(request.get("algorithm-id") or DEFAULT_ALGORITHM).property_sheet()

    def query_step(self, request: Element) -> str:
        return self._searcher.query_step(request, self._begin_query())

    def logical_query(self, request: Element) -> str:
        return self._searcher.logical_query(request, self._begin_query())

    def _configuration(self, request: Element, earlier: Configuration) -> Configuration:
        if (chosen := request.find("algorithm")) is None:
            raise InvalidArgumentError("A configure-session needs an algorithm element.")
        id = chosen.get("algorithm-id") or chosen.get("algorithm-type") or earlier.algorithm
        algorithm = self._catalogue.algorithm(id)
        collection = self._catalogue.collection(chosen.get("collection-id") or earlier.collection)
        return Configuration(algorithm.id, collection.id, algorithm.settings_in(chosen))

    def _begin_query(self) -> Configuration | None:
        session = self._session(self._session_id)
        if self._configuring_failed:
            raise InvalidArgumentError(NOT_CONFIGURED)
        session.has_queried = True
        return session.configuration

    def _named_session(self, request: Element) -> Session:
        named = request.get("session-id")
        # The client could not know the id of a session that this document opened.
        if not named or (self._has_opened and not self._sessions.get(named)):
            named = self._session_id
        return self._session(named)

    def _session(self, id: str) -> Session:
        if session := self._sessions.get(id):
            return session
        raise InvalidArgumentError(f"There is no session {id!r:.40}. Open one with open-session.")


def _user(request: Element) -> str:
    return shortened(request.get("user-name") or request.get("user-id") or "guest")


def _acknowledgement(session: Session) -> str:
    attributes = {"session-id": session.id, "session-name": session.name, "user-name": session.user}
    return tag("acknowledge-session-op", attributes)


# Anything else, such as user-data and the marks of a transaction, gets no reply.
_HANDLERS: dict[str, Callable[[_Exchange, Element], str]] = {
    "get-server-properties": lambda *_: tag("server-properties"),
    "get-configuration": lambda *_: tag("configuration-description"),
    "get-sessions": _Exchange.get_sessions,
    "open-session": _Exchange.open_session,
    "rename-session": _Exchange.rename_session,
    "close-session": _Exchange.close_session,
    "delete-session": _Exchange.delete_session,
    "configure-session": _Exchange.configure_session,
    "get-collections": _Exchange.get_collections,
    "get-algorithms": _Exchange.get_algorithms,
    "get-property-sheet": _Exchange.get_property_sheet,
    "query-step": _Exchange.query_step,
    "logicalQuery": _Exchange.logical_query,
}
