"""What the `memory` field adds to the first token of a streamed chat, with a model that answers at once."""

import http.client
import time
from collections.abc import Mapping

import msgspec

from bench.conversations import chattiest, load_histories, shuffled_messages
from bench.harness import KEY, Server, median_and_p95, options, print_table, work_folder
from tests.support.scripted_model import ScriptedModel

_SIZES = (600, 6000)
_WARM_UP, _TURNS = 5, 100


def _first_token_seconds(server: Server, text: str, fields: Mapping[str, object]) -> float:
    body = msgspec.json.encode({"messages": [{"role": "user", "content": text}], "stream": True, **fields})
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.connect()
    started = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {KEY}"})
    reply = connection.getresponse()
    next(line for line in reply if b'"content"' in line)
    seconds = time.perf_counter() - started
    reply.read()
    connection.close()
    # A person's next turn comes after the last one has been remembered.
    if receipt := reply.getheader("X-Cencori-Memory-Write-Request"):
        while server.client().call("GET", f"/v1/memory/writes/{receipt}")["status"] == "pending":
            time.sleep(0.01)
    return seconds


def main() -> None:
    history = chattiest(load_histories(options(__doc__).parse_args().data))
    texts, rows = [question.text for question in history.questions[: _WARM_UP + _TURNS]], []
    with work_folder(None) as work, ScriptedModel() as model, Server(work, model.env) as server:
        for size in _SIZES:
            server.load(str(size), shuffled_messages(history, size, sentences=2))
            turns = [
                [_first_token_seconds(server, text, each) for each in ({}, {"memory": {"userId": str(size)}})]
                for text in texts
            ][_WARM_UP:]
            columns = [*zip(*turns, strict=True), [with_memory - plain for plain, with_memory in turns]]
            rows.append([size, *("{:.1f}, {:.1f}".format(*median_and_p95(each)) for each in columns)])
    print_table(["Memories; median and p95 in ms", "Without `memory`", "With it", "Added"], rows)
