"""The `tcad-tcl` command. Heavy imports wait until the arguments are parsed."""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="tcad-tcl", description="Anomalies and predictions on shifted tables.")
    parser.add_argument("--version", action="version", version=version("tcad-tcl"))
    commands = parser.add_subparsers(dest="command", required=True)

    detect = commands.add_parser("detect", help="rank and explain the anomalies in a batch")
    detect.add_argument("known", metavar="normal", type=Path, help="rows known to be normal")
    detect.add_argument("new", metavar="batch", type=Path, help="rows to score")
    add = detect.add_argument
    add(
        "--method",
        choices=["adaptive", "tcad"],
        default="adaptive",
        help="tcad is the paper's, repaired",
    )
    rate = detect.add_mutually_exclusive_group().add_argument
    rate(
        "--false-alarm-rate",
        type=float,
        default=0.05,
        metavar="SHARE",
        help="share of normal rows to flag (default: %(default)s)",
    )
    rate("--contamination", type=float, metavar="SHARE", help="share of the batch to flag")
    for option, meaning in {
        "--accept": "count as normal",
        "--reject": "treat as anomalies",
    }.items():
        told = f"{meaning} a new group from the summary, or 'all'; may be repeated"
        add(option, action="append", default=[], metavar="GROUP", help=told)
    asked = "write the N rows most worth an answer to FILE, with an empty 'anomaly' column"
    add("--ask", nargs=2, metavar=("N", "FILE"), help=asked)
    told = "rows with 1 (anomaly) or 0 (normal) in an 'anomaly' column; may be repeated"
    add("--labels", action="append", default=[], type=Path, metavar="FILE", help=told)

    predict = commands.add_parser("predict", help="predict a column and mark the doubtful rows")
    predict.add_argument("known", metavar="train", type=Path, help="rows with the target")
    predict.add_argument("new", type=Path, help="rows to predict")
    predict.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    predict.add_argument(
        "--task",
        choices=["classification", "regression"],
        help="default: regression for numbers with fractions or more than 20 values",
    )

    for command in (detect, predict):
        command.epilog = "Inputs may be CSV, TSV, Parquet or xlsx."
        add = command.add_argument
        add("-o", "--output", type=Path, required=True, help="a .csv, .tsv or .parquet file")
        add(
            "--id", metavar="COLUMN", help="copy this column to the output and do not learn from it"
        )
        for option, meaning in {
            "--category": "read a column of number-like codes as categories",
            "--use": "use a column that looks like an identifier or a clock",
            "--ignore": "do not learn from a column",
        }.items():
            add(
                option,
                action="append",
                default=[],
                metavar="COLUMN",
                help=f"{meaning}; may be repeated",
            )
        add(
            "--sheet", metavar="NAME", help="of a workbook (default: the first that is not a cover)"
        )
        add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where unclear")
        add("--date-order", choices=["dmy", "mdy"], help="for dates such as 01/02/2024")
        add("--seed", type=int, default=0, help="fixes the result (default: %(default)s)")
    return parser


def _read(args: argparse.Namespace, target: str | None = None) -> tuple[Any, Any]:
    from .core.table import find_column
    from .workflows import read_pair

    known, new = read_pair(
        args.known,
        args.new,
        categories=args.category,
        text=[args.id, target, *args.ignore],
        decimal=args.decimal,
        date_order=args.date_order,
        sheet=args.sheet,
    )
    if args.id:
        find_column(new.columns, args.id)  # now, and not after the work
    return known, new


def _predict(args: argparse.Namespace) -> str:
    from . import workflows
    from .files.writing import check_output, write_table

    check_output(args.output, [args.known, args.new])
    columns = {"categories": args.category, "ignore": args.ignore, "id_column": args.id}
    settings = {"task": args.task, "use_columns": args.use, "random_state": args.seed}
    known, new = _read(args, args.target)
    outcome = workflows.predict(known, new, args.target, **columns, **settings)
    write_table(outcome.table, args.output)
    return outcome.summary


def _detect(args: argparse.Namespace) -> str:
    from . import workflows
    from .files import questions
    from .files.writing import check_output, write_table

    inputs = [args.known, args.new, *args.labels]
    check_output(args.output, inputs)
    if args.ask:
        count, name = args.ask
        n_questions, asked_file = questions.check_request(count, name, [*inputs, args.output])
    known, new = _read(args)
    rates = {"false_alarm_rate": args.false_alarm_rate, "contamination": args.contamination}
    settings = {"use_columns": args.use, "random_state": args.seed}
    detector = workflows.detector_for(args.method)(**rates, **settings)
    detector.fit(workflows.without(known, args.ignore, args.id)).adapt(new)
    lines = workflows.tell_files(detector, args.labels, known)
    workflows.decide(detector, args.accept, args.reject)
    outcome = workflows.describe_batch(detector, known, new, args.id)
    if args.ask:
        lines.append(workflows.ask_into(detector, new, n_questions, asked_file, known))
    write_table(outcome.table, args.output)
    return "\n".join([outcome.summary, *lines])


def _run(args: argparse.Namespace) -> str:
    from .core.progress import showing_progress

    with showing_progress():
        summary = _predict(args) if args.command == "predict" else _detect(args)
    return f"{summary}\nWrote {args.output}."


def _printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _skip_last_sweep() -> None:
    """Python's takes a third of a second. But without it, torch's extensions report leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    atexit.register(_skip_last_sweep)
    try:
        print(_printable(_run(args)))
    except (ValueError, OSError, FloatingPointError) as error:
        print("tcad-tcl:", *_printable(str(error)).split(), file=sys.stderr)
        return 1
    return 0
