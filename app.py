"""The CDK app. `python app.py -c env=prod` builds the layers and writes the template, as `cdk synth` does."""

import os
import sys

from infra.context import read_context
from infra.packaging.tools import ROOT, BuildFailed
from infra.settings import BadSettings, settings_from
from reverie.errors import ReverieError


def main() -> None:
    context = read_context(sys.argv[1:])
    settings = settings_from(context)

    # These start Node.js, for which a slip in the settings should not wait.
    from aws_cdk import App

    from infra.stack import ReverieStack

    app = App(context=context, outdir=os.environ.get("CDK_OUTDIR", str(ROOT / "cdk.out")))
    ReverieStack(app, settings)
    print(f"Synthesised {settings.stack_name} in {app.synth().directory}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (BadSettings, BuildFailed, ReverieError) as problem:
        sys.exit(f"Error: {problem}")
