"""Facts as bytes. Never pickle: an index can arrive inside a cloned repository."""

import threading
from typing import TypeVar

from msgspec import DecodeError, msgpack
from zstandard import ZstdCompressor, ZstdDecompressor, ZstdError

T = TypeVar("T")

UNREADABLE = (ZstdError, DecodeError, UnicodeDecodeError)


class _Codec(threading.local):
    """Kept, since making one takes longer than a small blob does; not safe to share."""

    def __init__(self) -> None:
        self.compress = ZstdCompressor(level=1, write_checksum=True).compress
        self.decompress = ZstdDecompressor().decompress


_codec = _Codec()


def pack(value: object) -> bytes:
    return _codec.compress(msgpack.encode(value))


def decompress(blob: bytes) -> bytes:
    return _codec.decompress(blob)


def unpack(blob: bytes, kind: type[T]) -> T:
    return msgpack.decode(_codec.decompress(blob), type=kind)
