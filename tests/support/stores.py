"""Stores of every kind."""

import secrets
from contextlib import closing, contextmanager

from vizir.store.sqlite import SqliteStore
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings


def new_database(mongo_url):
    """The URL of a database that nobody has used."""
    return f"mongodb://{mongo_url.split('/')[2]}/test-{secrets.token_hex(4)}"


@contextmanager
def served(add, subject, listen="127.0.0.1:0"):
    """A channel to a server that `add` has put `subject` on."""
    with Server(Settings(listen=listen)) as server:
        add(server, subject)
        server.start()
        with connect(server.address, Settings()) as channel:
            yield channel


@contextmanager
def remote_store(file):
    with closing(SqliteStore(file)) as store, served(add_store, store) as channel:
        yield RemoteStore(channel)
