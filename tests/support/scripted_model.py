"""A model provider on loopback that speaks the real wire formats and does what a test tells it.

    with ScriptedModel() as model:
        start_reverie(env=model.env)
        model.extracts("User keeps bees.")            # the next extraction finds this
        model.script(say("Hello"), fail(503))         # the next two chat calls
        model.always(rate_limit())                    # every call after those
        ...
        assert model.requests[-1].body["model"] == "gpt-4o-mini"

Calls are of six kinds, each with a queue of its own, so background work never takes a reply meant for
a chat: "extraction", "contradiction", "embedding", a smith's "rewrite" and "consolidation", and "chat" (every
other completion). `script` and `always` take `kind=`. Unscripted, chat says DEFAULT_TEXT, extraction keeps
the user's statements as they were said, a rewrite adds them to the document, consolidation quotes each
thread's first message, nothing is contradicted, and texts that share words get similar vectors.
A step is a Reply, a string, or a function from the Request to either.
"""

import json
import re
import threading
import zlib
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

MODEL = "gpt-4o-mini"
OPERATOR_KEY = "sk-operator-0123456789"
DEFAULT_TEXT = "Hello from the scripted model."
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100
COST_USD = 0.00021
"""One default completion, at MODEL's list price."""
DIMENSIONS = 64
TOKENS_PER_EMBEDDING = 10


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    """Names are in lower case."""
    body: dict

    @property
    def key(self):
        return self.headers.get("authorization", "").removeprefix("Bearer ") or None

    @property
    def messages(self):
        return self.body.get("messages", [])

    @property
    def text(self):
        """The whole body, for checking what did or did not reach the provider."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def data(self):
        """What an extraction or contradiction call asks about."""
        return json.loads(self.messages[-1]["content"])

    @property
    def kind(self):
        if not self.path.endswith("/chat/completions"):
            return "embedding"
        try:
            fields = set(self.data)
        except (ValueError, TypeError, LookupError):
            return "chat"
        if {"known", "user"} <= fields:
            return "extraction"
        if {"document", "messages"} <= fields:
            return "rewrite"
        if fields == {"threads"}:
            return "consolidation"
        return "contradiction" if {"known", "statements"} <= fields else "chat"


class Gate:
    """Holds a reply until the test calls `release`."""

    def __init__(self):
        self.reached = threading.Event()
        self.released = threading.Event()

    def release(self):
        self.released.set()


@dataclass(frozen=True)
class Reply:
    text: str | None = None
    tool_calls: tuple = ()
    finish_reason: str = "stop"
    usage: dict | None = field(
        default_factory=lambda: {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
    )
    extra: dict = field(default_factory=dict)
    """Further top-level fields of the reply, or of each chunk."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: dict | str | None = None
    """The whole body, in place of a completion."""
    gate: Gate | None = None
    """A stream waits here after its first word, and a plain reply before its headers."""
    silent: bool = False
    drip_seconds: float = 0
    breaks_off: bool = False
    stream_error: dict | None = None


def say(text=DEFAULT_TEXT, **options):
    return Reply(text, **options)


def call_tool(name, **arguments):
    call = {
        "id": "call_1",
        "type": "function",
        "function": {"name": name, "arguments": json.dumps(arguments)},
    }
    return Reply(tool_calls=(call,), finish_reason="tool_calls")


def fact(text, *, importance=0.8, entities=None, relations=(), replaces=(), quote=""):
    """`entities` maps names to types, and `relations` holds (source, relation, target).

    `replaces` holds positions, or words from the known facts that are meant. Nothing is checked, so a
    test can invent facts and replace the wrong ones.
    """
    return {
        "quote": quote,
        "fact": text,
        "importance": importance,
        "entities": [{"name": name, "type": kind} for name, kind in (entities or {}).items()],
        "relations": [dict(zip(("source", "relation", "target"), r, strict=True)) for r in relations],
        "replaces": list(replaces),
    }


def facts(*found):
    """An extraction's reply, from strings and `fact(...)`s."""
    found = [fact(item) if isinstance(item, str) else item for item in found]
    return lambda request: json.dumps(
        {"facts": [{**item, "replaces": _positions(item["replaces"], request)} for item in found]}
    )


def contradictions(*replaces):
    """A contradiction check's reply: for each statement, a list like `fact`'s `replaces`."""
    return lambda request: json.dumps(
        {"verdicts": [{"statement": n, "replaces": _positions(r, request)} for n, r in enumerate(replaces)]}
    )


def fail(status=500, message="The server had an error.", *, param=None, code=None, headers=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": param, "code": code}
    return Reply(status=status, raw={"error": error}, headers=headers or {})


def rate_limit(retry_after=0):
    return fail(429, "Rate limit reached.", code="rate_limit_exceeded", headers={"Retry-After": retry_after})


def stall():
    """Never answers."""
    return Reply(silent=True)


def drip(text=DEFAULT_TEXT, seconds=0.05):
    """Sends a byte at a time (a chunk, in a stream), so that no single read times out."""
    return Reply(text, drip_seconds=seconds)


def hold(gate, text=DEFAULT_TEXT):
    return Reply(text, gate=gate)


def break_off(text=DEFAULT_TEXT):
    """Drops the connection part-way through the body."""
    return Reply(text, breaks_off=True)


def truncate(text='{"facts": [{"fact": "User keeps'):
    return Reply(text, finish_reason="length")


def broken_json():
    return Reply('{"facts": [{"fact": oops]')


def empty():
    return Reply("")


def vector(text):
    counts = [0.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()) or [""]:
        counts[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return counts


def _positions(wanted, request):
    known = request.data["known"] if wanted else []
    return [
        position
        for item in wanted
        for position in ([k["id"] for k in known if item in k["text"]] if isinstance(item, str) else [item])
    ]


def document(text, outdated=None):
    """A rewrite's reply. `outdated` maps each dropped line to the user's words that justify it."""
    reasons = [{"line": line, "because": because} for line, because in (outdated or {}).items()]
    return json.dumps({"document": text, "outdated": reasons})


def observations(*contents, thread=0):
    return json.dumps({"observations": [{"thread": thread, "content": each} for each in contents]})


def _stated(text):
    sentences = re.split(r"(?<=[.!?])\s+", text.strip())
    return [s for s in sentences if len(s.split()) > 2 and not s.endswith("?")]


def _statements(request):
    return facts(*_stated(request.data["user"]))(request)


def _appended(request):
    said = [s for m in request.data["messages"] if m["role"] == "user" for s in _stated(m["content"])]
    return document("\n".join(dict.fromkeys([*request.data["document"].splitlines(), *said])))


def _openings(request):
    threads = request.data["threads"]
    found = [{"thread": t["thread"], "content": f"It began: {t['messages'][0]['content']}"} for t in threads]
    return json.dumps({"observations": found})


def embeddings(request):
    body = request.body
    if "inputText" in body:
        return Reply(
            raw={"embedding": vector(body["inputText"]), "inputTextTokenCount": TOKENS_PER_EMBEDDING}
        )
    if "texts" in body:
        return Reply(raw={"embeddings": {"float": [vector(text) for text in body["texts"]]}})
    texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
    rows = [{"object": "embedding", "index": n, "embedding": vector(text)} for n, text in enumerate(texts)]
    usage = dict.fromkeys(("prompt_tokens", "total_tokens"), TOKENS_PER_EMBEDDING * len(texts))
    return Reply(raw={"object": "list", "model": body["model"], "data": rows, "usage": usage})


class ScriptedModel:
    def __init__(self):
        self._lock = threading.Lock()
        self.closed = threading.Event()
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        self._server.model = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def env(self):
        """Settings that name MODEL and point every provider here."""
        return {
            "REVERIE_MODEL": MODEL,
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": OPERATOR_KEY,
            "ANTHROPIC_BASE_URL": self.origin,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.origin,
            "AWS_REGION": "us-east-1",
        }

    def reset(self):
        """Forgets the script and the recorded requests."""
        self.requests = []
        self.hung_up = threading.Event()
        """Set when a caller leaves before its reply is complete."""
        self._queues = defaultdict(deque)
        self._standing = {
            "chat": DEFAULT_TEXT,
            "extraction": _statements,
            "contradiction": lambda request: contradictions(*[[]] * len(request.data["statements"])),
            "embedding": embeddings,
            "rewrite": _appended,
            "consolidation": _openings,
        }

    def script(self, *steps, kind="chat"):
        self._queues[kind].extend(steps)

    def always(self, step, kind=None):
        """The reply once the script has run out, for one kind of call or for all."""
        self._standing.update(dict.fromkeys([kind] if kind else self._standing, step))

    def extracts(self, *found):
        self.script(facts(*found), kind="extraction")

    def contradicts(self, *replaces):
        self.script(contradictions(*replaces), kind="contradiction")

    def calls(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            queue = self._queues[request.kind]
            step = queue.popleft() if queue else self._standing[request.kind]
        while callable(step):
            step = step(request)
        return say(step) if isinstance(step, str) else step

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.server.model.hung_up.set()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model = self.server.model
        if model.closed.is_set():
            self.close_connection = True
            return
        request = Request(unquote(self.path), {k.lower(): v for k, v in self.headers.items()}, body)
        reply = model.reply_to(request)
        if not request.path.endswith(("/v1/chat/completions", "/v1/embeddings", "/invoke")):
            reply = fail(404, "Unknown path.")
        self.close_connection = reply.silent or reply.breaks_off
        if reply.silent:
            model.closed.wait()
        elif body.get("stream") and reply.raw is None:
            self._stream(request, reply)
        else:
            self._plain(request, reply)

    def _plain(self, request, reply):
        self._wait(reply.gate)
        body = _completion(request, reply) if reply.raw is None else reply.raw
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        self._head(reply, {"Content-Type": "application/json", "Content-Length": len(payload)})
        payload = payload[: len(payload) // 2] if reply.breaks_off else payload
        for piece in [bytes([byte]) for byte in payload] if reply.drip_seconds else [payload]:
            self._write(piece, reply)

    def _stream(self, request, reply):
        self._head(reply, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        events = [*map(json.dumps, _chunks(request, reply)), "[DONE]"]
        if reply.stream_error:
            events[2:] = [json.dumps({"error": reply.stream_error})]
        for position, event in enumerate(events):
            if position == 2:
                self._wait(reply.gate)
                if reply.breaks_off:
                    return
            frame = f"data: {event}\n\n".encode()
            self._write(b"%x\r\n%s\r\n" % (len(frame), frame), reply)
        self.wfile.write(b"0\r\n\r\n")

    def _head(self, reply, headers):
        self.send_response(reply.status)
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _write(self, piece, reply):
        self.wfile.write(piece)
        if reply.drip_seconds:
            self.server.model.closed.wait(reply.drip_seconds)

    def _wait(self, gate):
        if gate:
            gate.reached.set()
            while not (gate.released.wait(0.05) or self.server.model.closed.is_set()):
                pass


def _envelope(request, reply, kind, **fields):
    head = {"id": "chatcmpl-scripted", "object": kind, "created": 1_700_000_000}
    return {**head, "model": request.body.get("model"), **fields, **reply.extra}


def _completion(request, reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.tool_calls:
        message["tool_calls"] = list(reply.tool_calls)
    choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
    return _envelope(request, reply, "chat.completion", choices=[choice], usage=reply.usage)


def _chunks(request, reply):
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"content": word} for word in re.findall(r"\s*\S+|\s+", reply.text or "")]
    for index, call in enumerate(reply.tool_calls):
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        deltas.append({"tool_calls": [{**call, "index": index, "function": {"name": name, "arguments": ""}}]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]})
    for delta in [*deltas, {}]:
        choice = {"index": 0, "delta": delta, "finish_reason": None if delta else reply.finish_reason}
        yield _envelope(request, reply, "chat.completion.chunk", choices=[choice])
    if (request.body.get("stream_options") or {}).get("include_usage"):
        yield _envelope(request, reply, "chat.completion.chunk", choices=[], usage=reply.usage)
