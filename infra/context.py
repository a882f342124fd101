"""Reading CDK's context in the same way whether or not the `cdk` command started us."""

import argparse
import json
import os
from collections.abc import Sequence
from typing import Any

from infra.packaging.tools import ROOT


def read_context(arguments: Sequence[str]) -> dict[str, Any]:
    """Takes `-c name=value` from the arguments, and leaves any others to the toolkit."""
    parser = argparse.ArgumentParser(allow_abbrev=False, epilog="docs/deployment.md lists the settings.")
    parser.add_argument("-c", "--context", action="append", default=[], metavar="NAME=VALUE")
    pairs = [each.partition("=")[::2] for each in parser.parse_known_args(arguments)[0].context]
    saved: dict[str, Any] = json.loads((ROOT / "cdk.json").read_bytes())["context"]
    from_toolkit: dict[str, Any] = json.loads(os.environ.get("CDK_CONTEXT_JSON", "{}"))
    return saved | from_toolkit | dict(pairs)
