"""Importing and exporting skills and the schema as files."""
