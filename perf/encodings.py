"""The benchmark behind the choice of encodings: see docs/encodings.md.

encodings.py                          measures held-out cells and the real tables, and judges
encodings.py --quick                  checksums only, on small cells
encodings.py --cells fitting -o F     measures the grid that sets the cost model
encodings.py --from F --plots FOLDER  draws its break-even plots; --fit writes the factors
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import encodings_cells as cells
import encodings_report as report
import pyarrow as pa
from encodings_measure import Record, measure


def _subjects(name: str, seed: int, quick: bool) -> Iterator[tuple[Record, Callable[[], pa.Table]]]:
    if name == "real":
        for column, table in cells.real_columns().items():
            yield {"name": column, "batch_entries": 0}, partial(pa.table, table)
        return
    chosen = cells.fitting_cells() if name == "fitting" else cells.held_out_cells(seed)
    for number, cell in enumerate(chosen):
        yield (
            {"name": str(cell), **asdict(cell)},
            partial(cells.cell_table, cell, seed + number, quick),
        )


def run(arguments: argparse.Namespace) -> list[Record]:
    part, parts = map(int, arguments.part.split("/"))
    records = []
    for name in arguments.cells:
        subjects = list(_subjects(name, arguments.seed, arguments.quick))
        for cell, make in subjects[part - 1 :: parts]:
            seconds = 0 if arguments.quick else arguments.seconds
            result = measure(make(), cell["batch_entries"], seconds, name != "fitting")
            records.append({"set": name, **cell, **result})
    return records


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "--cells", nargs="+", choices=("fitting", "held-out", "real"), default=["held-out", "real"]
    )
    parser.add_argument("--quick", action="store_true", help="small cells, and no timing")
    parser.add_argument("--seed", type=int, default=1, help="of the data and the held-out cells")
    parser.add_argument("--seconds", type=float, default=0.012, help="for each measurement")
    parser.add_argument(
        "--part", default="1/1", help="measures every nth cell: 2/3 is the second of three parts"
    )
    parser.add_argument("-o", "--output", type=Path, help="a JSON file to write")
    parser.add_argument(
        "--from",
        dest="inputs",
        nargs="+",
        type=Path,
        help="JSON files to read instead of measuring",
    )
    parser.add_argument("--fit", type=Path, help="where to write the factors of the cost model")
    parser.add_argument("--plots", type=Path, help="a folder for the break-even plots")
    arguments = parser.parse_args()
    if arguments.inputs:
        records = [record for path in arguments.inputs for record in json.loads(path.read_text())]
    else:
        records = run(arguments)
    if arguments.output:
        arguments.output.write_text(json.dumps(records, indent=1))
    print(f"The checksums agree across encodings in {len(records)} cells.\n")
    if arguments.quick:
        return
    fitting = [record for record in records if record["set"] == "fitting"]
    if arguments.fit:
        arguments.fit.write_text(report.factors(fitting))
    if arguments.plots:
        report.plot(fitting, arguments.plots)
    if len(fitting) < len(records):
        print(report.verdict([record for record in records if record["set"] != "fitting"]))


if __name__ == "__main__":
    main()
