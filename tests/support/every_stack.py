"""Synthesises each configuration in one process, which starts the CDK once, and has cdk-nag judge it."""

import os

from infra.context import read_context
from infra.settings import settings_from
from tests.support.assembly import CONFIGURATIONS


def main():
    from aws_cdk import App, Validations
    from cdk_nag import AwsSolutionsChecks

    from infra.stack import ReverieStack

    for name, changes in CONFIGURATIONS.items():
        context = read_context([]) | changes
        app = App(context=context, outdir=f"{os.environ['CDK_OUTDIR']}/{name}")
        ReverieStack(app, settings_from(context))
        Validations.of(app).add_plugins(AwsSolutionsChecks(app))
        app.synth()


if __name__ == "__main__":
    main()
