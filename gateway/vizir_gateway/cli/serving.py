"""The commands that run servers. Secrets are variables only, since anyone can list a process's options."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from vizir_gateway.cli.options import LibraryOption
lazy from vizir_gateway.doors import Doors, serve_until_stopped
lazy from vizir_services.rpc.health import check_health
lazy from vizir_services.running import run
lazy from vizir_services.settings import Settings

_USUAL_ADDRESSES = {"query": "127.0.0.1:50051", "persistence": "127.0.0.1:50052"}

RootsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--root", exists=True, file_okay=False, metavar="FOLDER", help="A folder that callers may have read."
    ),
]
MetricsOption = Annotated[str | None, typer.Option(metavar="H:P", help="Serve Prometheus metrics there.")]


def service(
    name: Annotated[
        Literal["persistence", "extractor", "query", "evaluation"],
        typer.Argument(metavar="NAME", help="persistence, extractor, query or evaluation."),
    ],
    listen: Annotated[
        str | None,
        typer.Option(
            envvar="VIZIR_LISTEN",
            metavar="H:P",
            help="By default on loopback: port 50051 for query, 50052 for persistence, else any.",
        ),
    ] = None,
    advertise: Annotated[str | None, typer.Option(metavar="H:P", help="Where the others reach it.")] = None,
    nats: Annotated[str | None, typer.Option(metavar="URL", help="The NATS server.")] = None,
    persistence: Annotated[str | None, typer.Option(metavar="H:P", help="The persistence service.")] = None,
    store: Annotated[str | None, typer.Option(metavar="URL", help="MongoDB. By default SQLite.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Where it keeps its files.")] = None,
    roots: RootsOption = None,
    replicas: Annotated[int | None, typer.Option(metavar="N", help="Peers that hold each item.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Cores to use.")] = None,
    metrics: MetricsOption = None,
) -> None:
    """Run one service of the mesh.

    Each option has a variable, such as VIZIR_NATS. Listening beyond loopback needs VIZIR_TOKEN. For TLS, set
    VIZIR_TLS_CERT and VIZIR_TLS_KEY.
    """
    settings = Settings.from_environment(
        listen=listen or _USUAL_ADDRESSES.get(name),
        advertise=advertise,
        nats=nats,
        persistence=persistence,
        store=store,
        data=data,
        roots=tuple(roots) if roots else None,
        replicas=replicas,
        workers=workers,
        metrics=metrics,
    )
    run(name, settings)


def serve(
    http: Annotated[str | None, typer.Option(metavar="H:P", help="Where to serve the page and API.")] = None,
    grpc: Annotated[str | None, typer.Option(metavar="H:P", help="Where to serve gRPC.")] = None,
    mrml: Annotated[
        str | None, typer.Option(metavar="H:P", help="Where to serve MRML, such as 127.0.0.1:12789.")
    ] = None,
    mrml_public: Annotated[
        bool, typer.Option("--mrml-public", help="Let MRML, which has no login, listen beyond loopback.")
    ] = False,
    image_location: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="An image's URL in MRML, with {id} or {path}.")
    ] = None,
    thumbnail_location: Annotated[
        str | None,
        typer.Option(metavar="TEMPLATE", help="A thumbnail's. Also takes {name}, {stem}, {folder}."),
    ] = None,
    library: LibraryOption = None,
    roots: RootsOption = None,
    metrics: MetricsOption = None,
) -> None:
    """Serve a library to browsers and other programs.

    With no address given, the page is on 127.0.0.1:8000, or the next free port. Listening beyond loopback
    needs VIZIR_TOKEN. For TLS, set VIZIR_TLS_CERT and VIZIR_TLS_KEY.
    """
    if grpc and library and "://" in library:
        raise typer.BadParameter(f"--grpc serves a folder, and the library is {library}.")
    settings = Settings.from_environment(roots=tuple(roots) if roots else None, metrics=metrics)
    doors = Doors(
        http=http,
        grpc=grpc,
        mrml=mrml,
        mrml_public=mrml_public,
        image_location=image_location,
        thumbnail_location=thumbnail_location,
    )
    serve_until_stopped(library, doors, settings)


def health(
    address: Annotated[str, typer.Argument(envvar="VIZIR_LISTEN", metavar="[H:P]")] = _USUAL_ADDRESSES[
        "query"
    ],
) -> None:
    """Check that a service answers."""
    check_health(address, Settings.from_environment())
    print(f"{address} is serving.")
