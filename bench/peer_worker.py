"""Runs `bench.peer`'s jobs inside Mem0's environment. Mem0 is called in process, so it pays for no HTTP."""

import json
import logging
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from fastembed import SparseTextEmbedding
from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.entity_extraction import extract_entities_batch
from mem0.utils.lemmatization import lemmatize_for_bm25
from mem0.utils.spacy_models import get_nlp_full

from reverie.english import STOP_WORDS
from reverie.models.minilm import DIMENSIONS, MiniLM

_USER = "user"
_WARM_UP = 5
_known_lemmas = cache(lemmatize_for_bm25)
_known_entities = cache(extract_entities_batch)


class _SameEmbedder(EmbeddingBase):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._model = MiniLM(folder)
        self.known = cache(lambda text: self._model.embed([text]).vectors[0])

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self._model.embed([text]).vectors[0].tolist()


def _open(store: str, folder: Path, embedder: _SameEmbedder) -> Memory:
    folder.mkdir(parents=True, exist_ok=True)
    # Neither is ever called: both are replaced below.
    unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}}
    vectors = {"path": str(folder / "vectors"), "embedding_model_dims": DIMENSIONS}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": store, "config": vectors},
            "history_db_path": str(folder / "history.db"),
            "llm": unused,
            "embedder": unused,
        }
    )
    memory.embedding_model = embedder
    if store == "qdrant":
        # Qdrant/bm25 is only a list of stop words.
        (folder / "english.txt").write_text("\n".join(STOP_WORDS))
        keywords = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
        memory.vector_store._bm25_encoder = memory.entity_store._bm25_encoder = keywords
    return memory


def _load(memory: Memory, threads: list[list[str]]) -> None:
    """Mem0's whole write path, with a model that extracts exactly the documents."""
    with _reading_each_text_once(memory), _without_needless_work(memory):
        for texts in threads:
            reply = json.dumps({"memory": [{"text": text} for text in texts]})
            memory.llm.generate_response = lambda reply=reply, **_: reply
            memory.add([{"role": "user", "content": text} for text in texts], user_id=_USER)


@contextmanager
def _reading_each_text_once(memory: Memory) -> Iterator[None]:
    """The second store is loaded with the vectors, lemmas and entities that were worked out for the first."""
    embedder = memory.embedding_model
    with (
        patch.object(embedder, "embed", lambda text, _=None: embedder.known(text).tolist()),
        patch("mem0.memory.main.lemmatize_for_bm25", _known_lemmas),
        patch("mem0.memory.main.extract_entities_batch", lambda texts: _known_entities(tuple(texts))),
    ):
        yield


@contextmanager
def _without_needless_work(memory: Memory) -> Iterator[None]:
    """Loading is not timed, and would take hours. Skipping this work leaves what is stored the same."""
    entities = memory.entity_store
    if memory.config.vector_store.provider == "faiss":
        with patch.object(type(entities), "_save"):  # It writes its whole file after every change.
            yield
        entities._save()
        memory.vector_store._save()
        return
    for collection in entities.client._client.collections.values():
        collection.storage.storage.execute("PRAGMA synchronous = OFF")
    with (
        # Its filter tests each entity in Python, and all of them are the one user's.
        patch.object(entities, "_create_filter", return_value=None),
        # Every lookup scales every vector to the unit length that it already has.
        patch("qdrant_client.local.distances.cosine_similarity", lambda query, vectors: vectors @ query),
    ):
        yield


def _search(job: dict[str, Any], embedder: _SameEmbedder) -> dict[str, Any]:
    folder = Path(job["folder"])
    is_loaded = (folder / "loaded").exists()
    if not is_loaded:
        print(f"Loading {folder.name} into Mem0 ({job['store']})", file=sys.stderr, flush=True)
        shutil.rmtree(folder, ignore_errors=True)
    memory = _open(job["store"], folder, embedder)
    if not is_loaded:
        _load(memory, job["threads"])
        (folder / "loaded").touch()
    hits, seconds = [], []
    for query in job["queries"][:_WARM_UP] + job["queries"]:
        started = time.perf_counter()
        found = memory.search(query, top_k=job["k"], filters={"user_id": _USER})["results"]
        seconds.append(time.perf_counter() - started)
        hits.append([hit["memory"] for hit in found])
    count = len(job["queries"])
    return {"hits": hits[-count:], "seconds": seconds[-count:]}


def _write(job: dict[str, Any], embedder: _SameEmbedder) -> dict[str, Any]:
    memory = _open(job["store"], Path(job["folder"]), embedder)
    messages = [{"role": "user", "content": text} for text in job["texts"]]
    memory.add(messages[:_WARM_UP], user_id="warm-up", infer=False)
    started = time.perf_counter()
    for first in range(0, len(messages), job["batch"]):
        memory.add(messages[first : first + job["batch"]], user_id=_USER, infer=False)
    return {"seconds": time.perf_counter() - started}


if __name__ == "__main__":
    if get_nlp_full() is None:
        raise SystemExit("spaCy's model did not load, which would handicap Mem0.")
    warnings.filterwarnings("ignore", "Payload indexes have no effect")
    logging.getLogger("mem0.memory.main").setLevel(logging.ERROR)
    same_embedder = _SameEmbedder(Path(sys.argv[1]))
    answers = [(_search if "queries" in job else _write)(job, same_embedder) for job in json.load(sys.stdin)]
    Path(sys.argv[2]).write_text(json.dumps(answers))
