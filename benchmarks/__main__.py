import pkgutil
import sys
import warnings
from importlib import import_module
from pathlib import Path

from abml.errors import AbmlWarning


def main(wanted: list[str]) -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    if unknown := set(wanted) - set(found):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; each is a module in benchmarks/")
    warnings.simplefilter("ignore", AbmlWarning)
    for name in wanted or [name for name in found if not name.startswith("_")]:
        module = import_module(f"benchmarks.{name}")
        if hasattr(module, "run"):
            print(f"\n## {name}\n", flush=True)
            module.run()


if __name__ == "__main__":
    main(sys.argv[1:])
