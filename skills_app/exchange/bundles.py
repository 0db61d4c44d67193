"""A file, a folder or a zip, as the contents of the files that matter, by relative path."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

MAX_BYTES = 30 * 10**6
IGNORED_FOLDERS = {".git", ".venv", "node_modules", "__MACOSX"}

Bundle = dict[str, bytes]
Entry = tuple[str, Callable[[], IO[bytes]]]


class BundleError(Exception):
    """Nothing was imported. Each argument names one fault."""

    def __str__(self) -> str:
        return "\n".join(self.args)


def read_path(path: Path, pattern: str) -> Bundle:
    """A single file is taken whatever its name; in a folder or a zip, those that match `pattern`."""
    try:
        if path.is_dir():
            return _gather(_walk(path), pattern)
        with path.open("rb") as file:
            return read_file(path.name, file, pattern)
    except OSError as error:
        raise BundleError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def read_file(name: str, file: IO[bytes], pattern: str) -> Bundle:
    if not name.lower().endswith(".zip"):
        file.seek(0)
        return _gather([(name, lambda: file)], "*")
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            return _gather([(m.filename, partial(_unzip, archive, m)) for m in members], pattern)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise BundleError(f"{name} cannot be unzipped: {error}.") from None


def as_zip(bundle: Bundle) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in bundle.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def select(bundle: Bundle, pattern: str) -> Bundle:
    """What `read_path` would take from a folder that holds these files."""
    return _gather([(name, partial(io.BytesIO, content)) for name, content in bundle.items()], pattern)


def _walk(root: Path) -> Iterator[Entry]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = set(subfolders) - IGNORED_FOLDERS
        for path in filter(Path.is_file, map(Path(folder).joinpath, names)):
            yield path.relative_to(root).as_posix(), partial(_open, path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile expands other methods in one piece, however little is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it must use the standard compression, Deflate")
    return archive.open(member)


def _gather(entries: Iterable[Entry], pattern: str) -> Bundle:
    bundle, room = {}, MAX_BYTES
    for name, opener in entries:
        path = PurePosixPath(name.replace("\\", "/"))
        # macOS keeps a file's attributes in a twin whose name starts with "._".
        skipped = IGNORED_FOLDERS.intersection(path.parts) or path.name.startswith("._")
        if skipped or not PurePosixPath(path.name.lower()).match(pattern.lower()):
            continue
        with opener() as file:
            bundle[str(path)] = file.read(room + 1)
        if (room := room - len(bundle[str(path)])) < 0:
            raise BundleError(f"The files come to more than {MAX_BYTES // 10**6} MB.")
    if not bundle:
        raise BundleError(f"There is no {pattern} file in it.")
    return dict(sorted(bundle.items()))
