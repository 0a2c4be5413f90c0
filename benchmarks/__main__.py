import argparse
import warnings
from importlib import import_module
from pathlib import Path

from abml.errors import AbmlWarning
from benchmarks.sources import DEFAULT_FOLDER, print_sources

# Each is a module with a `run` that takes the data folder. They stand in the order of docs/benchmarks.md.
NAMES = (
    "simulated_expert",
    "knowledge",
    "honesty",
    "welfare",
    "tremor",
    "suggestions",
    "tables",
    "more_tables",
    "other_tables",
    "points",
    "truth",
    "mechanisms",
    "intervals",
    "discovery",
    "spirals",
    "gait",
    "large",
    "shapes",
    "reading",
    "loop",
    "prompt",
    "start",
    "report",
)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Runs the benchmarks, and skips what needs an absent table or peer.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all, or some of: {', '.join(NAMES)}")
    parser.add_argument(
        "--data", type=Path, default=DEFAULT_FOLDER, metavar="FOLDER", help="the folder of public tables"
    )
    parser.add_argument(
        "--sources", action="store_true", help="say how to build that folder, and run nothing"
    )
    options = parser.parse_intermixed_args(arguments)
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    # Some benchmarks run commands in other folders.
    data = options.data.expanduser().resolve()
    if options.sources:
        print_sources(data)
        return
    if not data.is_dir():
        print(f"No data folder at {data}. Give one with --data; --sources says how to build it.")
    with warnings.catch_warnings(action="ignore", category=AbmlWarning):
        for name in options.names or NAMES:
            print(f"\n## {name}\n", flush=True)
            import_module(f"benchmarks.{name}").run(data)


if __name__ == "__main__":
    main()
