import asyncio

import pytest
from google.protobuf.wrappers_pb2 import Int32Value

from tests.support.processes import wait_until
from tests.support.servers import nats_server
from vizir.errors import UnavailableError
from vizir_services.bus import Bus
from vizir_services.settings import Settings


def test_events_arrive_in_order_despite_a_failing_callback(nats_url):
    seen = []

    def note(event):
        seen.append(event.value)
        if event.value == 3:
            raise RuntimeError

    with Bus(Settings(nats=nats_url)) as bus:
        bus.subscribe("test.order", Int32Value, note)
        for number in range(50):
            bus.publish("test.order", Int32Value(value=number))
        wait_until(lambda: len(seen) == 50)
    assert seen == list(range(50))


def test_subscriptions_outlive_the_server(tmp_path):
    seen = []
    with nats_server(tmp_path) as server, Bus(Settings(nats=server.url)) as bus:
        bus.subscribe("test", Int32Value, seen.append)
        server.kill()
        wait_until(lambda: not bus.connected)
        server.start()
        wait_until(lambda: bus.publish("test", Int32Value(value=7)) or seen)
        server.kill()  # Closing must not need it.
    assert seen[0].value == 7


def test_closing_outlasts_a_cancellation_inside_the_client(nats_url):
    with Bus(Settings(nats=nats_url)) as bus:
        close = bus.client.close

        async def cancelled_close():
            await close()
            raise asyncio.CancelledError

        bus.client.close = cancelled_close
    assert bus.loop.is_closed()


def test_credentials_come_in_the_url_and_are_never_shown(tmp_path, caplog):
    with nats_server(tmp_path, "--auth", "right") as server:
        with Bus(Settings(nats=server.url.replace("//", "//right@"))) as bus:
            assert bus.connected
        with pytest.raises(UnavailableError, match="Authorization") as caught:
            Bus(Settings(nats=server.url.replace("//", "//wrong@")), patience=2)
    assert "wrong" not in f"{caught.value}{[vars(record) for record in caplog.records]}"


@pytest.mark.parametrize("other_token", [None, "another"])
def test_with_a_token_only_those_who_know_it_are_heard(nats_url, other_token, caplog):
    seen = []
    with (
        Bus(Settings(nats=nats_url, token="ours")) as bus,
        Bus(Settings(nats=nats_url, token=other_token)) as other,
    ):
        bus.subscribe("test.signed", Int32Value, lambda event: seen.append(event.value))
        other.publish("test.signed", Int32Value(value=1))
        wait_until(lambda: any("signature" in vars(record).get("problem", "") for record in caplog.records))
        bus.publish("test.signed", Int32Value(value=2))
        wait_until(lambda: seen)
    assert seen == [2]
