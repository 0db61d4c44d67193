"""Reads the files that users upload."""

from codegen.data.dataset import Dataset

__all__ = ["Dataset"]
