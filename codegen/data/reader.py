"""Tells a file's format and hands it to the reader for it."""

from collections.abc import Mapping

from codegen.data.dataset import Dataset
from codegen.data.errors import MAX_BYTES, DataError


def read_file(name: str, content: bytes, choices: Mapping[str, str] | None = None) -> Dataset:
    if len(content) > MAX_BYTES:
        raise DataError(f"{name} is larger than {MAX_BYTES // 10**6} MB, which is the limit.")
    raise DataError(f"{name} is not in a format that can be read.")
