"""Places by name: the gazetteer, airports and the team's own sites."""
