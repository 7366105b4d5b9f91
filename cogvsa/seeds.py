"""Seeds that derive from names, so that adding one thing never redraws another."""

import hashlib


def derive_seed(*parts: str | int) -> int:
    """A seed below 2**31, as Nengo needs, that is the same in every process."""
    text = "\x1f".join(map(str, parts)).encode()
    return int.from_bytes(hashlib.blake2b(text, digest_size=4).digest()) >> 1
