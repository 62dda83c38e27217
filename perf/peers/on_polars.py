"""Polars: each query as a lazy frame, on floats, under both of its engines."""

from collections.abc import Callable
from datetime import date
from functools import partial

import polars as pl
from polars import col

from . import Q19_CASES, Forms, Tables, few_strings, with_floats

Frames = dict[str, pl.LazyFrame]
REVENUE = col("l_extendedprice") * (1 - col("l_discount"))


def within(name: str, first: date, end: date) -> pl.Expr:
    return col(name).is_between(first, end, closed="left")


def in_1994(name: str) -> pl.Expr:
    return within(name, date(1994, 1, 1), date(1995, 1, 1))


def q01(t: Frames) -> pl.LazyFrame:
    return (
        t["lineitem"]
        .filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            col("l_quantity", "l_extendedprice").sum(),
            REVENUE.sum().alias("revenue"),
            (REVENUE * (1 + col("l_tax"))).sum().alias("charge"),
            col("l_quantity", "l_extendedprice", "l_discount").mean().name.suffix("_mean"),
            pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q03(t: Frames) -> pl.LazyFrame:
    day = date(1995, 3, 15)
    return (
        t["customer"]
        .filter(col("c_mktsegment") == "BUILDING")
        .join(
            t["orders"].filter(col("o_orderdate") < day), left_on="c_custkey", right_on="o_custkey"
        )
        .join(
            t["lineitem"].filter(col("l_shipdate") > day),
            left_on="o_orderkey",
            right_on="l_orderkey",
        )
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=REVENUE.sum())
        .select("o_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q05(t: Frames) -> pl.LazyFrame:
    return (
        t["region"]
        .filter(col("r_name") == "ASIA")
        .join(t["nation"], left_on="r_regionkey", right_on="n_regionkey")
        .join(t["customer"], left_on="n_nationkey", right_on="c_nationkey")
        .join(t["orders"].filter(in_1994("o_orderdate")), left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .join(
            t["supplier"],
            left_on=["l_suppkey", "n_nationkey"],
            right_on=["s_suppkey", "s_nationkey"],
        )
        .group_by("n_name")
        .agg(revenue=REVENUE.sum())
        .sort("revenue", descending=True)
    )


def q06(t: Frames) -> pl.LazyFrame:
    return (
        t["lineitem"]
        .filter(
            in_1994("l_shipdate"), col("l_discount").is_between(0.05, 0.07), col("l_quantity") < 24
        )
        .select((col("l_extendedprice") * col("l_discount")).sum())
    )


def q10(t: Frames) -> pl.LazyFrame:
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return (
        t["orders"]
        .filter(within("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)))
        .join(
            t["lineitem"].filter(col("l_returnflag") == "R"),
            left_on="o_orderkey",
            right_on="l_orderkey",
        )
        .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
        .join(t["nation"], left_on="c_nationkey", right_on="n_nationkey")
        .group_by("o_custkey", "c_name", *details)
        .agg(revenue=REVENUE.sum())
        .select("o_custkey", "c_name", "revenue", *details)
        .sort("revenue", descending=True)
        .head(20)
    )


def q12(t: Frames) -> pl.LazyFrame:
    is_high = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        t["lineitem"]
        .filter(
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            in_1994("l_receiptdate"),
        )
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .group_by("l_shipmode")
        .agg(high=is_high.sum(), low=(~is_high).sum())
        .sort("l_shipmode")
    )


def q14(t: Frames) -> pl.LazyFrame:
    is_promotion = col("p_type").cast(pl.String).str.starts_with("PROMO")
    return (
        t["lineitem"]
        .filter(within("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .join(t["part"], left_on="l_partkey", right_on="p_partkey")
        .select(100 * pl.when(is_promotion).then(REVENUE).otherwise(0).sum() / REVENUE.sum())
    )


def q19(t: Frames) -> pl.LazyFrame:
    parts = [
        (col("p_brand") == brand)
        & col("p_container").is_in(containers)
        & col("p_size").is_between(1, size)
        for brand, containers, size, _ in Q19_CASES
    ]
    amounts = [col("l_quantity").is_between(least, least + 10) for *_, least in Q19_CASES]
    return (
        t["lineitem"]
        .filter(col("l_shipmode") == "AIR", col("l_shipinstruct") == "DELIVER IN PERSON")
        .join(t["part"].filter(pl.any_horizontal(parts)), left_on="l_partkey", right_on="p_partkey")
        .filter(
            pl.any_horizontal(part & amount for part, amount in zip(parts, amounts, strict=True))
        )
        .select(REVENUE.sum())
    )


QUERIES: dict[str, Callable[[Frames], pl.LazyFrame]] = {
    "count": lambda t: t["status"].select((col("state") == 3).sum()),
    "sum": lambda t: t["status"].select(col("level").sum()),
    "filtered sum": lambda t: t["status"].filter(col("state") < 8).select(col("level").sum()),
    "flat sum": lambda t: t["status"].filter(col("state") == 3).select(col("reading").sum()),
    "grouped sum": lambda t: t["status"].group_by("state").agg(col("level").sum()),
    **{query.__name__: query for query in (q01, q03, q05, q06, q10, q12, q14, q19)},
}


def run(frames: Frames, engine: str, name: str, _: str) -> pl.DataFrame:
    return QUERIES[name](frames).collect(
        engine="streaming" if engine == "streaming" else "in-memory"
    )


def forms(tables: Tables, threads: int) -> Forms:
    assert pl.thread_pool_size() == threads
    frames = {}
    for name, table in with_floats(tables).items():
        enums = [
            col(c).cast(pl.Enum(sorted(table[c].unique().to_pylist()))) for c in few_strings(table)
        ]
        frames[name] = pl.DataFrame(table).with_columns(enums).rechunk().lazy()
    tables.clear()
    for engine in ("in-memory", "streaming"):
        yield f"floats, enums, {engine}", partial(run, frames, engine)
