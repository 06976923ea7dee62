"""Random tables, and random queries over them whose rows do not depend on any engine's choices."""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from expressions import Column, Expressions, Scope, Type, literal

COLUMNS = {"a": Type.INT, "b": Type.INT, "m": Type.DECIMAL, "s": Type.TEXT, "d": Type.DATE}
# The rows of each table, and the share of NULLs among its values.
TABLES = {"t1": (1, 0.3), "t2": (6, 0.0), "t3": (9, 0.2), "t4": (14, 0.15), "wide": (300, 0.1)}
SMALL_TABLES = ("t1", "t2", "t2", "t3", "t3", "t3", "t4", "t4", "t4")


def dialects(spark: str, duckdb: str) -> str:
    return f"«{spark}¦{duckdb}»"


def for_spark(sql: str) -> str:
    return re.sub("«(.*?)¦(.*?)»", r"\1", sql)


def for_duckdb(sql: str) -> str:
    return re.sub("«(.*?)¦(.*?)»", r"\2", sql)


def table_query(rng: random.Random, name: str) -> str:
    count, null_share = TABLES[name]
    rows = (
        ", ".join(
            f"CAST({'NULL' if rng.random() < null_share else literal(rng, of)} AS {of.value})"
            for of in COLUMNS.values()
        )
        for _ in range(count)
    )
    return f"SELECT * FROM (VALUES ({'), ('.join(rows)})) AS v({', '.join(COLUMNS)})"


@dataclass(frozen=True)
class Source:
    """A FROM clause, or a part of one."""

    sql: str
    columns: Sequence[Column]


def select_list(values: Sequence[str]) -> str:
    return ", ".join(f"{value} AS c{place}" for place, value in enumerate(values))


class Queries(Expressions):
    """Each query is made for the types of its columns, which it names c0, c1 and so on."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.aliases = (f"r{number}" for number in itertools.count())
        self.common_table: Sequence[Type] = ()

    def statement(self) -> str:
        prefix = ""
        if self.chance(0.15):
            types = self.some_types()
            prefix = f"WITH common AS ({self.query(types, Scope((), depth=1))}) "
            self.common_table = types
        return prefix + self.query(self.some_types(), Scope((), depth=self.rng.choice((1, 2, 2))))

    def some_types(self) -> list[Type]:
        return [Type.INT] + [self.any_type() for _ in range(self.rng.randint(0, 3))]

    def query(self, types: Sequence[Type], scope: Scope) -> str:
        if self.chance(0.12):
            operator = self.rng.choice(("UNION", "UNION", "INTERSECT", "EXCEPT"))
            operator += self.rng.choice(("", " ALL"))
            # In a correlated one, DuckDB loses the row that an aggregate gives for no rows.
            sides = (self.select(types, s, may_group=not s.outer) for s in (scope, scope.flat()))
            sql = f" {operator} ".join(f"({side})" for side in sides)
        else:
            sql = self.select(types, scope)
        if self.chance(0.1):
            order = self.ordering([f"c{place}" for place in range(len(types))])
            sql += f" ORDER BY {order} LIMIT {self.rng.randint(0, 6)}"
            sql += self.rng.choice(("", "", " OFFSET 1"))
        return sql

    def ordering(self, keys: Sequence[str]) -> str:
        return ", ".join(
            f"{key} {self.rng.choice(('ASC', 'DESC'))} NULLS {self.rng.choice(('FIRST', 'LAST'))}"
            for key in self.rng.sample(keys, len(keys))
        )

    def select(self, types: Sequence[Type], scope: Scope, *, may_group: bool = True) -> str:
        kinds = (self.projection, self.grouping, self.windowing)
        kind = self.rng.choices(kinds, (5, 3 * may_group, 2))[0]
        if kind != self.projection and not scope.outer and self.chance(0.25):
            source = self.table("wide")
        else:
            source = self.joins(scope)
        scope = replace(scope, columns=source.columns)
        return kind(types, scope, f"FROM {source.sql}{self.where(scope)}")

    def where(self, scope: Scope) -> str:
        conditions = [self.condition(scope) for _ in range(self.rng.choice((0, 0, 1, 1, 2)))]
        if scope.outer and self.chance(0.75):
            conditions.append(self.comparison(scope.columns, scope.outer))
        if self.chance(0.08):
            conditions.append(self.comparison(scope.columns, scope.columns))
        return f" WHERE {' AND '.join(conditions)}" if conditions else ""

    def projection(self, types: Sequence[Type], scope: Scope, body: str) -> str:
        distinct = "DISTINCT " if self.chance(0.15) else ""
        return f"SELECT {distinct}{select_list([self.value(of, scope) for of in types])} {body}"

    def grouping(self, types: Sequence[Type], scope: Scope, body: str) -> str:
        keys = self.rng.sample(scope.columns, min(self.rng.randint(0, 3), len(scope.columns)))
        names = ", ".join(key.sql for key in keys)
        values = [self.aggregate(of, scope) for of in types]
        for place, of in enumerate(types):
            if place > 0 and self.chance(0.5):
                values[place] = self.value(of, Scope(keys))
        # Over no rows, a grand total is a row to DuckDB and none to Spark.
        having = []
        if keys and not scope.outer and self.chance(0.3):
            sets = f"GROUPING SETS (({names}), ({keys[-1].sql}), ())"
            names = self.rng.choice((f"ROLLUP ({names})", f"CUBE ({names})", sets))
            having.append("count(*) > 0")
            if len(types) > 1 and types[-1] is Type.INT:
                values[-1] = f"grouping({keys[0].sql})"
        if self.chance(0.25):
            total = Column(self.aggregate(Type.INT, scope), Type.INT)
            having.append(self.condition(Scope((*keys, total))))
        if not keys:
            values[0] = self.aggregate(types[0], scope)
        return (
            f"SELECT {select_list(values)} {body}"
            + (f" GROUP BY {names}" if keys else "")
            + (f" HAVING {' AND '.join(having)}" if having else "")
        )

    def windowing(self, types: Sequence[Type], scope: Scope, body: str) -> str:
        names = [column.sql for column in scope.columns]
        # Its only ties are equal rows. All calls that could tell them apart use this one window.
        total = f"{self.partitioning(names)}ORDER BY {self.ordering(names)}"
        values = [
            self.window_call(of, scope.local(), total)
            if place == 0 or self.chance(0.4)
            else self.atom(of, scope)
            for place, of in enumerate(types)
        ]
        return f"SELECT {select_list(values)} {body}"

    def partitioning(self, names: Sequence[str]) -> str:
        keys = self.rng.sample(names, min(self.rng.randint(0, 2), len(names)))
        return f"PARTITION BY {', '.join(keys)} " if keys else ""

    def frame(self, offsets: Sequence[int]) -> str:
        def bound(offset: int) -> str:
            side = "PRECEDING" if offset < 0 else "FOLLOWING"
            return f"{abs(offset)} {side}" if offset else "CURRENT ROW"

        start, end = sorted(self.rng.choice(offsets) * self.rng.choice((-1, 1)) for _ in range(2))
        first = "UNBOUNDED PRECEDING" if self.chance(0.3) else bound(start)
        return f"BETWEEN {first} AND {'UNBOUNDED FOLLOWING' if self.chance(0.2) else bound(end)}"

    def window_call(self, of: Type, scope: Scope, total: str) -> str:
        value = self.value(of, scope)
        aggregate = self.aggregate(of, scope, plain=True)
        close = dialects(") IGNORE NULLS", " IGNORE NULLS)") if self.chance(0.4) else ")"
        rows = f"{total} ROWS {self.frame((0, 1, 2, 5, 40, 100))}"
        partition = self.partitioning([column.sql for column in scope.columns])
        shift = f"{self.rng.choice(('lag', 'lead'))}({value}, {self.rng.randint(1, 3)}"
        calls = [
            f"{aggregate} OVER ({rows})",
            f"{aggregate} OVER ({partition})",
            f"{shift}{close} OVER ({total})",
            f"{shift}, {literal(self.rng, of)}{close} OVER ({total})",
            f"{self.rng.choice(('first_value', 'last_value'))}({value}{close} OVER ({rows})",
            f"nth_value({value}, 2{close} OVER ({rows})",
        ]
        numbers = [column.sql for column in scope.columns if column.type is Type.INT]
        ties = f"{partition}ORDER BY {self.ordering([self.rng.choice(numbers)])}"
        calls += [
            f"{aggregate} OVER ({ties})",
            f"{aggregate} OVER ({ties} RANGE {self.frame((0, 1, 2))})",
        ]
        if of is Type.INT:
            ratio = self.rng.choice(("percent_rank", "cume_dist"))
            calls += [
                f"{self.rng.choice(('row_number()', 'ntile(4)'))} OVER ({total})",
                f"{self.rng.choice(('rank', 'dense_rank'))}() OVER ({ties})",
                f"CAST(floor({ratio}() OVER ({ties}) * 10 + 0.001) AS INT)",
            ]
        return self.rng.choice(calls)

    def table(self, name: str) -> Source:
        alias = next(self.aliases)
        return Source(f"{name} {alias}", [Column(f"{alias}.{c}", of) for c, of in COLUMNS.items()])

    def derived(self, sql: str, types: Sequence[Type]) -> Source:
        alias = next(self.aliases)
        return Source(f"{sql} {alias}", [Column(f"{alias}.c{i}", of) for i, of in enumerate(types)])

    def relation(self, scope: Scope) -> Source:
        if self.common_table and self.chance(0.4):
            return self.derived("common", self.common_table)
        if scope.depth > 0 and self.chance(0.25):
            types = self.some_types()
            inner = Scope((), scope.outer if self.chance(0.5) else (), scope.depth - 1)
            return self.derived(f"({self.query(types, inner)})", types)
        return self.table(self.rng.choice(SMALL_TABLES))

    def joins(self, scope: Scope) -> Source:
        count = self.rng.choice((0, 0, 1) if scope.outer else (0, 0, 1, 1, 2, 3, 4))
        kinds = self.rng.choices(
            ("INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "LATERAL"),
            (8, 4, 0, 0, 1, 1, 0) if scope.outer else (8, 4, 1, 1, 1, 1, 2 * (scope.depth > 0)),
            k=count,
        )
        source = self.relation(scope)
        for kind in kinds:
            source = self.join(kind, source, scope)
        return source

    def join(self, kind: str, left: Source, scope: Scope) -> Source:
        if kind == "LATERAL":
            types = self.some_types()
            inner = replace(scope, columns=left.columns).for_subquery()
            right = self.derived(f"LATERAL ({self.query(types, inner)})", types)
            sql = f"{left.sql} {self.rng.choice(('INNER', 'LEFT'))} JOIN {right.sql} ON TRUE"
            return Source(sql, (*left.columns, *right.columns))
        right = self.relation(scope if kind == "INNER" else replace(scope, outer=()))
        both = (*left.columns, *right.columns)
        conditions = [self.comparison(left.columns, right.columns)]
        if self.chance(0.15):
            conditions.append(self.comparison(left.columns, right.columns))
        if self.chance(0.3):
            conditions.append(self.condition(Scope(both, depth=scope.depth * (kind == "INNER"))))
        sql = f"{left.sql} {kind} JOIN {right.sql} ON {' AND '.join(conditions)}"
        return Source(sql, left.columns if kind in ("SEMI", "ANTI") else both)

    def scalar_subquery(self, of: Type, scope: Scope) -> str:
        scope = scope.for_subquery()
        if self.chance(0.25):
            rows = self.derived(f"({self.query([of], scope)})", [of])
            return f"(SELECT * FROM {rows.sql} ORDER BY {self.ordering(['1'])} LIMIT 1)"
        source = self.joins(scope)
        scope = replace(scope, columns=source.columns)
        total = Column(self.aggregate(of, scope), of)
        value = f"coalesce({total.sql}, {self.atom(of, Scope(scope.outer))})"
        having = f" HAVING {self.condition(Scope([total]))}" if self.chance(0.15) else ""
        return (
            f"(SELECT {value if self.chance(0.2) else total.sql} "
            f"FROM {source.sql}{self.where(scope)}{having})"
        )

    def subquery_test(self, scope: Scope) -> str:
        of = self.any_type()
        negation = self.rng.choice(("", "NOT "))
        rows = self.query([of], scope.for_subquery())
        if self.chance(0.5):
            return f"({negation}EXISTS ({rows}))"
        return f"({self.value(of, scope.flat())} {negation}IN ({rows}))"
