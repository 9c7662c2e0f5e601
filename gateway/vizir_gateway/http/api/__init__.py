"""The endpoints. Each only translates to a call on the library."""

from vizir_gateway.http.api import (
    assessing,
    browsing,
    duplicates,
    indexing,
    managing,
    maps,
    pictures,
    searching,
    study,
)

ENDPOINTS = [
    endpoint
    for module in (searching, duplicates, browsing, pictures, maps, indexing, managing, study, assessing)
    for endpoint in module.api
]
