"""Each function's import and first call, from the built layers, on Lambda's version of Python."""

import argparse
import os
from statistics import median

from bench.harness import print_table, progress, work_folder
from tests.support.assembly import synthesise_trial
from tests.support.cold_functions import cold_functions
from tests.support.ministack import emulator
from tests.support.opensearch_server import MissingPrerequisite, opensearch_url
from tests.support.scripted_model import ScriptedModel

_TARGETS = {"recall": 1000, "writes_status": 400}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Each call is traced, and reaches an emulator of AWS and a real OpenSearch on loopback. "
        "Lambda's own start, and its download of the layers, are not counted.",
    )
    parser.add_argument("--rounds", type=int, default=5, help="new processes for each function")
    rounds = parser.parse_args().rounds
    try:
        url = opensearch_url()
    except MissingPrerequisite as missing:
        raise SystemExit(str(missing)) from None
    with work_folder(None) as work, ScriptedModel() as model, emulator(work / "aws") as aws:
        os.environ |= aws.env
        progress("Building and deploying")
        deployment = aws.deploy(synthesise_trial(work / "stack"), model)
        results = []
        for number in range(rounds):
            progress(f"Round {number + 1}")
            with cold_functions(deployment, url) as functions:
                results.append(functions.of_every_function())
    rows = []
    for name in results[0]:
        calls = [each[name] for each in results]
        columns = zip(
            *(
                (c.import_seconds, c.call_seconds, c.import_seconds + c.call_seconds, c.cpu_seconds)
                for c in calls
            ),
            strict=True,
        )
        rows.append([name, *(round(1000 * median(each)) for each in columns), _TARGETS.get(name, "")])
    print_table(["Function, median ms", "Import", "First call", "Both", "CPU", "Target"], rows)
