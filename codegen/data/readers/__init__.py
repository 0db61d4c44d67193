"""A reader for each file format. `formats.read_file` chooses among them."""
