"""`./ta reproduce NAME`: retrains, measures and redraws one section of docs/results.md."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ta_core.documents import DocumentError

from ta_tools.options import whole_number
from ta_tools.reproduce import folder
from ta_tools.reproduce.experiment import Experiment, Job, experiments
from ta_tools.reproduce.provenance import commit

_QUICK = "This is a quick run: the same steps at a tiny size, so its figures mean little."
_QUICK_TABLES = f"{_QUICK}\nThe sizes that the rows name are those of a full run.\n\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", choices=experiments(), metavar="NAME", help="left out, all are listed"
    )
    parser.add_argument("--quick", action="store_true", help="the same steps at a tiny size")
    parser.add_argument(
        "--shipped", action="store_true", help="score the shipped weights, and do not retrain them"
    )
    parser.add_argument(
        "--seeds", type=whole_number, nargs="+", default=(), help="in place of the table's own"
    )
    parser.add_argument(
        "--out", type=Path, help="resumes if it exists; by default a folder in runs/reproduce/NAME"
    )


def main(args: argparse.Namespace) -> int:
    if not args.name:
        print(_listing())
        return 0
    try:
        _reproduce(experiments()[args.name], args)
    except (folder.ReproductionError, DocumentError, OSError) as error:
        raise SystemExit(str(error)) from None
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes from here.", file=sys.stderr)
        raise
    return 0


def _reproduce(experiment: Experiment, args: argparse.Namespace) -> None:
    shipped = args.shipped and bool(experiment.training)
    jobs, code = experiment.jobs(args.quick, shipped, args.seeds), commit()
    out = args.out or Path("runs/reproduce", args.name, _folder_name(args, shipped, code))
    print(_forecast(args, experiment, jobs), flush=True)
    settings = {
        "experiment": args.name,
        "commit": code,
        "quick": args.quick,
        "commands": {job.name: str(job) for job in jobs},
    }
    with folder.claimed(out, settings):
        if (out / folder.TABLES).exists():
            print(f"{out} is finished already. To measure again, name another folder with --out.")
        else:
            folder.write_profiles(out, experiment)
            for number, job in enumerate(jobs, 1):
                done = folder.is_done(out, job)
                print(f"[{number}/{len(jobs)}] {'done earlier: ' * done}{job}", flush=True)
                if not done:
                    folder.run(out, job)
            folder.write_results(out, experiment, jobs, _QUICK_TABLES * args.quick)
    pictures = [name for name in experiment.pictures if (out / name).exists()]
    print(f"\n{(out / folder.TABLES).read_text()}")
    print(f"In {out}: {', '.join([folder.TABLES, folder.FIGURES, folder.CONFIG, *pictures])}")


def _folder_name(args: argparse.Namespace, shipped: bool, code: str) -> str:
    """Such as `full-3f39089`, so that other settings and commits never meet in one folder."""
    digits, _, dirty = code.partition("-")
    parts = ["quick" if args.quick else "full", "shipped" * shipped, digits[:7], dirty]
    return "-".join(filter(None, [*parts, *(f"s{seed}" for seed in args.seeds)]))


def _forecast(args: argparse.Namespace, experiment: Experiment, jobs: Sequence[Job]) -> str:
    if args.quick:
        share = len(jobs) / len(experiment.jobs(quick=True))
        minutes, note = share * experiment.quick_minutes, f" {_QUICK}"
    elif experiment.training and not args.shipped:
        scoring = _minutes(experiment.jobs(shipped=True, seeds=args.seeds))
        minutes, note = _minutes(jobs), f" It retrains; --shipped takes {_duration(scoring)}."
    else:
        minutes, note = _minutes(jobs), ""
    return f"{args.name} takes about {_duration(minutes)} on two cores.{note}"


def _listing() -> str:
    rows = [("NAME", "full", "--shipped", "--quick", "(times on two cores)")]
    for name, experiment in experiments().items():
        full, scoring = (_duration(_minutes(experiment.jobs(shipped=s))) for s in (False, True))
        quick = _duration(experiment.quick_minutes)
        rows.append((name, full, scoring if experiment.training else "", quick, experiment.summary))
    return "\n".join("{:<18}{:>8}{:>11}{:>9}  {}".format(*row) for row in rows)


def _minutes(jobs: Sequence[Job]) -> float:
    return sum(job.minutes for job in jobs)


def _duration(minutes: float) -> str:
    if minutes < 1.5:
        return f"{60 * minutes:.0f} s"
    return f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.0f} h"
