"""Drawn pictures for the user study, and scripted answers to its trials."""

from tests.support.pictures import draw

DESCRIPTORS = ["color-layout", "edge-histogram"]


def drawn_folder(folder, count=70):
    for seed in range(count):
        draw(folder / f"{seed:02}.png", seed)
    return folder


def answer(trial, *, with_query=True):
    """Scores for five pictures."""
    query = trial.pictures.index(trial.query)
    others = [position for position in range(len(trial.pictures)) if position != query]
    return dict.fromkeys(others[:4], 0.5) | {query if with_query else others[4]: 1}


def positions(library, trial, descriptor):
    """Where the retrieved pictures are, best first, and where the others are. It searches afresh."""
    by_thumbnail = {library.thumbnail(item): item.id for item in library.items()}
    ids = [by_thumbnail[picture] for picture in trial.pictures]
    hits = library.search(by_thumbnail[trial.query], k=50, descriptors=descriptor)
    retrieved = [ids.index(hit.id) for hit in hits]
    return retrieved, sorted(set(range(60)) - set(retrieved))
