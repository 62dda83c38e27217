"""Random SQL expressions, as trees that can be shrunk.

A template is SQL with holes: {int} is any integer expression, and {#int} an integer literal. The
tame templates rarely raise an error on the values of random_tables.py; the wild ones are meant to.
"""

import functools
import re
from dataclasses import dataclass, field

from random_tables import WORDS

KINDS = ["int", "decimal", "real", "text", "bool", "date", "timestamp"]


@dataclass(eq=False)
class Node:
    """A piece of SQL. Another of its kind may replace it, and an "optional" one may be dropped."""

    kind: str
    parts: list = field(default_factory=list)

    def __str__(self):
        return "".join(map(str, self.parts))

    def descendants(self):
        for part in self.parts:
            if isinstance(part, Node):
                yield part
                yield from part.descendants()


def one_of(*choices):
    return lambda rng: rng.choice(choices)


def quoted(words):
    return one_of(*(f"'{word}'" for word in words))


def small_integer(rng):
    return str(rng.choice([rng.randint(0, 6), rng.randint(0, 6), rng.randint(0, 300)]))


def many(literal):
    return lambda rng: ", ".join(
        LITERALS[literal](rng) for _ in range(rng.choice([1, 2, 3, 6, 20]))
    )


LENGTHS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
LITERALS = {
    "int": lambda rng: small_integer(rng) if rng.random() < 0.8 else f"(-{small_integer(rng)})",
    "decimal": lambda rng: f"{rng.randint(0, 9)}.{rng.choice(['0', '5', '25', '07', '125'])}",
    "real": one_of("0e0", "1.5e0", "2e0", "(-3.25e0)", "1e1", "cast('nan' as double)"),
    "text": quoted(WORDS),
    "bool": one_of("true", "false"),
    "date": one_of("date '2020-02-29'", "date '2020-03-01'", "date '1999-12-31'"),
    "timestamp": one_of("timestamp '2020-02-27 00:00:00'", "timestamp '2020-02-29 12:30:00.5'"),
    "ints": many("int"),
    "decimals": many("decimal"),
    "texts": many("text"),
    "pattern": lambda rng: "'" + "".join(rng.choices("%%%__aabcé ", k=rng.randint(0, 4))) + "'",
    "compare": one_of(
        "=", "=", "<>", "<", "<=", ">", ">=", "is distinct from", "is not distinct from"
    ),
    "not": one_of("", "not "),
    "sign": one_of("+", "-"),
    "positive": one_of("1", "2", "3", "7", "100"),
    "place": one_of("-2", "-1", "0", "1", "2", "3", "5"),
    "length": one_of(*LENGTHS),
    "unit": quoted([*LENGTHS, "decade", "century", "millisecond"]),
    "part": one_of(*LENGTHS, "dow", "isodow", "doy", "isoyear", "decade", "century", "millisecond"),
    "operator": one_of("+", "-", "*", "//", "%"),
    "integer_type": one_of("tinyint", "smallint", "integer", "bigint", "utinyint", "ubigint"),
    "decimal_type": one_of("decimal(4,1)", "decimal(18,0)", "decimal(18,3)", "decimal(38,10)"),
    "cast": one_of("cast", "try_cast"),
    "curve": one_of("sqrt", "ln", "log10", "log2", "exp", "cbrt", "atan"),
    "rounding": one_of("round", "floor", "ceil", "trunc"),
}

# For a result of any kind, which takes the place of @.
GENERIC = """
    case when {bool} then {@} else {@} end
    case when {bool} then {@} when {bool} then {@} end
    case {int} when {#int} then {@} when {#int} then {@} else {@} end
    coalesce({@}, {@})
    nullif({@}, {@})
    least({@}, {@})
    greatest({@}, {@}, {@})
"""
# For a boolean, from operands of any kind.
PREDICATES = """
    ({@} {#compare} {@})
    ({@} {#compare} {#@})
    ({#@} {#compare} {@})
    ({@} is {#not}null)
    ({@} {#not}between {#@} and {#@})
    ({@} between {@} and {@})
    ({@} {#not}in ({#@}, {@}, null))
"""
TAME = {
    "int": """
        (cast({int} as bigint) {#sign} {int})
        (cast({int} as bigint) * {#int})
        ({int} % {#positive})
        ({int} // {#positive})
        (cast({int} as bigint) % nullif({int}, 0))
        (- cast({int} as bigint))
        abs({int})
        sign({decimal})
        cast({decimal} as bigint)
        cast({bool} as integer)
        try_cast({text} as integer)
        try_cast({real} as smallint)
        length({text})
        strpos({text}, {text})
        extract({#part} from {date})
        extract({#part} from {timestamp})
        ({date} - {date})
        date_diff('{#length}', {timestamp}, {timestamp})
    """,
    "decimal": """
        ({decimal} {#sign} {decimal})
        ({int} {#sign} {decimal})
        ({decimal} * {#decimal})
        ({decimal} * (1 - {decimal}))
        ({decimal} % 1.5)
        (- {decimal})
        abs({decimal})
        round({decimal}, {#place})
        cast({int} as decimal(20,1))
        cast({decimal} as decimal(24,1))
        coalesce({decimal}, {int})
    """,
    "real": """
        ({real} {#sign} {real})
        ({real} * {real})
        ({int} / nullif({int}, 0))
        ({real} / {#positive})
        (- {real})
        abs({real})
        {#rounding}({real})
        sqrt(abs({real}))
        cast({int} as double)
        cast({decimal} as double)
    """,
    "text": """
        ({text} || {text})
        concat({text}, {int}, {text})
        lower({text})
        upper({text})
        trim({text})
        ltrim({text}, {#text})
        substring({text}, {#place}, {#place})
        substring({text}, {#positive})
        left({text}, {#place})
        right({text}, {#place})
        replace({text}, {#text}, {text})
        split_part({text}, {#text}, {#place})
        lpad({text}, {#place}, 'xé')
        cast({int} as varchar)
        cast({date} as varchar)
        cast({timestamp} as varchar)
        dayname({date})
    """,
    "bool": """
        ({bool} and {bool})
        ({bool} and {bool} and {bool})
        ({bool} or {bool})
        (({bool} and {bool}) or ({bool} and {bool}))
        (not {bool})
        ({bool} is {#not}true)
        ({int} {#compare} {#decimal})
        ({int} {#compare} {#real})
        ({int} {#compare} {decimal})
        ({decimal} {#compare} {#int})
        ({decimal} {#compare} {#real})
        ({date} {#compare} {timestamp})
        ({date} {#compare} '2020-02-29')
        ({int} {#not}in ({#ints}))
        ({#decimal} {#not}in ({int}, {int}, {#int}))
        ({decimal} {#not}in ({#decimals}))
        ({text} {#not}in ({#texts}))
        ({text} {#not}like {#pattern})
        ({text} ilike {#pattern})
        ({text} like {text})
        starts_with({text}, {text})
        ends_with({text}, {#text})
        contains({text}, {#text})
    """,
    "date": """
        ({date} {#sign} {#int})
        cast({timestamp} as date)
        last_day({date})
    """,
    "timestamp": """
        ({date} {#sign} interval '{#positive}' {#length})
        ({timestamp} {#sign} interval {#positive} {#length})
        date_trunc({#unit}, {timestamp})
        date_trunc({#unit}, {date})
        time_bucket(interval {#positive} hour, {timestamp})
        cast({date} as timestamp)
    """,
}
WILD = {
    "int": """
        ({int} {#operator} {int})
        ({int} {#operator} {int})
        ({int} {#operator} {#int})
        (- {int})
        round({int}, {#place})
        {#cast}({int} as {#integer_type})
        {#cast}({decimal} as {#integer_type})
        {#cast}({real} as {#integer_type})
        {#cast}(cast({int} as varchar) as {#integer_type})
    """,
    "decimal": """
        ({decimal} * {decimal})
        ({decimal} * {int})
        ({decimal} % {decimal})
        {#rounding}({decimal})
        {#cast}({int} as {#decimal_type})
        {#cast}({decimal} as {#decimal_type})
        {#cast}(cast({decimal} as varchar) as {#decimal_type})
    """,
    "real": """
        ({int} / {int})
        ({decimal} / {decimal})
        ({real} / {real})
        ({real} % {real})
        ({real} {#sign} {int})
        round({real}, {#place})
        {#curve}({real})
        power({real}, {#place})
        {#cast}({real} as float)
        cast(cast({real} as varchar) as double)
        extract(epoch from {timestamp})
    """,
    "text": """
        cast({real} as varchar)
        cast({decimal} as varchar)
        cast({bool} as varchar)
    """,
    "bool": """
        cast({int} as boolean)
        cast({real} as boolean)
        ({int} {#compare} {real})
    """,
    "date": "make_date(2019 + {#positive}, {#positive}, 28 + {#place})",
    "timestamp": "cast(cast({timestamp} as varchar) as timestamp)",
}


@functools.cache
def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


@functools.cache
def holes(template):
    return set(re.findall(r"\{(\w+)\}", template))


class Expressions:
    """Makes expressions over `columns`, which are pairs of a name and a kind."""

    def __init__(self, rng, columns, wild=False):
        self.rng, self.columns, self.wild = rng, columns, wild
        self.kinds = {kind for _, kind in columns} | {"bool"}

    def leaf(self, kind):
        names = [name for name, its_kind in self.columns if its_kind == kind]
        if kind == "bool" and self.columns and (not names or self.rng.random() < 0.5):
            return self.fill(kind, "({@} {#compare} {#@})".replace("@", self.any_kind()), 0)
        if names and self.rng.random() < 0.95:
            return Node(kind, [self.rng.choice(names)])
        return Node(kind, [LITERALS[kind](self.rng)])

    def any_kind(self):
        return self.rng.choice(self.columns)[1] if self.columns else "int"

    def has_columns(self, template):
        return holes(template) <= self.kinds

    def make(self, kind, depth):
        rng = self.rng
        if depth <= 0 or rng.random() < (0.05 if kind == "bool" else 0.25):
            return self.leaf(kind)
        if rng.random() < 0.15:
            template = rng.choice(lines(GENERIC)).replace("@", kind)
        elif kind == "bool" and rng.random() < 0.5:
            template = rng.choice(lines(PREDICATES)).replace("@", self.any_kind())
        else:
            choices = lines((WILD if self.wild and rng.random() < 0.7 else TAME)[kind])
            template = rng.choice([line for line in choices if self.has_columns(line)] or choices)
        return self.fill(kind, template, depth - 1)

    def fill(self, kind, template, depth):
        parts = re.split(r"\{(.*?)\}", template)
        for i in range(1, len(parts), 2):
            hole = parts[i]
            parts[i] = LITERALS[hole[1:]](self.rng) if hole[0] == "#" else self.make(hole, depth)
        return Node(kind, parts)
