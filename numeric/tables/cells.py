"""A delimited text file as a header and rows of cells, and what a cell means."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from numeric.sizes import read_file
from theorems.errors import InputError

GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing", "-", "--", "\N{EN DASH}", ".", "?"}
NOT_A_NUMBER = -math.inf  # fails the range check, which then quotes the cell
HEADER_WITHIN = 200  # lines
MAX_MEGABYTES = 500

Row = tuple[int, list[str]]  # with its line number


def tidy(text: str) -> str:
    """A name without the differences that a reader would not notice, letter case apart."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", text).strip())


@lru_cache(4096)
def key(text: str) -> str:
    """What names and labels are matched by. Tables with gaps often write the label 1 as 1.0."""
    return re.sub(r"(?<=\d)[.,]0+$", "", tidy(text).casefold())


def numbers(cells: Sequence[str]) -> np.ndarray:
    """The cells' values, with NaN for a gap."""
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return np.fromiter(map(_number, cells), float, len(cells))


@lru_cache(4096)
def _number(cell: str) -> float:
    # No probability has a thousands separator, so a comma is a decimal comma.
    text = unicodedata.normalize("NFKC", cell).strip().replace(",", ".")
    if text.lower() in GAPS:
        return math.nan
    try:
        if text.endswith("%"):
            return float(text[:-1].rstrip() + "e-2")
        top, slash, bottom = text.partition("/")
        return int(top) / int(bottom) if slash else float(text)
    except (ValueError, ArithmeticError):
        return NOT_A_NUMBER


def read_table(path: Path, column: str) -> tuple[list[str], Iterator[Row]]:
    """The header, which is the line that names `column`, and the data rows below it."""
    lines = _lines(path)
    top = list(islice(lines, HEADER_WITHIN))
    # A title may hold the word too, so the header is the widest line that does; comments come last.
    headers = [
        (len(cells) == 1, text.startswith("# "), -sum(map(bool, cells)), line, delimiter, cells)
        for line, text in enumerate(top, 1)
        for delimiter in ",;\t|"
        for cells in csv.reader([text[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
        if column in map(key, cells)
    ]
    if not headers:
        raise InputError(
            f"{path} has no column named {column} (columns are separated by commas, semicolons or tabs)"
        )
    *_, line, delimiter, header = min(headers)
    if len(top[line - 1]) > csv.field_size_limit():
        raise InputError(f"line {line}: the header is past the limit of {csv.field_size_limit()} characters")
    lines.seek(0)
    return header, _rows(islice(lines, line, None), delimiter, line, len(header))


def _lines(path: Path) -> io.TextIOWrapper:
    raw = read_file(path, MAX_MEGABYTES)
    if not raw.strip():
        raise InputError(f"{path} is empty")
    text = from_bytes(raw, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None or "\0\0" in str(text)[:100]:
        raise InputError(f"{path} is not a text file in a known encoding; save it as CSV in UTF-8")
    return io.TextIOWrapper(io.BytesIO(str(text).encode()), encoding="utf-8", newline="")


def _rows(lines: Iterator[str], delimiter: str, above: int, width: int) -> Iterator[Row]:
    # A line that ends a quoted cell is no comment, however it starts.
    uncommented = ("\n" if text.startswith("# ") and not text.count('"') % 2 else text for text in lines)
    reader = csv.reader(uncommented, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            if "".join(cells).replace("-", "").strip():  # neither empty nor a ruled line
                if len(cells) == width:
                    yield line, cells
                elif not cells[0].startswith(("#", "```")) or key(cells[0]) in GAPS:
                    yield line, _fitted(cells, width, line)
            line = above + reader.line_num + 1
    except csv.Error as error:
        causes = "a quotation mark is misplaced or never closed, or a cell is too long"
        raise InputError(f"line {line}: {causes} ({error})") from None


def _fitted(cells: list[str], width: int, line: int) -> list[str]:
    """Spreadsheets add or leave out empty cells at the end of a row."""
    if len(cells) == 1:
        raise InputError(f"line {line} has 1 cell, {cells[0][:60]!r}, where the header has {width}")
    if "".join(cells[width:]).strip():
        raise InputError(
            f"line {line} has {len(cells)} cells where the header has {width}; "
            "a cell that holds the separator, as a decimal comma may, needs quotation marks"
        )
    return (cells + [""] * width)[:width]
