"""The rules for orbits."""

from codegen.violations import Rule

BAD_TLE = Rule("bad-tle", "A TLE or OMM is complete, and its checksums are right.", always=True)
BAD_ORBIT = Rule("bad-orbit", "An orbit is possible, and does not decay during the clock.", always=True)
STALE_EPOCH = Rule("stale-epoch", "Warns when a TLE is used more than 14 days from its epoch.")
