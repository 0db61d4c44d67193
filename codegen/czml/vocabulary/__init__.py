"""The facts of the CZML format. The built-in JSON Schema and the checks on values both follow from them."""
