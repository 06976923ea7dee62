"""Frames that are Arrow streams of one batch."""

import pyarrow as pa


def read_stream(frame: bytes) -> pa.RecordBatch:
    return pa.ipc.open_stream(frame).read_next_batch()


def write_stream(rows: pa.RecordBatch | pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write(rows.combine_chunks() if isinstance(rows, pa.Table) else rows)
    return bytes(sink.getvalue().to_pybytes())
