"""Lets ``python -m cogvsa`` stand for the ``cogvsa`` command."""

from cogvsa.cli import main

if __name__ == "__main__":
    main()
