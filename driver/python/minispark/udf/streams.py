"""Frames that are Arrow streams of one batch."""

import pyarrow as pa

# What the engine takes at a time.
FRAME_ROWS = 2048


def read_stream(frame: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(frame).read_next_batch()


def write_stream(rows: pa.RecordBatch) -> bytes:
    return b"".join((rows.schema.serialize(), rows.serialize()))
