"""The endpoints. Each only translates to a call on the library."""

from vizir_gateway.http.api import browsing, indexing, managing, maps, pictures, searching

ENDPOINTS = [
    endpoint
    for module in (searching, browsing, pictures, maps, indexing, managing)
    for endpoint in module.api
]
