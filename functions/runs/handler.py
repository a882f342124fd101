"""Buffers the reply, for a gateway that cannot stream. The stack starts `run.sh` instead."""

from reverie.aws.gateway import api_handler

handler = api_handler("runs")
