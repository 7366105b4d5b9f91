"""Serial recall of letters that sound alike, after Farrell & Lewandowsky (2003)."""

from .design import ConfusableLists

experiment = ConfusableLists()

__all__ = ["experiment"]
