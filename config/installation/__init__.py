"""The data folder: its first set-up, its keys and its backups."""
