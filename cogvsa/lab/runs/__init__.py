"""Plans a run, and spreads its subjects over cores or a cluster."""
