from collections.abc import Callable, Iterator
from typing import Any

def stable_hash(key: object, of_others: Callable[[Any], int], /) -> int:
    """The same in every worker. `of_others` hashes what is no number, text, bytes or tuple."""

def new_table() -> object:
    """For `combine` and `items`. It tells keys apart as a dict does."""

def combine(
    table: object,
    pairs: Iterator[Any],
    most: int,
    create: Callable[..., Any] | None,
    merge: Callable[[Any, Any], Any] | int,
    merge_adds: bool,
    /,
) -> int:
    """Adds at most so many pairs, and gives how many.

    If `merge` only adds its arguments, it is not called for two numbers. If it is a number,
    `create()` gives a tuple of lists, and values are appended to the list at that place.
    """

def items(table: object, start: int, most: int, /) -> list[tuple[Any, Any]]:
    """Some of the pairs, in the order in which their keys first came."""

def scatter(
    buckets: list[list[Any]],
    pairs: Iterator[Any],
    most: int,
    function: Callable[[Any], int] | None,
    of_others: Callable[[Any], int],
    /,
) -> int:
    """Appends at most so many pairs to the buckets of their keys, and gives how many.

    `function` chooses the bucket, or else `stable_hash` does.
    """

def order_of(pairs: list[Any], descending: bool, /) -> bytes | None:
    """The places of the pairs after a stable sort by key, in 64 bits each.

    None unless all keys are integers of 64 bits, or all are floats other than NaN.
    """

def are_plain(rows: object, /) -> bool:
    """Whether it is a list of small rows of only numbers, short texts, None and tuples."""

def keep_freed_memory() -> None:
    """Lets `malloc` keep 32 MiB, so that it need not ask the kernel for each frame's pages."""

def return_freed_memory() -> None:
    """Gives the kernel all that it can."""
