"""One module for each computed value. `codegen.geo.registry` finds the `VALUE` in each."""
