"""Hits, shots or duplicates as one HTML file that needs nothing else."""

import base64
from contextlib import suppress
from html import escape
from importlib.resources import files
from io import BytesIO
from pathlib import Path, PurePath

from vizir import Example, Hit, Hits, InvalidArgumentError, Library, MediaError, Query
from vizir.files import naming_failure, replacing
from vizir.media.still import open_still
from vizir.media.thumbnail import THUMBNAIL_SIZE, jpeg_of, thumbnail
from vizir.paths import shown
from vizir.video.reading import Video, open_video
from vizir_gateway.copy_text import facts_of, standing
lazy from vizir.video.shots import Shot

_COLOURS = 8  # As many as the style sheet has.


def write_contact_sheet(file: Path, library: Library, query: Query, hits: Hits) -> None:
    write_sheet(file, contact_sheet(library, query, hits))


def check_sheet_name(file: Path) -> None:
    # `--html photo.jpg` is an easy slip, and must not cost the photo.
    if file.exists() and file.suffix.lower() not in (".html", ".htm"):
        raise InvalidArgumentError(f"{shown(file)} exists and is not an HTML file. Choose another name.")


def write_sheet(file: Path, page: str) -> None:
    check_sheet_name(file)
    with naming_failure(file), replacing(file) as stream:
        stream.write(page.encode())


def contact_sheet(library: Library, query: Query, hits: Hits) -> str:
    names = hits[0].parts if hits else ()
    legend = "".join(f'<li><i class="c{n % _COLOURS}"></i>{_text(name)}</li>' for n, name in enumerate(names))
    longest = max((hit.distance for hit in hits), default=0) or 1
    cards = [_hit_card(library, hit, rank, longest) for rank, hit in enumerate(hits, query.offset + 1)]
    return f"""{_head("VizIR search")}
<h1>{_title(query)}</h1>
<section class="grid">{"".join(_example_card(library, example) for example in query.examples)}</section>
<h2>{"Closest first" if hits else "No hits"}</h2>
{"".join(f"<p>{_text(note)}</p>" for note in hits.notes)}
<ul class="legend" aria-label="Each descriptor's share of the distance">{legend}</ul>
<section class="grid">{"".join(cards)}</section>
</html>
"""


def shot_sheet(name: str, video: Video, shots: list[Shot]) -> str:
    cards = []
    for number, shot in enumerate(shots, 1):
        middle = _frame_preview(video, (shot.start_time + shot.end_time) / 2)
        cards.append(
            f"<figure>{_image(middle)}<figcaption>"
            f"<span><b>{number}</b> {time_code(shot.start_time)}</span>"
            f'<span class="distance">{shot.transition}</span></figcaption></figure>'
        )
    return f"""{_head("VizIR shots")}
<h1>{_text(name)}</h1>
{"".join(f"<p>{_text(note)}</p>" for note in video.notes)}
<section class="grid">{"".join(cards)}</section>
</html>
"""


def duplicate_sheet(library: Library, groups: list[Hits]) -> str:
    sections = [
        f"<h2>Group {number}: {len(group):,} files</h2>"
        f'<section class="grid">{"".join(_copy_card(library, hit, group) for hit in group)}</section>'
        for number, group in enumerate(groups, 1)
    ]
    return f"""{_head("VizIR duplicates")}
<h1>{"Duplicates, with the best copy first" if groups else "No duplicates"}</h1>
{"".join(sections)}
</html>
"""


def time_code(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _head(title: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{files(__package__).joinpath("contact_sheet.css").read_text()}</style>"""


def _title(query: Query) -> str:
    roles = [example.role for example in query.examples]
    if "like" not in roles:
        return "Pictures unlike these" if "unlike" in roles else "Pictures that meet the condition"
    if "unlike" in roles:
        return "Pictures like some of these, and unlike others"
    return "Pictures like this" if len(roles) == 1 else "Pictures like these"


def _example_card(library: Library, example: Example) -> str:
    preview = library.thumbnail(example.item) if example.item else None
    if example.content:
        try:
            still = open_still(example.content, name=example.name)
            preview = thumbnail(open_still(still.at(384, example.crop).rgb))
        except MediaError:
            with suppress(MediaError), open_video(BytesIO(example.content)) as clip:
                preview = _frame_preview(clip, clip.duration / 2)
    caption = _text(example.text or PurePath(example.name).name or "Example")
    mark = "" if example.role == "like" else f"<b>{example.role.title()}</b>"
    face = '<div class="blank">Words</div>' if example.text else _image(preview)
    return (
        f'<figure class="{example.role}">{face}<figcaption><span>{caption}</span>{mark}</figcaption></figure>'
    )


def _hit_card(library: Library, hit: Hit, rank: int, longest: float) -> str:
    shares = "".join(
        f'<i class="c{n % _COLOURS}" style="width:{100 * share / longest:.1f}%" '
        f'title="{_text(name)} {share:.4f}"></i>'
        for n, (name, share) in enumerate(hit.parts.items())
    )
    image = _image(library.thumbnail(hit)) + _outline(hit)
    # Browsers start a video at the time in its address.
    fragment, moment = ("", "") if hit.time is None else (f"#t={hit.time:.3f}", f" at {time_code(hit.time)}")
    if hit.paths:
        image = (
            f'<a href="{escape(Path(hit.path).as_uri())}{fragment}" aria-label="Open hit {rank}">{image}</a>'
        )
    name = _text("/".join(PurePath(hit.path).parts[-2:]) + moment + " (missing)" * hit.missing)
    return (
        f'<figure title="{"&#10;".join(map(_text, hit.paths))}">{image}<figcaption>'
        f'<span><b>{rank}</b> {name}</span><span class="distance">{hit.distance:.3f}</span>'
        f'<span class="shares">{shares}</span></figcaption></figure>'
    )


def _copy_card(library: Library, hit: Hit, group: Hits) -> str:
    pixels, size, format, date = map(_text, facts_of(hit))
    role = standing(hit, group)
    return (
        f'<figure class="{role}">{_image(library.thumbnail(hit))}<figcaption>'
        f"<b>{role.title()}</b><span>{pixels}</span>"
        f'<span class="line">{size}, {format}</span><span class="line">{date}</span>'
        f'<a class="line" href="{escape(Path(hit.path).as_uri())}">{_text(hit.path)}</a>'
        "</figcaption></figure>"
    )


def _outline(hit: Hit) -> str:
    """Its view box fits into the card as the picture does, and the inner element cuts off what is beyond."""
    if not hit.outline:
        return ""
    points = " ".join(f"{x * hit.width:.1f},{y * hit.height:.1f}" for x, y in hit.outline)
    return (
        f'<svg class="outline" viewBox="0 0 {hit.width} {hit.height}" role="img" '
        f'aria-label="The example, outlined"><svg width="{hit.width}" height="{hit.height}">'
        f'<polygon class="edge" points="{points}"/><polygon points="{points}"/></svg></svg>'
    )


def _frame_preview(video: Video, time: float) -> bytes:
    return jpeg_of(video.frame_at(time).picture(THUMBNAIL_SIZE).rgb, 80)


def _image(preview: bytes | None) -> str:
    if preview is None:
        return '<div class="blank">No picture</div>'
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(preview).decode()}">'


def _text(text: str) -> str:
    return escape(shown(text))
