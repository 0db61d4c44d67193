"""Reads the files that users upload."""

from codegen.data.dataset import Dataset
from codegen.data.errors import MAX_BYTES, DataError
from codegen.data.reader import read_file

__all__ = ["MAX_BYTES", "DataError", "Dataset", "read_file"]
