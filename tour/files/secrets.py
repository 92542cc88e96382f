"""Tells which files are likely to hold a secret, by their names or by their content."""

import re
from collections.abc import Iterable

from tour.schema import paths

_SECRET_NAMES = """
    .env* *.env
    id_rsa id_dsa id_ecdsa* id_ed25519* *.key *.p12 *.pfx *.ppk *.jks
    .netrc .npmrc .pypirc .pgpass .git-credentials credentials.json
    .ssh .aws .gnupg
"""
_PRIVATE_KEY = re.compile(
    rb"""
    (?: \A | \n | "private_key":[ ]*" )  # at the start of a line, or in the JSON of a service account
    -----BEGIN[ ][A-Z ]*PRIVATE[ ]KEY[A-Z ]*-----
    """,
    re.VERBOSE,
)
_SEARCHED_BYTES = 20_000
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be")

is_secret_name = paths.named_like(*_SECRET_NAMES.split())


def holds_private_key(data: bytes) -> bool:
    return _PRIVATE_KEY.search(data[:_SEARCHED_BYTES]) is not None


def encoded_forms(keys: Iterable[str]) -> list[bytes]:
    """The bytes that these API keys would be in a text file, however it was saved."""
    forms = []
    for key in keys:
        forms += [key.encode(encoding) for encoding in _ENCODINGS]
    return forms
