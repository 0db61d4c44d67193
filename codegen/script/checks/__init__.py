"""The checks behind the rules."""
