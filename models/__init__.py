"""The cognitive models that cogvsa ships, one folder each."""
