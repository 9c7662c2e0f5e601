"""Finds the items and their labels in a CSV file, as people and spreadsheets save it."""

import csv
import io
import re
from collections import Counter

from vizir.errors import InvalidArgumentError

Row = list[str]

# Where several columns have such a heading, the earliest word wins.
_ITEM_HEADINGS = (
    *("path", "filepath", "imagepath", "filename", "file", "imagename", "image", "picture", "photo"),
    *("video", "item", "name", "imageid", "id"),
)
_LABEL_HEADINGS = ("label", "labels", "classname", "class", "category", "tag", "tags", "group", "classid")
_FILE_NAME = re.compile(r".+\.[a-z][a-z0-9]{1,3}|.+\.3gp|[0-9a-f]{32}", re.IGNORECASE)
_ROWS_OF_TITLE = 20


def labels_in(text: str, name: str) -> list[tuple[str, str]]:
    """Pairs of item and label. The label is empty where a row has none."""
    numbered = _rows(text, name)
    rows = [row for _, row in numbered]
    start, item, label = _by_heading(rows) or _by_content(rows, name)
    width = len(rows[start - 1]) if start else 0
    pairs = []
    for line, row in numbered[start:]:
        if any(row[max(width, item + 1, label + 1) :]):
            raise InvalidArgumentError(
                f"Line {line} of {name} has more cells than there are columns. "
                "Put a name with a separator in quotes, and give each label of an item a row of its own."
            )
        cells = row + [""] * (max(item, label) + 1 - len(row))
        if "\n" in cells[item] + cells[label]:
            raise InvalidArgumentError(f"A quotation mark before line {line} of {name} is not closed.")
        if cells[label] and not cells[item]:
            raise InvalidArgumentError(f"Line {line} of {name} has a label but no item.")
        if cells[item] and not (start and row == rows[start - 1]):  # Joined files repeat their headings.
            pairs.append((cells[item], cells[label]))
    return pairs


def _rows(text: str, name: str) -> list[tuple[int, Row]]:
    """Those that are not empty, with their line numbers."""

    def split(part: str, separator: str) -> list[tuple[int, Row]]:
        reader = csv.reader(io.StringIO(part, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            rows = [
                (reader.line_num, [cell.strip().strip("\ufeff\u200b") for cell in row])
                for row in filter(any, reader)
            ]
        except csv.Error as error:
            raise InvalidArgumentError(f"Cannot read line {reader.line_num} of {name}: {error}.") from None
        return [(line, row) for line, row in rows if any(row)]

    def splits(separator: str) -> int:
        return sum(_filled(row) > 1 for _, row in split(text[:20_000], separator))

    separator = max("\t;,|", key=splits)
    return split(text, separator if splits(separator) else " ")


def _by_heading(rows: list[Row]) -> tuple[int, int, int] | None:
    """The first row of data, and the columns of items and labels."""
    for number, row in enumerate(rows[:_ROWS_OF_TITLE]):
        headings = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
        items = [headings.index(word) for word in _ITEM_HEADINGS if word in headings]
        labels = [headings.index(word) for word in _LABEL_HEADINGS if word in headings]
        if items and labels:
            return number + 1, items[0], labels[0]
        if any(map(_FILE_NAME.fullmatch, row)) and _filled(row) > 1:
            break
    return None


def _by_content(rows: list[Row], name: str) -> tuple[int, int, int]:
    """Items look like file names, or else differ more often than labels."""
    start = next(
        (n for n, row in enumerate(rows) if _filled(row) > 1 or any(map(_FILE_NAME.fullmatch, row))), 0
    )
    counts = Counter(column for row in rows[start:] for column, cell in enumerate(row) if cell)
    enough = min([count for _, count in counts.most_common(2)] + [len(rows) / 2])
    columns = sorted(column for column, count in counts.items() if count >= enough)
    if len(columns) != 2:
        raise InvalidArgumentError(
            f"{name} needs a column of items and one of labels, and has {len(columns)} columns in use. "
            'Head the two "file" and "label".'
        )
    cells = {column: [row[column] if column < len(row) else "" for row in rows[start:]] for column in columns}
    files = {column: [bool(_FILE_NAME.fullmatch(cell)) for cell in cells[column]] for column in columns}
    item, label = sorted(columns, key=lambda c: (-round(sum(files[c]) / len(files[c])), -len(set(cells[c]))))
    # Headings in other words: the only row without a file name, and with a label that no other row has.
    has_headings = not files[item][0] and all(files[item][1:]) and cells[label].count(cells[label][0]) == 1
    return start + has_headings, item, label


def _filled(row: Row) -> int:
    return sum(map(bool, row))
