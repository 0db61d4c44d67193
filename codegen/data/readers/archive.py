"""Zip files (KMZ and XLSX), opened only if they unpack to a bounded size."""

import io
import zipfile
import zlib

from codegen.data.errors import MAX_UNPACKED_BYTES, DataError

# Deflate is unpacked piece by piece; the other methods can fill memory before their size is seen.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def unpack(content: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if not member.filename.startswith("__MACOSX/")]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 10**6
                raise DataError(f"The file unpacks to more than {limit} MB, which is the limit.")
            if any(member.flag_bits & 1 or member.compress_type not in METHODS for member in members):
                raise DataError("The file has a password or an unusual compression. Save it again without.")
            # Asking for just its stated size keeps a member that lies about it from unpacking further.
            return {member.filename: archive.open(member).read(member.file_size) for member in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise DataError(f"The file is a damaged zip archive: {error}.") from None


def repack(members: dict[str, bytes]) -> io.BytesIO:
    """An uncompressed archive, for a library that would trust the sizes in the original."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    return content
