"""`python -m tcad_tcl.study`: run experiments, and compare them with the committed rows."""

import argparse
import sys
from collections.abc import Sequence

from ..core.limits import check_option
from . import store
from .checks import problems
from .experiments import EXPERIMENTS, PROFILES
from .parameters import Run


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tcad_tcl.study", description=__doc__)
    add = parser.add_argument
    add("experiments", nargs="*", metavar="EXPERIMENT", help=f"default: {', '.join(EXPERIMENTS)}")
    add("--profile", choices=PROFILES, default="paper")
    add("--datasets", nargs="+", default=[], metavar="NAME")
    add("--methods", nargs="+", default=[], metavar="NAME")
    add("--seeds", nargs="+", type=int, default=[], metavar="N")
    add("--publish", action="store_true", help="bring the committed rows up to date instead")
    return parser


def _run(name: str, args: argparse.Namespace) -> list[str]:
    check_option("Each experiment", name, EXPERIMENTS)
    run = Run(args.profile, args.datasets, args.seeds)
    for method in args.methods:
        check_option("Each method", method, EXPERIMENTS[name].methods(args.profile))
    jobs = [job for job in run.jobs(name) if job.name in (args.methods or [job.name])]
    published = store.published_folder(args.profile)
    rows = run.compute(name, jobs, published if args.publish else store.own_folder(args.profile))
    committed, cell = store.read(published / f"{name}.csv"), ["dataset", "seed"]
    known = rows.set_index(cell).index.isin(committed.set_index(cell).index)
    print(f"{name}: {len(rows)} rows, {known.sum()} of them with a committed counterpart")
    return problems(rows[known | (rows["status"] != "ok")], committed)


def main(argv: Sequence[str] | None = None) -> int:
    args, n_problems = _parser().parse_args(argv), 0
    try:
        for name in args.experiments or EXPERIMENTS:
            for line in _run(name, args):
                print(f"  DIFFERS {line}")
                n_problems += 1
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return int(n_problems > 0)


if __name__ == "__main__":
    sys.exit(main())
