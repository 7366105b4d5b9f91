"""Reads a table as people save it: text with any usual separator, or a workbook."""

import csv
import re
import unicodedata
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from cogvsa.errors import InvalidValueError, UnknownNameError

MAX_BYTES, MAX_ROWS = 500_000_000, 5_000_000
#: A sheet is loaded whole, with the empty cells between its corners.
MAX_SHEET_CELLS = 30_000_000
#: In order of preference, where two of them find as many known names.
SEPARATORS = ",;\t| "
#: The header is looked for in this many rows.
TOP = 200
#: Rows that are held as Python objects at one time. A few hundred stay in the processor's cache.
_CHUNK = 256

_Row = tuple[int, Sequence[Any]]


class Cells(NamedTuple):
    """A column, whose row ``i`` holds ``texts[codes[i]]``. Each text need be parsed only once."""

    codes: NDArray[np.intp]
    texts: Sequence[str]


@dataclass(frozen=True)
class Table:
    """The rows below a file's header, without the empty ones and comments."""

    path: Path
    #: Every column's name, as the file spells it.
    header: Sequence[str]
    #: The columns that were read, by their place in the header.
    columns: dict[int, Cells]
    #: Each row's number in the file.
    lines: NDArray[np.intp]
    #: Empty for a workbook.
    separator: str

    def find(self, name: str) -> Cells | None:
        """The column of this name, if there is one."""
        places = [place for place in self.columns if fold(self.header[place]) == fold(name)]
        if len(places) > 1:
            raise InvalidValueError(f"{self.path} has two columns named {name!r}. Keep one.")
        return self.columns[places[0]] if places else None

    def keeping(self, rows: NDArray[np.bool_]) -> "Table":
        """The table with some of its rows."""
        columns = {place: _among(cells, rows) for place, cells in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def place(self, row: int) -> str:
        """Where a row is, as the user's editor would show it."""
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def fault(self, row: int, message: object) -> InvalidValueError:
        """The error for something wrong in a row."""
        return InvalidValueError(f"{self.path}, {self.place(row)}: {message}")


def fold(name: str) -> str:
    """A name without its letter case and word breaks, so that ListLength is list_length."""
    # A unit of time may stand in brackets, so that RT (ms) is rt_ms.
    name = re.sub(r"[(\[](m?s)[)\]]$", r"\1", name.casefold())
    return re.sub(r"[\s_\ufeff]+|(?<=[^\W\d])[.-](?=\w)", "", name)


def file_and_sheet(path: Path) -> tuple[Path, str | None]:
    """A path's file, and its sheet if it names one, as ``data.xlsx#Main`` does."""
    named = re.fullmatch(r"(.+?\.xls[xm])#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(named[1]), named[2]) if named and not path.exists() else (path, None)


def read_table(path: Path, names: Collection[str], *, others: bool = False) -> Table:
    """The columns with these `names`, and the `others` if asked. The names find the header."""
    known = set(map(fold, names))
    try:
        source, sheet = file_and_sheet(path)
        if source.stat().st_size > MAX_BYTES:
            raise InvalidValueError(
                f"{path} is larger than {MAX_BYTES // 10**6} MB. Leave out the unused columns."
            )
        if source.suffix.lower() in (".xlsx", ".xlsm"):
            return _collect(path, _workbook(source, sheet, known), "", known, others)
        with path.open(encoding="utf-8-sig", newline="") as file:
            top = list(islice(file, TOP))
            headers = {each: _header(_split(top, each), known) for each in SEPARATORS}
            # The words of a title are separated by spaces too, and some may be known names.
            marked = any(headers[each][0][0] > 1 for each in SEPARATORS.strip(" "))
            separator = max(SEPARATORS.strip(" " * marked), key=lambda each: headers[each][0])
            start = headers[separator][1]
            rows = _text(path, chain(top[start:], file), separator, start)
            return _collect(path, rows, separator, known, others)
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidValueError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx."
        ) from None
    except (csv.Error, CalamineError, zipfile.BadZipFile) as error:
        raise InvalidValueError(f"{path} is not a table ({error}). Save it as CSV.") from None


def _header(rows: Sequence[Sequence[Any]], known: set[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest row looks like the header, and which row that is."""
    found = [len(known & {fold(str(cell)) for cell in row}) for row in rows]
    # With no known name to go by, the widest row at least gives a message the file's own names.
    likeness = [
        (names, 0 if names else sum(map(bool, row))) for names, row in zip(found, rows, strict=True)
    ] or [(0, 0)]
    return max(likeness), likeness.index(max(likeness))


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Each line by itself, so that a stray quote in a title cannot swallow the header."""
    return [
        []
        if line.startswith("# ")
        else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        for line in lines
    ]


def _text(path: Path, lines: Iterable[str], separator: str, above: int) -> Iterator[_Row]:
    # An open quote takes in all that follows, and so also the empty line that is added here.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    row: list[str] = []
    line = after = above
    for row in reader:
        line, after = after + 1, above + reader.line_num
        yield line, row
    if row:
        raise InvalidValueError(f"{path}, line {line}: a quote is never closed. Close it.")


def _workbook(path: Path, named: str | None, known: set[str]) -> Iterator[_Row]:
    """The rows of the `named` sheet, or of the one that holds such a table, from its header on."""
    _check_extent(path)
    with CalamineWorkbook.from_path(path) as book:
        names = [
            name
            for name in book.sheet_names
            if named is None or name.strip().casefold() == named.strip().casefold()
        ]
        if not names:
            raise UnknownNameError.among(f"sheet of {path}", named, book.sheet_names)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    found = [
        (*_header(sheet.to_python(skip_empty_area=False, nrows=TOP), known), sheet)
        for sheet in sheets
    ]
    (most, _), start, sheet = max(found, key=lambda each: each[0])
    # A column more or less does not say which sheet is meant: a pilot's may well have more.
    rivals = [each.name for (matches, _), _, each in found if 2 * matches > most]
    if len(rivals) > 1:
        raise InvalidValueError(
            f"The sheets {' and '.join(map(repr, rivals)):.300} of {path} each hold such a table. "
            f"Name the one to read after the file, as in {f'{path}#{sheet.name}'!r}."
        )
    return islice(_unmerged(sheet), start, None)


def _unmerged(sheet: CalamineSheet) -> Iterator[_Row]:
    """The rows, with the value of cells merged down a column repeated in each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    copied = defaultdict(list)
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        for number in range(first + 1, min(last, sheet.total_height) + 1):
            copied[number].append(column - left)
    above: list[Any] = []
    rows: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else []
    for number, row in enumerate(rows):
        if CellError in map(type, row):
            row = [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for column in copied.get(number, ()):
            if 0 <= column < len(row):
                row[column] = above[column]
        above = row
        yield number + 1, row


def _check_extent(path: Path) -> None:
    """Refuse a workbook that is small on disk but would not be in memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_BYTES:
            raise InvalidValueError(f"{path} unpacks to more than 1 GB. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                letters, rows = corner.groups()
                width = sum((each - 64) * 26**power for power, each in enumerate(letters[::-1]))
                if width * int(rows) > MAX_SHEET_CELLS:
                    raise InvalidValueError(
                        f"A sheet of {path} reaches to cell {(letters + rows).decode()}, which "
                        f"makes more than {MAX_SHEET_CELLS:,} cells. Save it as CSV."
                    )


def _collect(
    path: Path, rows: Iterator[_Row], separator: str, known: set[str], others: bool
) -> Table:
    header = [_spelt(cell) for cell in next(rows, (0, ()))[1]]
    places = [i for i, name in enumerate(header) if fold(name) in known or (others and name)]
    numberings: dict[int, dict[Any, int]] = {i: defaultdict(count().__next__) for i in (0, *places)}
    codes: dict[int, list[int]] = {place: [] for place in numberings}
    lines: list[int] = []
    while places and (chunk := list(islice(rows, _CHUNK))):
        numbers, cells = zip(*chunk, strict=True)
        # R's write.table numbers its rows, and gives that column no name.
        if not lines and separator in ("\t", " ") and _numbered(cells[0], header):
            rows = ((line, row[1:]) for line, row in rows)
            cells = tuple(row[1:] for row in cells)
        lines += numbers
        if len(lines) > MAX_ROWS:
            raise InvalidValueError(f"{path} has more than {MAX_ROWS:,} rows. Give fewer.")
        columns = list(zip_longest(*cells, fillvalue=""))
        if separator and any(map(any, columns[len(header) :])):
            _check_widths(path, numbers, cells, len(header), separator)
        for place, numbering in numberings.items():
            column = columns[place] if place < len(columns) else [""] * len(chunk)
            codes[place] += map(numbering.__getitem__, column)
    read = {
        place: Cells(np.array(codes.pop(place), np.intp), list(map(_spelt, numbering)))
        for place, numbering in numberings.items()
    }
    wanted = {place: read[place] for place in places}
    table = Table(path, header, wanted, np.array(lines, np.intp), separator)
    return table.keeping(_data_rows(path, read, places, header))


def _numbered(row: Sequence[str], header: Sequence[str]) -> bool:
    return len(row) == len(header) + 1 and row[0] == "1" and bool(row[-1])


def _check_widths(
    path: Path, lines: Sequence[int], rows: Sequence[Sequence[str]], width: int, separator: str
) -> None:
    for line, row in zip(lines, rows, strict=True):
        if "".join(row[width:]).strip() and not _is_comment(row[0].strip()):
            raise InvalidValueError(
                f"{path}, line {line}: {len(row)} cells under {width} columns. "
                f"Put a value that holds {separator!r} in quotes."
            )


def _data_rows(
    path: Path, read: dict[int, Cells], places: Sequence[int], header: Sequence[str]
) -> NDArray[np.bool_]:
    """Which rows are neither empty, nor comments, nor the header of a file that was appended."""
    comment = np.array(list(map(_is_comment, read[0].texts)), bool)[read[0].codes]
    empty, repeated, full = np.ones_like(comment), np.ones_like(comment), comment.copy()
    for place in places:
        (codes, texts), name = read[place], fold(header[place])
        blank = np.array([not text for text in texts], bool)[codes]
        empty, full = empty & blank, full & ~blank
        if repeated.any():
            repeated &= np.array([fold(text) == name for text in texts], bool)[codes]
    if len(places) > 1 and full.any():
        message = f"{full.sum():,} full rows of {path} start with #, and are left out as comments."
        warnings.warn(f"{message} If they are data, remove the #.", stacklevel=2)
    return np.asarray(~(comment | empty | repeated))


def _among(cells: Cells, rows: NDArray[np.bool_]) -> Cells:
    """Some rows of a column, with only their own texts."""
    codes = cells.codes[rows]
    used = np.bincount(codes, minlength=len(cells.texts)) > 0
    return Cells((used.cumsum() - 1)[codes], list(compress(cells.texts, used)))


def _is_comment(first: str) -> bool:
    # A spreadsheet's errors, such as #N/A and #REF!, are values.
    return first.startswith("#") and not re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", first)


def _spelt(cell: object) -> str:
    """A cell as text. A workbook keeps whole numbers as floats."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    # An accent that was typed in another way must not make a response wrong.
    return unicodedata.normalize("NFKC", text).strip()
