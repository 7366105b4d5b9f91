"""A user's own model and experiment: starters for them, and the checks on loading them."""
