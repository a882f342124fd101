"""Runs one benchmark by name, or with no name the usual ones in turn."""

import argparse
import ast
import importlib
import os
import sys
from pathlib import Path

# The usual run, and which of its own options each benchmark is given.
_USUAL = {
    "recall": ("data", "work", "no_mem0"),
    "speed": ("data", "work", "no_mem0"),
    "extraction": (),
    "safety": ("data",),
}


def _benchmarks() -> dict[str, str]:
    """Names and summaries, read without importing: some modules need tools that may be missing."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
        module = ast.parse(path.read_text(encoding="utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in module.body):
            found[path.stem] = (ast.get_docstring(module) or "").partition("\n")[0]
    return found


def _run(name: str, arguments: list[str]) -> None:
    sys.argv = [f"python -m bench {name}", *arguments]
    importlib.import_module(f"bench.{name}").main()


def _run_usual(benchmarks: dict[str, str]) -> None:
    listing = "\n".join(f"  {name:12}{summary}" for name, summary in benchmarks.items())
    parser = argparse.ArgumentParser(
        prog="python -m bench [NAME]",
        description=f"With no NAME, runs {', '.join(_USUAL)}. Each NAME has its own --help.\n\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--data", help="folder of conversations")
    parser.add_argument("--work", help="keep loaded stores here, and reuse those it holds")
    parser.add_argument("--no-mem0", action="store_true", help="measure Reverie alone")
    given = vars(parser.parse_args())
    for name, options in _USUAL.items():
        flags = [(f"--{option.replace('_', '-')}", given[option]) for option in options if given[option]]
        print(f"\n# {benchmarks[name]}\n", flush=True)
        _run(name, [flag if value is True else f"{flag}={value}" for flag, value in flags])


if __name__ == "__main__":
    os.environ |= {"MEM0_TELEMETRY": "False", "AWS_EC2_METADATA_DISABLED": "true"}
    known = _benchmarks()
    if sys.argv[1:] and sys.argv[1] in known:
        _run(sys.argv[1], sys.argv[2:])
    else:
        _run_usual(known)
