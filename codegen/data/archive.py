"""Zip files (KMZ and XLSX), opened only if they unpack to a bounded size."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from codegen.data.errors import MAX_UNPACKED_BYTES, DataError

# Deflate is unpacked piece by piece; the other methods can fill memory before their size is seen.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def open_archive(content: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise DataError(
                    f"The file unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB, which is the limit."
                )
            if any(member.flag_bits & 1 or member.compress_type not in METHODS for member in members):
                raise DataError("The file has a password or an unusual compression. Save it again without.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise DataError(f"The file is a damaged zip archive: {error}.") from None


def unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """Asking for no more than the stated size keeps a member that lies about it from unpacking further."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)
