"""Makes a write of many entries atomic on a server that has no transactions.

1. The entries are saved in the log.
2. One conditional update of the head names them as pending. This commits the write, or finds that another
   came first.
3. They are copied to their collections, each only over an older revision. So anybody may repeat this step,
   at any time, however late.
4. The head takes the new state, which publishes the revision.
"""

from collections import defaultdict
from contextlib import suppress

import bson
from pymongo import ReplaceOne, WriteConcern
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, DuplicateKeyError

from vizir.errors import InvalidArgumentError, StoreError
from vizir.serial import from_json, to_json
from vizir_services.persistence.mongo_planning import Entries
from vizir_services.persistence.mongo_schema import (
    FORMAT_VERSION,
    INDEXES,
    LARGEST_ENTRY,
    Db,
    Entry,
    State,
    find_in,
)

_HEAD = {"_id": "vizir"}
_PIECE = 2**23  # Bytes.
_DUPLICATE_KEY = 11000


class Log:
    def __init__(self, database: Db) -> None:
        """Prepares an empty database, and refuses any other format."""
        self._database = database
        if not database.list_collection_names(filter={"name": {"$ne": "head"}}):
            with suppress(DuplicateKeyError):
                database.head.insert_one(
                    {**_HEAD, "format": FORMAT_VERSION, "token": "", "state": to_json(State())}
                )
        self._head()
        for name, indexes in INDEXES.items():
            for fields in indexes:
                database[name].create_index(list(fields))
        self._parsed = "", State()

    def states(self) -> tuple[State, State | None]:
        """The published state, and that of a write which is committed but not yet whole."""
        head, parsed = self._head(), self._parsed
        if head["state"] != parsed[0]:
            parsed = self._parsed = head["state"], from_json(head["state"], State)
        return parsed[1], from_json(head["pending"]["state"], State) if "pending" in head else None

    def settled(self) -> State:
        """The latest state, after finishing any write that is pending."""
        while (states := self.states())[1]:
            self._replay(states[1])
        return states[0]

    def commit(self, before: State, entries: Entries, after: State) -> bool:
        """False, with nothing changed, if the library is no longer at `before`."""
        encoded = [bson.encode({name: entry}) for name, some in entries.items() for entry in some]
        state, token = to_json(after), after.revision.token
        if max([2 * len(state), *map(len, encoded)]) > LARGEST_ENTRY:
            raise InvalidArgumentError(f"A record may take at most {LARGEST_ENTRY:,} bytes in MongoDB.")
        content = b"".join(encoded)
        for start in range(0, len(content), _PIECE):
            piece = {"token": token, "after": before.revision.number, "start": start}
            self._database.log.insert_one({**piece, "content": content[start : start + _PIECE]})
        if not self._database.head.update_one(
            {**_HEAD, "token": before.revision.token, "pending": {"$exists": False}},
            {"$set": {"pending": {"token": token, "state": state, "size": len(content)}}},
        ).matched_count:
            return False
        self._finish(entries, after)
        return True

    def _replay(self, after: State) -> None:
        token = after.revision.token
        pieces = sorted(self._database.log.find({"token": token}), key=lambda piece: piece["start"])
        # Being a write, this also makes sure that the commit which was seen is in the journal.
        head = self._database.head.find_one_and_update(
            {**_HEAD, "pending.token": token}, {"$inc": {"pending.replays": 1}}
        )
        if not head:
            return
        content = b"".join(piece["content"] for piece in pieces)
        if len(content) != head["pending"]["size"]:
            raise StoreError(f"The log of the database {self._database.name} is damaged. Restore a backup.")
        entries = defaultdict(list)
        for wrapped in bson.decode_all(content):
            [(name, entry)] = wrapped.items()
            entries[name].append(entry)
        self._finish(entries, after)

    def _finish(self, entries: Entries, after: State) -> None:
        database, number, token = self._database, after.revision.number, after.revision.token
        for name, some in entries.items():
            _put(database[name], some)
        with suppress(DuplicateKeyError):
            database.commits.insert_one({"_id": number, "token": token})
        database.head.update_one(
            {**_HEAD, "pending.token": token},
            {"$set": {"token": token, "state": to_json(after)}, "$unset": {"pending": ""}},
        )
        # This also clears away the pieces of writes that never committed.
        database.log.with_options(write_concern=WriteConcern(1)).delete_many({"after": {"$lt": number}})

    def _head(self) -> Entry:
        if not (head := self._database.head.find_one(_HEAD)):
            raise StoreError(f"The database {self._database.name} is not a VizIR library.")
        if head["format"] > FORMAT_VERSION:  # A newer VizIR may also convert it while this one runs.
            raise StoreError(
                f"The database {self._database.name} has format {head['format']}, and this VizIR reads up to "
                f"format {FORMAT_VERSION}. Upgrade VizIR to open it."
            )
        return head


def _put(collection: Collection[Entry], entries: list[Entry]) -> None:
    """Inserting is several times quicker than an upsert."""
    present = {entry["_id"] for entry in find_in(collection, "_id", [e["_id"] for e in entries], "_id")}
    if new := [entry for entry in entries if entry["_id"] not in present]:
        try:
            collection.insert_many(new, ordered=False)
        except BulkWriteError as error:
            codes = {each["code"] for each in error.details["writeErrors"]}
            if codes != {_DUPLICATE_KEY} or error.details["writeConcernErrors"]:
                raise
            present.update(entry["_id"] for entry in new)
    if replacements := [
        ReplaceOne({"_id": entry["_id"], "revision": {"$lt": entry["revision"]}}, entry)
        for entry in entries
        if entry["_id"] in present
    ]:
        collection.bulk_write(replacements, ordered=False)
