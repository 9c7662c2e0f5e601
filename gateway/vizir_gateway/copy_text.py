"""How a copy is described in the table and on the review sheet."""

from vizir.items import Hit, Hits


def standing(hit: Hit, group: Hits) -> str:
    if hit is group[0]:
        return "best"
    return "identical" if hit.id == group[0].id else "damaged" if hit.damaged else "copy"


def facts_of(hit: Hit) -> list[str]:
    """Pixels, size, format and date."""
    date = hit.date.isoformat(" ", "minutes") if hit.date else ""
    return [f"{hit.width} × {hit.height}", file_size(hit.size), hit.format, date]


def file_size(size: int) -> str:
    rounded = int(float(f"{size:.3g}"))
    power = min(3, (len(str(rounded)) - 1) // 3)
    return f"{rounded / 1000**power:g} {('bytes', 'kB', 'MB', 'GB')[power]}"
