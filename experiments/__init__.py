"""The studies that cogvsa ships, one folder each."""
