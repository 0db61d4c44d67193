"""What each expression in a script may hold. `expressions.follow` is the way in."""
