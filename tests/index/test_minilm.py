import shutil
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest

from reverie.errors import ProviderNotConfigured
from reverie.models import minilm as minilm_module
from reverie.models.minilm_files import FOLDER_VARIABLE, TOKENIZER, fetch

TEXTS = ["I keep bees", "", "[SEP] 猫 \x00", "word " * 2000] * 2


def test_a_vector_is_of_unit_length_and_depends_on_neither_batch_nor_thread(minilm):
    together, spend = minilm.embed(TEXTS)
    with ThreadPoolExecutor(4) as pool:
        apart = np.concatenate([each.vectors for each in pool.map(minilm.embed, ([text] for text in TEXTS))])
    assert np.array_equal(together, apart)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert (spend.model, spend.provider, spend.cost_usd) == ("all-MiniLM-L6-v2", "builtin", 0)


def test_a_call_past_the_budget_cuts_only_its_longest_texts(minilm, monkeypatch):
    monkeypatch.setattr(minilm_module, "TOKENS_PER_CALL", 300)
    vectors, spend = minilm.embed(["I keep bees", *["word " * 2000] * 4])
    assert 290 < spend.input_tokens <= 300
    assert np.array_equal(vectors[0], minilm.embed(["I keep bees"]).vectors[0])


@pytest.fixture
def copied(tmp_path, monkeypatch):
    folder = shutil.copytree(fetch(), tmp_path / "model")
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder))

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    return folder


def test_a_complete_folder_needs_no_network(copied):
    assert fetch() == copied


def test_a_missing_file_offline_says_what_to_do(copied):
    (copied / TOKENIZER).unlink()
    with pytest.raises(ProviderNotConfigured, match=f"could not be downloaded.*{FOLDER_VARIABLE}"):
        fetch()


def test_a_file_that_arrives_damaged_is_refused(copied, monkeypatch):
    (copied / TOKENIZER).write_text("{}")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: None)
    with pytest.raises(ProviderNotConfigured, match="checksum"):
        fetch()
