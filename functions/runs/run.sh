#!/bin/sh
# The runtime's own bootstrap, which Lambda Web Adapter replaces, is what puts layers on the path.
PYTHONPATH="/opt/python:$LAMBDA_RUNTIME_DIR:$PYTHONPATH" exec python3 -m reverie.aws.streaming runs
