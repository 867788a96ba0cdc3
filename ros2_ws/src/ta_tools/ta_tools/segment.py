"""`./ta segment BAG`: cuts a recording into sub-tasks, and names each. It needs no running ROS."""

import argparse
import json
import sys
from pathlib import Path

from ta_core.documents import write_safely
from ta_core.errors import TaskError

from ta_tools.bags.messages import BagError
from ta_tools.bags.options import Source, add_call_argument, add_source_arguments, refusing
from ta_tools.bags.reading import Bag
from ta_tools.bags.segmenting.naming import Naming
from ta_tools.bags.segmenting.reports import as_document, as_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a rosbag2 folder, or one .mcap or .db3 file")
    parser.add_argument(
        "--out",
        type=Path,
        help="the folder for segments.json and segments.html; by default runs/segments/BAG",
    )
    parser.add_argument("--json", action="store_true", help="print the JSON in place of a table")
    add_call_argument(parser)
    add_source_arguments(parser, "robot", "world_model_weights")


@refusing
def main(args: argparse.Namespace) -> int:
    source, bag = Source.of(args), Bag(args.bag).path
    out = args.out or Path("runs/segments", bag.resolve().name)
    if out.exists() and not out.is_dir():
        raise BagError(f"--out names a folder, and {out} is a file")
    found = source.survey(bag)
    try:
        found.moves = Naming(found, args.call).moves(source.profile.workspace)
    except (BagError, TaskError) as error:  # The segments are worth having without the names.
        found.notes.append(f"Things are not named: {error}")
        print(found.notes[-1], file=sys.stderr)
    document = as_document(found, source.profile.name)
    text = json.dumps(document, indent=2, ensure_ascii=False)
    write_safely(out / "segments.json", f"{text}\n".encode())
    write_safely(out / "segments.html", as_page(found, source.profile.name).encode())
    table = (f"{s['start']:8.2f} {s['end']:8.2f}  {s['caption']}" for s in document["segments"])
    print(text if args.json else "\n".join(table))
    print(f"Wrote {out / 'segments.json'} and {out / 'segments.html'}", file=sys.stderr)
    return 0
