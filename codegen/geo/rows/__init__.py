"""A dataset's rows: choosing them, scaling their cells, and joining them into tracks."""
