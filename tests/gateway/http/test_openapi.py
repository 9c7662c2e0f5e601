import json
import re

from starlette.routing import Route

from vizir.search.query import Example, Query
from vizir_gateway.http.api import ENDPOINTS
from vizir_gateway.http.api.searching import ExampleRequest, SearchRequest
from vizir_gateway.http.app import application
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.openapi import describe
from vizir_gateway.http.roots import Roots


def test_it_describes_exactly_the_routes(library):
    routes = [
        each for each in application(Gateway(library, Roots(library))).routes if isinstance(each, Route)
    ]
    served = {(route.path, method.lower()) for route in routes for method in route.methods - {"HEAD"}}

    described = {(path, method) for path, each in describe(ENDPOINTS)["paths"].items() for method in each}

    assert described == served - {("/", "get"), ("/study", "get"), ("/api/openapi.json", "get")}


def test_references_resolve_and_operations_are_named_once(served):
    document = served.json("/api/openapi.json")
    operations = [operation for path in document["paths"].values() for operation in path.values()]

    referred = set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(document)))

    assert {"Hit", "SearchRequest"} <= referred <= document["components"]["schemas"].keys()
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert all(operation["summary"] for operation in operations)


def test_a_request_can_say_all_that_a_query_can():
    assert set(SearchRequest.__struct_fields__) == set(Query.__struct_fields__)
    assert set(ExampleRequest.__struct_fields__) == {*Example.__struct_fields__, "upload"}
