"""Results as files that a browser saves."""

from urllib.parse import quote

from starlette.responses import Response

from vizir.evaluation.reports.writing import Format, Reported, report_text

_MEDIA_TYPES = {"html": "text/html", "csv": "text/csv", "json": "application/json"}


def download_headers(name: str) -> dict[str, str]:
    disposition = f'attachment; filename="{quote(name, safe="")}"'
    return {"content-disposition": disposition, "cache-control": "no-store"}


def report_download(stem: str, result: Reported, format: Format) -> Response:
    headers = download_headers(f"{stem}.{format}")
    return Response(report_text(result, format), 200, headers, _MEDIA_TYPES[format])
