"""Puts a report on disk, whole or not at all, and never over a file that is not a report's."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from theorems.errors import InputError
from verify.stopping import uninterrupted

INDEX, CLAIMS = "index.html", "claims"
STYLE = f"{CLAIMS}/style.css"


def mark(name: str) -> str:
    """Stands at the top of each file. It holds the file's name, so that a renamed copy is the user's."""
    return f"Written by scoreproof as {os.fsencode(PurePosixPath(name).name).hex()}."


def check_free(folder: Path, names: Iterable[str]) -> None:
    with _reported(folder):
        for path in (folder / name for name in names):
            if os.path.lexists(path) and not _is_ours(path):
                raise InputError(f"{path} is not part of a report; move it, or choose another place")
            home = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
            if not home.is_dir() or not os.access(home, os.W_OK):
                raise InputError(f"cannot write {path}: {home} is not a folder that can be written to")


def publish(folder: Path, texts: Mapping[str, str], stale: str | None = None) -> None:
    """Write the files, and remove those of an earlier report that match the glob `stale`."""
    check_free(folder, texts)
    with _reported(folder), uninterrupted():
        old = {path for path in (folder.glob(stale) if stale else ()) if _is_ours(path)}
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as drafts:
            moves = {Path(drafts, str(number)): folder / name for number, name in enumerate(texts)}
            for draft, text in zip(moves, texts.values(), strict=True):
                draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            for path in old - set(moves.values()):
                path.unlink(missing_ok=True)
            for draft, path in moves.items():
                path.parent.mkdir(exist_ok=True)
                draft.replace(path)


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return mark(path.name).encode() in file.read(1000)


@contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
