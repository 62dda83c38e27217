"""Arrow C++: its kernels for the status table, and Acero plans for TPC-H. It has no optimizer, so
the plans here filter first and build on the smaller side."""

import operator
from collections.abc import Callable
from datetime import date
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import acero
from pyarrow.compute import field

from . import Q19_CASES, Forms, Tables, with_floats

REVENUE = field("l_extendedprice") * (pc.scalar(1.0) - field("l_discount"))
PRICES = "l_extendedprice l_discount"
SUM = [("revenue", "sum")]


def then(plan: Any, name: str, options: Any) -> Any:
    return acero.Declaration(name, options, [plan])


def project(plan: Any, kept: str, **computed: Any) -> Any:
    columns = {name: field(name) for name in kept.split()} | computed
    return then(plan, "project", acero.ProjectNodeOptions(list(columns.values()), list(columns)))


def where(plan: Any, condition: Any) -> Any:
    return then(plan, "filter", acero.FilterNodeOptions(condition))


def scan(table: pa.Table, kept: str, condition: Any = None) -> Any:
    read = [name for name in table.column_names if name in kept.split() or name in str(condition)]
    plan = acero.Declaration("table_source", acero.TableSourceNodeOptions(table.select(read)))
    return plan if condition is None else project(where(plan, condition), kept)


def join(probe: Any, probe_keys: str, build: Any, build_keys: str) -> Any:
    options = acero.HashJoinNodeOptions("inner", probe_keys.split(), build_keys.split())
    return acero.Declaration("hashjoin", options, [probe, build])


def aggregate(plan: Any, keys: str, measures: list[tuple[str, str]]) -> pa.Table:
    """A sum keeps the name of its column."""
    calls = [
        (
            column,
            "hash_" * bool(keys) + function,
            None,
            column if function == "sum" else column + function,
        )
        for column, function in measures
    ]
    plan = then(plan, "aggregate", acero.AggregateNodeOptions(calls, keys.split()))
    return plan.to_table(use_threads=pa.cpu_count() > 1)


def revenue_by(plan: Any, keys: str) -> pa.Table:
    return aggregate(project(plan, keys, revenue=REVENUE), keys, SUM)


def within(name: str, first: date, end: date) -> Any:
    return (field(name) >= first) & (field(name) < end)


def in_1994(name: str) -> Any:
    return within(name, date(1994, 1, 1), date(1995, 1, 1))


def q01(t: Tables) -> pa.Table:
    keys, amounts = "l_returnflag l_linestatus", ["l_quantity", "l_extendedprice"]
    kept = f"{keys} l_quantity {PRICES}"
    rows = scan(t["lineitem"], f"{kept} l_tax", field("l_shipdate") <= date(1998, 9, 2))
    rows = project(rows, kept, revenue=REVENUE, charge=REVENUE * (field("l_tax") + 1.0))
    measures = [(column, "sum") for column in (*amounts, "revenue", "charge")]
    measures += [(column, "mean") for column in (*amounts, "l_discount")]
    result = aggregate(rows, keys, [*measures, ("l_quantity", "count")])
    return result.sort_by([(key, "ascending") for key in keys.split()])


def q03(t: Tables) -> pa.Table:
    day, keys = date(1995, 3, 15), "o_orderkey o_orderdate o_shippriority"
    customers = scan(t["customer"], "c_custkey", field("c_mktsegment") == "BUILDING")
    orders = join(
        scan(t["orders"], f"{keys} o_custkey", field("o_orderdate") < day),
        "o_custkey",
        customers,
        "c_custkey",
    )
    lines = scan(t["lineitem"], f"l_orderkey {PRICES}", field("l_shipdate") > day)
    result = revenue_by(join(lines, "l_orderkey", orders, "o_orderkey"), keys)
    return result.sort_by([("revenue", "descending"), ("o_orderdate", "ascending")]).select(
        [0, 3, 1, 2]
    )[:10]


def q05(t: Tables) -> pa.Table:
    plan = scan(t["region"], "r_regionkey", field("r_name") == "ASIA")
    plan = join(
        scan(t["nation"], "n_nationkey n_name n_regionkey"), "n_regionkey", plan, "r_regionkey"
    )
    plan = join(scan(t["customer"], "c_custkey c_nationkey"), "c_nationkey", plan, "n_nationkey")
    plan = join(
        scan(t["orders"], "o_orderkey o_custkey", in_1994("o_orderdate")),
        "o_custkey",
        plan,
        "c_custkey",
    )
    plan = project(plan, "o_orderkey n_nationkey n_name")
    plan = join(
        scan(t["lineitem"], f"l_orderkey l_suppkey {PRICES}"), "l_orderkey", plan, "o_orderkey"
    )
    keys = "s_suppkey s_nationkey"
    plan = join(plan, "l_suppkey n_nationkey", scan(t["supplier"], keys), keys)
    return revenue_by(plan, "n_name").sort_by([("revenue", "descending")])


def q06(t: Tables) -> pa.Table:
    discount = field("l_discount")
    condition = (
        in_1994("l_shipdate")
        & (discount >= 0.05)
        & (discount <= 0.07)
        & (field("l_quantity") < 24.0)
    )
    rows = scan(t["lineitem"], PRICES, condition)
    return aggregate(project(rows, "", revenue=field("l_extendedprice") * discount), "", SUM)


def q10(t: Tables) -> pa.Table:
    quarter = within("o_orderdate", date(1993, 10, 1), date(1994, 1, 1))
    plan = scan(t["lineitem"], f"l_orderkey {PRICES}", field("l_returnflag") == "R")
    plan = join(
        plan, "l_orderkey", scan(t["orders"], "o_orderkey o_custkey", quarter), "o_orderkey"
    )
    customers = scan(
        t["customer"], "c_custkey c_name c_acctbal c_nationkey c_address c_phone c_comment"
    )
    plan = join(customers, "c_custkey", plan, "o_custkey")
    plan = join(plan, "c_nationkey", scan(t["nation"], "n_nationkey n_name"), "n_nationkey")
    result = revenue_by(plan, "c_custkey c_name c_acctbal n_name c_address c_phone c_comment")
    top = pc.select_k_unstable(result, 20, [("revenue", "descending")])
    return result.take(top).select([0, 1, 7, 2, 3, 4, 5, 6])


def q12(t: Tables) -> pa.Table:
    commit = field("l_commitdate")
    condition = field("l_shipmode").isin(["MAIL", "SHIP"]) & in_1994("l_receiptdate")
    condition &= (commit < field("l_receiptdate")) & (field("l_shipdate") < commit)
    lines = scan(t["lineitem"], "l_orderkey l_shipmode", condition)
    plan = join(scan(t["orders"], "o_orderkey o_orderpriority"), "o_orderkey", lines, "l_orderkey")
    is_high = field("o_orderpriority").isin(["1-URGENT", "2-HIGH"])
    plan = project(plan, "l_shipmode", high=is_high, low=~is_high)
    return aggregate(plan, "l_shipmode", [("high", "sum"), ("low", "sum")]).sort_by("l_shipmode")


def q14(t: Tables) -> list[tuple[float]]:
    month = within("l_shipdate", date(1995, 9, 1), date(1995, 10, 1))
    lines = scan(t["lineitem"], f"l_partkey {PRICES}", month)
    plan = join(scan(t["part"], "p_partkey p_type"), "p_partkey", lines, "l_partkey")
    promoted = pc.if_else(pc.starts_with(field("p_type"), "PROMO"), REVENUE, 0.0)
    sums = aggregate(
        project(plan, "", promoted=promoted, revenue=REVENUE), "", [("promoted", "sum"), *SUM]
    )
    return [(100 * sums[0][0].as_py() / sums[1][0].as_py(),)]


def q19(t: Tables) -> pa.Table:
    size, quantity = field("p_size"), field("l_quantity")
    parts = [
        (field("p_brand") == brand)
        & field("p_container").isin(containers)
        & (size >= 1)
        & (size <= most)
        for brand, containers, most, _ in Q19_CASES
    ]
    amounts = [(quantity >= float(least)) & (quantity <= least + 10.0) for *_, least in Q19_CASES]
    by_air = field("l_shipmode").isin(["AIR", "AIR REG"]) & (
        field("l_shipinstruct") == "DELIVER IN PERSON"
    )
    lines = scan(t["lineitem"], f"l_partkey l_quantity {PRICES}", by_air)
    wanted = scan(t["part"], "p_partkey p_brand p_container p_size", reduce(operator.or_, parts))
    plan = join(lines, "l_partkey", wanted, "p_partkey")
    return revenue_by(where(plan, reduce(operator.or_, map(operator.and_, parts, amounts))), "")


def total(values: Any) -> list[tuple[int]]:
    return [(pc.sum(values).as_py(),)]


def state(t: Tables, compare: Any, value: int) -> Any:
    return compare(t["status"]["state"], pa.scalar(value, pa.int32()))


QUERIES: dict[str, Callable[[Tables], Any]] = {
    "count": lambda t: total(state(t, pc.equal, 3)),
    "sum": lambda t: total(t["status"]["level"]),
    "filtered sum": lambda t: total(t["status"]["level"].filter(state(t, pc.less, 8))),
    "flat sum": lambda t: total(t["status"]["reading"].filter(state(t, pc.equal, 3))),
    "grouped sum": lambda t: aggregate(
        scan(t["status"], "state level"), "state", [("level", "sum")]
    ),
    **{query.__name__: query for query in (q01, q03, q05, q06, q10, q12, q14, q19)},
}


def run(tables: Tables, name: str, _: str) -> Any:
    return QUERIES[name](tables)


def forms(tables: Tables, threads: int) -> Forms:
    pa.set_cpu_count(threads)
    yield "floats", partial(run, with_floats(tables))
