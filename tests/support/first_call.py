"""Does what Lambda's runtime does on a cold start. It runs on a Python that has only a function's layers."""

import json
import sys
import time
from types import SimpleNamespace

event = json.load(sys.stdin)
context = SimpleNamespace(aws_request_id="first", get_remaining_time_in_millis=lambda: 60_000)
clocks = [(time.perf_counter(), time.process_time())]
if "--streams" in sys.argv:
    __import__("reverie.aws.streaming")
handler = __import__("handler").handler
clocks.append((time.perf_counter(), time.process_time()))
reply = handler(event, context)
clocks.append((time.perf_counter(), time.process_time()))
print(json.dumps({"reply": reply, "clocks": clocks}))
