"""Datasets: the files that users upload, read once into tables.

`Dataset` and `read_file` load pyarrow and shapely, which only workers need, so they load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from codegen.data.errors import MAX_BYTES, DataError

if TYPE_CHECKING:
    from codegen.data.dataset import Dataset
    from codegen.data.readers.formats import read_file

__all__ = ["MAX_BYTES", "DataError", "Dataset", "read_file"]

_MODULES = {"Dataset": "codegen.data.dataset", "read_file": "codegen.data.readers.formats"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
