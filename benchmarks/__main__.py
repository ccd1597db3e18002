"""Run benchmarks, and write their tables into docs/performance.md."""

import os

# These pin OpenBLAS to an old kernel, which would slow the peers. They must go before NumPy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import argparse
import importlib
import platform
import re
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.harness import Options, Section
from scripts.live_server import ROOT

NAMES = (
    "kmeans",
    "embeddings",
    "optima",
    "library",
    "mixture",
    "tables",
    "pictures",
    "segments",
    "descent",
    "page",
    "server",
    "calls",
    "classroom",
    "kills",
    "limits",
)
REPORT = ROOT / "docs" / "performance.md"
_PACKAGES = (
    "numpy",
    "numba",
    "scikit-learn",
    "scikit-learn-intelex",
    "faiss-cpu",
    "superkmeans",
    "bkmeans",
    "pandas",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)}; by default all")
    parser.add_argument("--reference", type=Path, help="a folder with answers.json and its data sets")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller cases")
    parser.add_argument("--write", action="store_true", help="replace these benchmarks' tables in the docs")
    flags = parser.parse_args()
    if unknown := set(flags.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    for name in flags.names or NAMES:
        module = importlib.import_module(f"benchmarks.{name}")
        sections: list[Section] = module.measure(Options(flags.reference, flags.quick))
        tables = "\n".join(section.markdown() for section in sections)
        print(tables, flush=True)
        if flags.write:
            _replace(name, tables)
            _replace("machine", _machine())


def _replace(name: str, text: str) -> None:
    before, start, rest = REPORT.read_text("utf-8").partition(f"<!-- {name} -->\n")
    _, end, after = rest.partition(f"<!-- /{name} -->")
    if not (start and end):
        raise SystemExit(f"{REPORT.name} has no place marked for {name}.")
    REPORT.write_text(f"{before}{start}{text}{end}{after}", "utf-8")


def _machine() -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    model = [*re.findall(r"model name\s*: (.*)", cpu), platform.machine()][0]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    installed = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    return (
        f"Hardware: {os.cpu_count()} cores of {model}{' with AVX-512' if 'avx512f' in cpu else ''}, "
        f"{memory:.0f} GiB, no GPU. Python {platform.python_version()}, {versions}.\n"
    )


if __name__ == "__main__":
    main()
