"""One file per circuit. Each adds populations to a graph and returns its output."""
