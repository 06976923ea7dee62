from collections.abc import Callable, Iterator
from typing import Any

def stable_hash(key: object, of_others: Callable[[Any], int], /) -> int:
    """The same in every worker. `of_others` hashes what is no number, text, bytes or tuple."""

def combine(
    table: dict[Any, Any],
    pairs: Iterator[Any],
    most: int,
    create: Callable[[Any], Any] | None,
    merge: Callable[[Any, Any], Any] | None,
    /,
) -> int:
    """Adds at most so many pairs, and gives how many. Without `merge`, values are listed."""

def scatter(
    buckets: list[list[Any]], pairs: Iterator[Any], most: int, of_others: Callable[[Any], int], /
) -> int:
    """Appends at most so many pairs to the buckets of their keys' hashes, and gives how many."""
