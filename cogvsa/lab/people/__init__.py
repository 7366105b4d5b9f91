"""Reads people's data, as means or as trials, from the files that they save."""
