"""Writes the descriptors of Spark Connect's messages, from the PySpark client: descriptors.py FILE

What the server does not read becomes opaque bytes, which look the same on the wire. That halves
the generated code, and a request that uses such a field can still be refused by its name.
"""

import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    FileOptions,
)

PARTS = ["common", "types", "expressions", "catalog", "relations", "commands", "base"]
MODULES = [
    "google.rpc.status_pb2",
    "google.rpc.error_details_pb2",
    *(f"pyspark.sql.connect.proto.{part}_pb2" for part in PARTS),
]
ROOTS = re.compile(r"(Request|Response|\.Status|\.ErrorInfo)$")
OPAQUE = re.compile(
    r"^\.google\.protobuf\.|\.(Ml|Pipeline|Origin|Scalar|Java|Typed|Geo|Parse$)|Stream"
    r"|Resource|WithState|DataSource$(?<!Read\.DataSource)"
    r"|ExecuteExternal|CompressedOperation|BreakingChange|QueryContext|StackTraceElement"
)


def fields_within(message: DescriptorProto) -> Iterator[FieldDescriptorProto]:
    yield from message.field
    for nested in message.nested_type:
        yield from fields_within(nested)


def main() -> None:
    files = [
        FileDescriptorProto.FromString(importlib.import_module(name).DESCRIPTOR.serialized_pb)
        for name in MODULES
    ]
    messages = {
        f".{file.package}.{each.name}": each for file in files for each in file.message_type
    }
    used = [name for name in messages if ROOTS.search(name) and not OPAQUE.search(name)]
    for name in used:
        for field in fields_within(messages[name]):
            field.ClearField("options")
            if OPAQUE.search(field.type_name) and not field.type_name.endswith("IsStreaming"):
                is_message = field.type == FieldDescriptorProto.TYPE_MESSAGE
                field.type = field.TYPE_BYTES if is_message else field.TYPE_INT32
                field.ClearField("type_name")
            outermost = ".".join(field.type_name.split(".")[:4])
            if outermost in messages and outermost not in used:
                used.append(outermost)

    names = [file.name for file in files]
    for file in files:
        kept = [each for each in file.message_type if f".{file.package}.{each.name}" in used]
        dependencies = [name for name in file.dependency if name in names]
        for part in ("message_type", "dependency", "service", "options"):
            file.ClearField(part)
        file.message_type.extend(kept)
        file.dependency.extend(dependencies)
        file.options.optimize_for = FileOptions.CODE_SIZE
    Path(sys.argv[1]).write_bytes(FileDescriptorSet(file=files).SerializeToString())


if __name__ == "__main__":
    main()
