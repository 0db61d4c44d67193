"""The checks of a document's times and its clock."""
