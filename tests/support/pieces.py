"""Files as pieces, written from docs/uploads.md."""

import gzip
import hashlib
import random

from support.service import Typed

REACH, MOST = 128 << 10, 1 << 20
DIGITS = bytes(ord("0") + byte % 10 for byte in range(256))


def noise(size, seed):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def cut(data):
    digits = b"0" * 14 + data.translate(DIGITS)
    pieces, start = [], 0
    while start < len(data):
        best, end, after = -1, start + MOST, start
        while (found := digits.find(b"70", after + 13, end + 14)) >= 0:
            after = found - 12
            if (rank := int(digits[after - 1:after + 14]) % 1000003) > best:
                best, end = rank, min(after + REACH, start + MOST)
        pieces.append(data[start:end])
        start = end
    return pieces


def lines(pieces, sent=()):
    return "".join(f"{sha256(piece)} {len(piece)}{' sent' if piece in sent else ''}\n"
                   for piece in pieces).encode()


def listed(text, name="listed"):
    return (name, Typed(text, "text/vnd.fetchline.pieces"))


def packed(*pieces):
    return ("pieces.gz", gzip.compress(b"".join(pieces), 1))
