"""Turns any computed value's result into CZML, or into the answer to a script's call."""
