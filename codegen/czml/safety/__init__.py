"""The checks of what a document may make the browser fetch or show."""
