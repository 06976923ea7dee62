"""Python's end of executor/python/channel.h."""

import socket
import struct
from enum import IntEnum

HEADER = struct.Struct("=qqQ")
_JOINED_BYTES = 1 << 17


class Kind(IntEnum):
    START = 0
    DATA = 1
    END = 2
    ERROR = 3
    NEXT = 4
    PRINT = 5
    GET_BROADCAST = 6
    ACCUMULATE = 7
    SPILL = 8
    GET_SPILLED = 9


class Channel:
    """Not thread-safe. It raises OSError or EOFError once the other end is gone."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._reader = connection.makefile("rb")
        self._waiting = b""

    def send(self, kind: Kind, number: int = 0, data: bytes = b"", may_wait: bool = False) -> None:
        """One that `may_wait` can go with the next, so that the other end wakes once for both."""
        waiting, self._waiting = self._waiting, b""
        header = HEADER.pack(kind, number, len(data))
        if len(data) >= _JOINED_BYTES:
            self._socket.sendall(waiting + header)
            self._socket.sendall(data)
        elif may_wait and not waiting:
            self._waiting = header + data
        else:
            self._socket.sendall(b"".join((waiting, header, data)))

    def receive(self) -> tuple[int, bytes]:
        kind, _, size = HEADER.unpack(self._read(HEADER.size))
        return kind, self._read(size)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise EOFError
        return data
