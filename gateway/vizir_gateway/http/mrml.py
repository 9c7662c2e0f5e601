"""MRML by HTTP POST."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from vizir_gateway.http.bodies import Bodies
from vizir_gateway.mrml import LARGEST_REQUEST, Translator


def mrml_route(translator: Translator, bodies: Bodies) -> Route:
    async def answer(request: Request) -> Response:
        async with bodies.in_memory(request, LARGEST_REQUEST) as body:
            return Response(await run_in_threadpool(translator.reply, body), media_type="text/xml")

    return Route("/mrml", answer, methods=["POST"])
