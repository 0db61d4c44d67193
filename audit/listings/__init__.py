"""The tables that are derived from events, for lists, search and daily totals."""
