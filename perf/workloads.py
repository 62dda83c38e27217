"""The queries that Runfold and its peers are timed on, and the ratio that each should reach."""

import re
from dataclasses import dataclass

import pyarrow as pa
from datasets import SHARED, status_table, tpch_tables

STATUS_QUERIES = {
    "count": "select count(*) from status where state = 3",
    "sum": "select sum(level) from status",
    "filtered sum": "select sum(level) from status where state < 8",
    "flat sum": "select sum(reading) from status where state = 3",
    "grouped sum": "select state, sum(level) from status group by state",
}
TPCH_QUERIES = ("q01", "q03", "q05", "q06", "q10", "q12", "q14", "q19")
RUN_LENGTHS = (1024, 32, 4, 1)


@dataclass(frozen=True)
class Workload:
    """A data set at a thread count: "status" at a run length, or "tpch" in an order."""

    kind: str
    variant: str
    threads: int = 1

    def __str__(self) -> str:
        variant = f"L={self.variant}" if self.kind == "status" else self.variant
        return f"{self.kind} {variant}" + (f", {self.threads} threads" if self.threads > 1 else "")

    def queries(self) -> dict[str, str]:
        if self.kind == "status":
            return STATUS_QUERIES
        folder = SHARED / "tpch" / "queries"
        return {name: (folder / f"{name}.sql").read_text().strip("; \n") for name in TPCH_QUERIES}

    def tables(self) -> dict[str, pa.Table]:
        """Without the columns that no query names, which would only slow everyone's loading."""
        if self.kind == "status":
            return {"status": status_table(int(self.variant))}
        words = set(re.findall(r"\w+", " ".join(self.queries().values())))
        return {
            name: table.select([column for column in table.column_names if column in words])
            for name, table in tpch_tables(1, self.variant == "sorted").items()
        }

    def target(self, query: str) -> float:
        if self.kind == "status":
            long_runs = 8 if query == "flat sum" else 50
            return {"1024": long_runs, "32": 3}.get(self.variant, 1)
        if self.variant == "sorted":
            return 15 if query in ("q01", "q06") else 2
        return {"q01": 4, "q06": 3}.get(query, 2)

    def mean_target(self) -> float | None:
        """For the geometric mean over its queries."""
        return {"32": 10, "4": 2, "1": 2, "dbgen": 3, "sorted": 5}.get(self.variant)


STATUS = [Workload("status", str(length)) for length in RUN_LENGTHS]
TPCH = [Workload("tpch", order, threads) for order in ("dbgen", "sorted") for threads in (1, 2)]
