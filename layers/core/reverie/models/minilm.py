"""The built-in embedder: all-MiniLM-L6-v2, quantised to int8, on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from reverie.models.minilm_files import TOKENIZER, WEIGHTS
from reverie.models.protocol import Embedded, Vectors
from reverie.models.spend import BUILTIN, Spend

MODEL = "all-MiniLM-L6-v2"
DIMENSIONS = 384
_MAX_TOKENS = 320
_FEWEST_TOKENS = 16
TOKENS_PER_CALL = 64_000
"""About ten seconds of one core. The largest request holds seven times that, and the gateway allows 29 s."""
_SHARED_FROM = 8
"""This many texts or more are shared out among the cores."""


class MiniLM:
    name = BUILTIN

    def __init__(self, folder: Path) -> None:
        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        # Requests already run side by side, and a pool's idle threads would spin on their cores.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix="embed")

    def embed(self, texts: Sequence[str]) -> Embedded:
        # One run per text: the model scales its int8 activations over the whole input,
        # so in a batch a text's vector would depend on the others.
        ids = _within_budget([self._tokenizer.encode(text, encode_special_tokens=True).ids for text in texts])
        each = self._threads.map if len(ids) >= _SHARED_FROM else map
        vectors = np.array(list(each(self._embed_tokens, ids)), np.float32).reshape(len(ids), DIMENSIONS)
        return Embedded(vectors, Spend(model=MODEL, provider=BUILTIN, input_tokens=sum(map(len, ids))))

    def _embed_tokens(self, ids: list[int]) -> Vectors:
        tokens = np.array([ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        pooled: Vectors = self._session.run(None, inputs)[0][0].sum(axis=0)
        pooled /= np.sqrt(pooled @ pooled)
        return pooled


def _within_budget(texts: list[list[int]]) -> list[list[int]]:
    """Cuts the longest texts to one length at which all fit. Each keeps its closing token."""
    room = TOKENS_PER_CALL
    for shorter, length in enumerate(sorted(map(len, texts))):
        if length > (share := max(room // (len(texts) - shorter), _FEWEST_TOKENS)):
            return [ids[: share - 1] + ids[-1:] if len(ids) > share else ids for ids in texts]
        room -= length
    return texts
