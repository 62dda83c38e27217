"""Random queries whose answer SQL defines: any order that matters is total.

Sums of floats and averages depend on the order of addition. They have the kind "inexact", are
compared with a tolerance, and never feed another expression or a sort.
"""

import itertools
from dataclasses import dataclass

from random_expressions import KINDS, Expressions, Node
from random_tables import COLUMNS

MOST_JOINED_ROWS = 200_000


@dataclass
class Relation:
    sql: Node
    columns: list  # of (name, kind)
    row_count: int  # at most
    unique: list  # columns that tell all rows apart, or empty
    ordered: bool  # whether SQL defines the order of the rows


def joined(nodes, separator=", "):
    """A list in which all but the first may be left out."""
    return Node("list", [*nodes[:1], *(Node("optional", [separator, node]) for node in nodes[1:])])


def column_name(qualified):
    return qualified.partition(".")[2]


def optional(*parts):
    return Node("optional", list(parts))


class Queries:
    def __init__(self, rng, row_counts):
        self.rng, self.row_counts = rng, row_counts
        self.numbers = itertools.count()
        self.common = []  # the tables of WITH

    def chance(self, probability):
        return self.rng.random() < probability

    def some(self, make, *counts):
        return [make() for _ in range(self.rng.choice(counts))]

    def table(self, name):
        alias = f"t{next(self.numbers)}"
        # A few columns, so that filters, keys and outputs often meet on one.
        names = ["k", *self.rng.sample(list(COLUMNS), self.rng.choice([3, 6, len(COLUMNS)]))]
        columns = [(f"{alias}.{n}", COLUMNS[n][0]) for n in names] + [(f"{alias}.id", "int")]
        sql = Node("table", [f"{name} {alias}"])
        return Relation(sql, columns, self.row_counts[name], [f"{alias}.id"], True)

    def source(self, depth):
        if depth <= 0 or self.chance(0.7):
            return self.table(self.rng.choice(list(self.row_counts)))
        if self.common and self.chance(0.4):
            name, inner = self.rng.choice(self.common)
            sql = [name]
        else:
            inner = self.select(depth - 1)
            sql = ["(", inner.sql, ")"]
            if self.chance(0.3):
                sql = [f"w{next(self.numbers)}"]
                self.common.append((sql[0], inner))
        alias = f"t{next(self.numbers)}"
        columns = [(f"{alias}.{name}", kind) for name, kind in inner.columns if kind != "inexact"]
        return Relation(Node("table", [*sql, " ", alias]), columns, inner.row_count, [], False)

    def join_condition(self, left, right):
        a, b = Expressions(self.rng, left.columns), Expressions(self.rng, right.columns)
        shared = [kind for _, kind in left.columns if kind in b.kinds]
        by_name = {(column_name(y), kind): y for y, kind in right.columns}
        alike = [(x, y) for x, k in left.columns if (y := by_name.get((column_name(x), k)))]

        def key():
            if alike and self.chance(0.7):
                return Node("bool", [" = ".join(self.rng.choice(alike))])
            kind, depth = self.rng.choice(shared or ["int"]), int(self.chance(0.2))
            return Node("bool", [a.make(kind, depth), " = ", b.make(kind, depth)])

        extra = self.rng.choice([a, b, Expressions(self.rng, left.columns + right.columns)])
        return joined(
            self.some(key, 1, 1, 1, 2) + self.some(lambda: extra.make("bool", 2), 0, 0, 1), " and "
        )

    def from_clause(self, depth):
        """Gives the relation, and the conditions of its comma joins."""
        left, conditions = self.source(depth), []
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2, 3])):
            right = self.source(depth)
            row_count = left.row_count * max(right.row_count, 1)
            condition = self.join_condition(left, right)
            if row_count > MOST_JOINED_ROWS:
                if len(right.unique) != 1:
                    continue
                key = Expressions(self.rng, left.columns).leaf("int")
                condition = Node(
                    "list",
                    [
                        key,
                        f" = {right.unique[0]}",
                        *self.some(lambda c=condition: optional(" and ", c), 0, 0, 1),
                    ],
                )
                row_count = left.row_count + right.row_count
            if conditions or self.chance(0.2):
                conditions.append(condition)
                sql = [left.sql, ", ", right.sql]
            else:
                how = self.rng.choice(
                    [" join ", " join ", " left join ", " left join ", " right join "]
                )
                sql = [left.sql, how, right.sql, " on ", condition]
            unique = left.unique + right.unique if left.unique and right.unique else []
            left = Relation(
                Node("table", sql), left.columns + right.columns, row_count, unique, False
            )
        return left, conditions

    def aggregate(self, make, distinct=True):
        name = self.rng.choice(["count", "count", "sum", "sum", "sum", "avg", "min", "max"])
        if name == "count" and self.chance(0.5):
            return Node("aggregate", ["count(*)"]), "int"
        kind = self.rng.choice(["int", *KINDS[:3]]) if name in ("sum", "avg") else make.any_kind()
        prefix = "distinct " if distinct and name == "count" and self.chance(0.5) else ""
        node = Node(
            "aggregate", [f"{name}({prefix}", make.make(kind, self.rng.choice([0, 0, 2])), ")"]
        )
        if distinct and self.chance(0.1):
            node.parts.append(optional(" filter (where ", make.make("bool", 1), ")"))
        if name == "avg" or (name, kind) == ("sum", "real"):
            return node, "inexact"
        return node, "int" if name == "count" else kind

    def direction(self):
        return self.rng.choice(["", "", " desc"]) + self.rng.choice(
            ["", "", " nulls first", " nulls last"]
        )

    def window(self, make, unique):
        def column():
            return self.rng.choice(make.columns)[0]

        order = self.some(lambda: column() + self.direction(), 0, 1, 1, 2)
        frame, shape = (
            "",
            self.rng.choice(["peers", "number", "shift", "rows"] if unique else ["peers"]),
        )
        if shape == "peers":
            call, kind = (
                (Node("call", ["rank()"]), "int")
                if self.chance(0.4)
                else self.aggregate(make, False)
            )
        elif shape == "number":
            call, kind = Node("call", ["row_number()"]), "int"
        elif shape == "shift":
            name, kind = self.rng.choice(make.columns)
            more = self.rng.choice(["", ", 0", ", 2", ", 40"])
            call = Node("call", [f"{self.rng.choice(['lag', 'lead'])}({name}{more})"])
        else:
            call, kind = self.aggregate(make, False)
            first = self.rng.choice(
                ["unbounded preceding", "1 preceding", "9 preceding", "current row"]
            )
            last = self.rng.choice(
                ["current row", "current row", "2 following", "unbounded following"]
            )
            frame = f" rows between {first} and {last}"
        order += [] if shape == "peers" else unique
        partition = self.some(column, 0, 1, 1, 2)
        over = [optional("partition by ", ", ".join(partition))] if partition else []
        over += [" order by ", ", ".join(order)] if order else []
        return Node("window", [call, " over (", *over, frame, ")"]), kind

    def grouping(self, make):
        """Gives the outputs, and GROUP BY with HAVING."""
        kinds = self.some(make.any_kind, 0, 1, 1, 1, 2, 3)
        keys = [(make.make(kind, self.rng.choice([0, 0, 0, 2])), kind) for kind in kinds]
        aggregates = self.some(lambda: self.aggregate(make), 1, 2, 4)
        clauses = [" group by " + ", ".join(str(i + 1) for i in range(len(keys)))] if keys else []
        above = Expressions(self.rng, [(node, k) for node, k in aggregates if k != "inexact"])
        if self.chance(0.25):
            clauses.append(optional(" having ", above.make("bool", 1)))
        if self.chance(0.25):
            kind = above.any_kind()
            aggregates.append((above.make(kind, 1), kind))
        return keys + aggregates, clauses

    def ordering(self, columns, ordered):
        """Gives ORDER BY with LIMIT, and whether the rows then have a defined order."""
        clauses = []
        if self.chance(0.4) and all(kind != "inexact" for _, kind in columns):
            keys = [name + self.direction() for name, _ in self.rng.sample(columns, len(columns))]
            clauses, ordered = [" order by " + ", ".join(keys)], True
        if ordered and self.chance(0.4):
            offset = self.rng.choice(["", "", " offset 1", " offset 7", " offset 70"])
            clauses.append(
                optional(f" limit {self.rng.choice([0, 1, 3, 3, 10, 10, 100, 100])}{offset}")
            )
        return clauses, ordered

    def subquery_test(self, make):
        inner = self.table(self.rng.choice(list(self.row_counts)))
        kind, within = make.any_kind(), Expressions(self.rng, inner.columns)
        value, item = make.make(kind, 1), within.make(kind, 1)
        rest = [" from ", inner.sql, optional(" where ", within.make("bool", 1)), ")"]
        heads = [
            [value, " in (select ", item],
            [value, " not in (select ", item],
            [value, " >= (select min(", item, ")"],
            [self.rng.choice(["", "not "]), "exists (select 1"],
        ]
        return Node("subquery", self.rng.choice(heads) + rest)

    def select(self, depth):
        source, conditions = self.from_clause(depth)
        make = Expressions(self.rng, source.columns)
        filters = self.some(
            lambda: make.make("bool", self.rng.choice([1, 1, 2, 3])), 0, 0, 0, 1, 1, 1, 2
        )
        filters += [self.subquery_test(make)] if self.chance(0.06) else []
        source.ordered &= all(test.kind != "subquery" for test in filters)
        clauses = [" where ", joined(conditions + filters, " and ")] if conditions else []
        if filters and not conditions:
            clauses = [optional(" where ", joined(filters, " and "))]
        shape = self.rng.choice(["project", "project", "group", "group", "distinct", "window"])
        if source.row_count > 5000 and shape in ("project", "window") and self.chance(0.8):
            shape = "group"
        if shape == "group":
            outputs, more = self.grouping(make)
            clauses += more
        else:
            kinds = self.some(make.any_kind, 1, 2, 4)
            outputs = [(make.make(kind, self.rng.choice([0, 0, 1, 3])), kind) for kind in kinds]
        if shape == "window" and source.columns:
            outputs += self.some(lambda: self.window(make, source.unique), 1, 1, 3)
        columns = [(f"c{i}", kind) for i, (_, kind) in enumerate(outputs)]
        items = joined([Node("item", [node, f" as c{i}"]) for i, (node, _) in enumerate(outputs)])
        more, ordered = self.ordering(columns, source.ordered and shape == "project")
        head = "select distinct " if shape == "distinct" else "select "
        sql = Node("select", [head, items, " from ", source.sql, *clauses, *more])
        return Relation(sql, columns, max(source.row_count, 1), [], ordered)

    def query(self):
        main = self.select(2)
        tables = [Node("with", [f"{name} as (", inner.sql, ")"]) for name, inner in self.common]
        head = [optional("with ", joined(tables), " ")] if tables else []
        main.sql = Node("query", [*head, main.sql])
        return main

    def wild_query(self):
        """One expression on rows of a table: both engines must raise the same errors."""
        source = self.table(self.rng.choice(list(self.row_counts)))
        kind = self.rng.choice(KINDS[:3] * 3 + KINDS)
        node = Expressions(self.rng, source.columns, wild=True).make(
            kind, self.rng.choice([1, 1, 2])
        )
        test = Expressions(self.rng, source.columns).leaf("bool")
        if self.chance(0.2):
            node = Node(kind, ["case when ", test, " then ", node, " end"])
        where = [optional(" where ", test)] if self.chance(0.3) else []
        sql = Node("query", ["select ", node, " as c0 from ", source.sql, *where])
        return Relation(sql, [("c0", kind)], source.row_count, [], True)
