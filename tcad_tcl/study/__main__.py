"""`python -m tcad_tcl.study`: rerun the committed rows from their settings, and compare."""

import argparse
import sys
from collections.abc import Sequence

from ..core.limits import check_option
from . import checks, data, published, runner, store


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tcad_tcl.study", description=__doc__)
    add, names = parser.add_argument, ", ".join(published.experiments("paper"))
    add("experiments", nargs="*", metavar="EXPERIMENT", help=f"default: {names}")
    add("--profile", choices=published.PROFILES, default="paper")
    add("--datasets", nargs="+", default=[], metavar="NAME")
    add("--methods", nargs="+", default=[], metavar="NAME")
    add("--seeds", nargs="+", type=int, default=[], metavar="N")
    add("--publish", action="store_true", help="commit the rows that the notebooks ask for instead")
    add("--recompute", action="store_true", help="with --publish: renew the rows that stand, too")
    return parser


def _check(name: str, args: argparse.Namespace) -> list[str]:
    committed = published.committed(name, args.profile)
    tasks = {data.ENTRIES[row["dataset"]].task for row in committed}
    for dataset in args.datasets:
        valid = [name for name, entry in data.ENTRIES.items() if entry.task in tasks]
        check_option("Each of datasets", dataset, valid)
    for method in args.methods:
        check_option("Each method", method, dict.fromkeys(row["method"] for row in committed))
    chosen = [row for row in committed if not args.methods or row["method"] in args.methods]
    cells = published.replayed(chosen, args.datasets, args.seeds)
    is_timed = any("peak_mb" in row for row in chosen)  # wall time needs the machine to itself
    rows = runner.run(cells, name, recompute=True, n_jobs=1 if is_timed else None)
    places = store.by_place(committed)
    n_known = sum(store.place(row) in places for row in store.records(rows))
    print(f"{name}: {len(rows)} rows, {n_known} of them with a committed counterpart")
    lines = checks.problems(name, rows, committed)
    if n_known < len(rows) and not (args.datasets or args.seeds):
        lines.append("Some committed rows come from another version of the code.")
    return lines


def main(argv: Sequence[str] | None = None) -> int:
    args, n_problems = _parser().parse_args(argv), 0
    try:
        if args.publish:
            published.publish(args.profile, args.experiments, args.recompute)
            return 0
        for name in args.experiments or published.experiments(args.profile):
            for line in _check(name, args):
                print(f"  DIFFERS {line}")
                n_problems += 1
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return int(n_problems > 0)


if __name__ == "__main__":
    sys.exit(main())
