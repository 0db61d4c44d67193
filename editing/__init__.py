"""What keeps the work that is put into a form, on every page."""
