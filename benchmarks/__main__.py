"""python -m benchmarks [NAME ...] runs the named benchmarks, or all of them."""

import pkgutil
import sys
from importlib import import_module

import benchmarks

HELPERS = {"__main__", "baselines", "common"}

if __name__ == "__main__":
    found = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name not in HELPERS]
    if unknown := set(sys.argv[1:]) - set(found):
        sys.exit(f"No benchmark is called {unknown.pop()}. There are: {', '.join(found)}")
    for name in sys.argv[1:] or found:
        module = import_module(f"benchmarks.{name}")
        print(f"\n== {name}: {module.__doc__.splitlines()[0]}", flush=True)
        module.main()
