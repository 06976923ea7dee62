"""Random scalar expressions that mean the same to Spark and to DuckDB, and cannot fail."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum


class Type(Enum):
    INT = "INT"
    DECIMAL = "DECIMAL(12, 2)"
    TEXT = "STRING"
    DATE = "DATE"


@dataclass(frozen=True)
class Column:
    sql: str
    type: Type


@dataclass(frozen=True)
class Scope:
    """What an expression may use."""

    columns: Sequence[Column]
    outer: Sequence[Column] = ()
    # How many levels of subqueries may still be nested.
    depth: int = 0

    def flat(self) -> "Scope":
        return replace(self, depth=0)

    def local(self) -> "Scope":
        return Scope(self.columns)

    def for_subquery(self) -> "Scope":
        return Scope((), (*self.columns, *self.outer), self.depth - 1)


WORDS = ("", "a", "ab", "b", "ba", "a rather long text", "a rather long title")


def literal(rng: random.Random, of: Type) -> str:
    """From so few values that joins and groups meet."""
    match of:
        case Type.INT:
            return str(rng.randint(-1, 5))
        case Type.DECIMAL:
            return f"{rng.randint(-2, 8) * 0.75:.2f}"
        case Type.TEXT:
            return f"'{rng.choice(WORDS)}'"
        case Type.DATE:
            return f"DATE '2024-02-{rng.randint(24, 29)}'"


class Expressions:
    """A subclass supplies the subqueries."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def scalar_subquery(self, of: Type, scope: Scope) -> str:
        raise NotImplementedError

    def subquery_test(self, scope: Scope) -> str:
        raise NotImplementedError

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.rng.choice(makers)()

    def any_type(self) -> Type:
        return self.rng.choices(list(Type), weights=(6, 1, 2, 1))[0]

    def atom(self, of: Type, scope: Scope) -> str:
        columns = scope.outer if scope.outer and self.chance(0.1) else scope.columns
        names = [column.sql for column in columns if column.type is of]
        if names and self.chance(0.93):
            return self.rng.choice(names)
        return literal(self.rng, of) if self.chance(0.9) else f"CAST(NULL AS {of.value})"

    def value(self, of: Type, scope: Scope) -> str:
        if scope.depth > 0 and self.chance(0.1):
            return self.scalar_subquery(of, scope)
        if self.chance(0.75):
            return self.atom(of, scope)
        a, b = self.value(of, scope), self.value(of, scope.flat())
        makers = [
            lambda: f"coalesce({a}, {b})",
            lambda: f"nullif({a}, {b})",
            lambda: f"greatest({a}, {b})",
            lambda: f"CASE WHEN {self.condition(scope)} THEN {a} ELSE {b} END",
            lambda: f"CASE WHEN {self.condition(scope.flat())} THEN {a} END",
        ]
        if of in (Type.INT, Type.DECIMAL):
            makers += [lambda: f"({a} + {b})", lambda: f"({a} - {b})", lambda: f"abs({a})"]
        if of is Type.INT:
            makers += [lambda: f"({a} % 3)", lambda: f"length({self.atom(Type.TEXT, scope)})"]
        if of is Type.TEXT:
            makers += [lambda: f"({a} || {b})", lambda: f"substring({a}, 1, 1)"]
        return self.one_of(*makers)

    def comparison(self, left: Sequence[Column], right: Sequence[Column]) -> str:
        """Of a column of each, and mostly an equality."""
        pairs = [(a, b) for a in left for b in right if a.type is b.type]
        if not pairs:
            return "TRUE"
        a, b = self.rng.choice(pairs)
        operator = self.rng.choices(("=", "IS NOT DISTINCT FROM", "<", "<>"), (12, 1, 1, 1))[0]
        shift = " + 1" if a.type is Type.INT and self.chance(0.1) else ""
        return f"({a.sql}{shift} {operator} {b.sql})"

    def condition(self, scope: Scope, compound_share: float = 0.3) -> str:
        if scope.depth > 0 and self.chance(0.3):
            return self.subquery_test(scope)
        if self.chance(compound_share):
            a, b, c, d = (self.condition(s, 0.07) for s in (scope, *[scope.flat()] * 3))
            return self.rng.choice(
                (
                    f"({a} AND {b})",
                    f"({a} OR {b})",
                    f"({b} OR {a})",
                    f"(NOT {a})",
                    f"({a} IS NULL OR {b})",
                    f"(({b} AND {a}) OR ({c} AND {b}))",
                    f"(({a} AND {b}) OR ({c} AND {d}))",
                )
            )
        of = self.any_type()
        a = self.value(of, scope)
        operator = self.rng.choice(("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"))
        negation = self.rng.choice(("", "NOT "))
        first, second = literal(self.rng, of), literal(self.rng, of)
        return self.one_of(
            lambda: f"({a} {operator} {first})",
            lambda: f"({first} {operator} {a})",
            lambda: f"({a} {operator} {self.value(of, scope)})",
            lambda: f"({a} IS {negation}NULL)",
            lambda: f"({a} {negation}IN ({first}, {second}, {self.atom(of, Scope(()))}))",
            lambda: f"({a} {negation}BETWEEN {first} AND {second})",
            lambda: f"({self.atom(Type.TEXT, scope)} {negation}LIKE '%a_%')",
        )

    def aggregate(self, of: Type, scope: Scope, *, plain: bool = False) -> str:
        """With `plain`, it has no DISTINCT and no FILTER, so that it may be a window function."""
        scope = scope.local()
        distinct = "DISTINCT " if not plain and self.chance(0.25) else ""
        value = self.value(of, scope)
        calls = [f"min({value})", f"max({distinct}{value})"]
        if of in (Type.INT, Type.DECIMAL):
            calls += [f"sum({distinct}{value})"] * 2
        if of is Type.INT:
            calls += ["count(*)", f"count({distinct}{self.value(self.any_type(), scope)})"] * 2
        if plain:
            return self.rng.choice(calls)
        where = f" FILTER (WHERE {self.condition(scope)})" if self.chance(0.15) else ""
        if of is Type.INT and self.chance(0.15):
            return f"CAST(floor(avg({distinct}{value}){where} * 10 + 0.001) AS INT)"
        return self.rng.choice(calls) + where
