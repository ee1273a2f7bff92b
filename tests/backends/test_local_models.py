"""Naming, fetching, converting and caching the embedded judge's model, on a tiny random checkpoint."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from trueup.backends.base import BackendOptions
from trueup.backends.local import cache as local_cache
from trueup.backends.local.source import find_source
from trueup.backends.registry import open_backend
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request
from trueup.domain.family import family_of
from trueup.domain.settings import JudgeSettings

WORDS = ["<pad>", "</s>", "<unk>", "yes", "no", "Yes", "No"]
WIDTH = 8


def tiny_weights():
    square = (WIDTH, WIDTH)
    shapes = {"shared": (16, WIDTH), "lm_head": (16, WIDTH)}
    attention = {"encoder": ["SelfAttention"], "decoder": ["SelfAttention", "EncDecAttention"]}
    for side, kinds in attention.items():
        shapes[f"{side}.final_layer_norm"] = (WIDTH,)
        shapes[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"] = (32, 2)
        for index, kind in enumerate([*kinds, "DenseReluDense"]):
            layer = f"{side}.block.0.layer.{index}"
            parts = "qkvo" if kind in kinds else ("wi_0", "wi_1", "wo")
            shapes |= {f"{layer}.layer_norm": (WIDTH,)} | {f"{layer}.{kind}.{part}": square for part in parts}
    random = np.random.default_rng(0)
    return {f"{name}.weight": random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUEUP_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "tuned"
    folder.mkdir()
    config = {"model_type": "t5", "feed_forward_proj": "gated-gelu", "num_layers": 1, "num_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"vocab_size": 16}))
    model = {"type": "WordLevel", "vocab": {word: i for i, word in enumerate(WORDS)}, "unk_token": "<unk>"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file(tiny_weights(), folder / "model.safetensors")
    return folder


def opened(spec, **setup):
    return open_backend(BackendOptions(JudgeSettings(spec=spec), **setup))


def answer(backend):
    async def run():
        await backend.start()
        reply = await backend.send(Request("yes no yes", choices=("yes", "no")))
        await backend.close()
        return json.loads(reply.text)

    return asyncio.run(run())


def kept(folder):
    return [path.name for path in (folder.parent / "cache" / "models").iterdir() if path.is_dir()]


def test_every_spelling_of_a_model_is_one_judge():
    base = [opened(f"local:{name}") for name in ("base", "Base", "flan-t5-base", "google/flan-t5-base")]
    large = [opened("local"), opened("local:large")]
    assert {(b.model, b.fingerprint) for b in base} == {("google/flan-t5-base", base[0].fingerprint)}
    assert {(b.model, b.fingerprint) for b in large} == {("google/flan-t5-large", large[0].fingerprint)}
    assert base[0].fingerprint != large[0].fingerprint
    assert (large[0].style, large[0].deterministic, large[0].most_usd(Request("x"))) == ("question", True, 0)


def test_opening_imports_nothing_heavy():
    script = (
        "import sys; from trueup.backends.local.backend import BackendOptions, open_backend;"
        "from trueup.domain.settings import JudgeSettings;"
        "open_backend(BackendOptions(JudgeSettings(spec='local')));"
        "print(sys.modules.keys() & {'ctranslate2', 'huggingface_hub', 'tokenizers', 'numpy'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_other_models_are_turned_away(folder):
    with pytest.raises(InputError, match=r"'meta-llama/Llama-3' is neither.*openai:MODEL"):
        opened("local:meta-llama/Llama-3")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"needs tokenizer\.json and model\.safetensors"):
        opened(f"local:{folder}")
    (folder / "config.json").write_text('{"model_type": "llama"}')
    with pytest.raises(InputError, match="not a flan-T5 model"):
        opened(f"local:{folder}")


def test_a_folder_is_converted_once_and_again_when_it_changes(folder, capsys):
    backend = opened("local:tuned", root=folder.parent)
    first = answer(backend)
    assert family_of(backend.model) == "google"
    assert answer(opened(f"local:{folder}")) == first
    assert capsys.readouterr().err.count("Converting") == 1

    weights = tiny_weights()
    weights["lm_head.weight"] *= -1
    save_file({name: array.astype(np.float16) for name, array in weights.items()}, folder / "model.safetensors")
    changed = opened(f"local:{folder}")
    assert changed.fingerprint != backend.fingerprint
    assert answer(changed) != first


def test_a_damaged_checkpoint_is_named_and_leaves_nothing_behind(folder):
    file = folder / "model.safetensors"
    save_file({name: array for name, array in load_file(file).items() if "lm_head" not in name}, file)
    with pytest.raises(InputError, match="lacks 'lm_head'"):
        answer(opened(f"local:{folder}"))
    file.write_bytes(b"not a checkpoint")
    with pytest.raises(InputError, match="tuned"):
        answer(opened(f"local:{folder}"))
    assert kept(folder) == []


def test_racing_starts_convert_once_over_what_a_kill_left(folder, capsys):
    source = find_source(str(folder), folder)
    whole = local_cache.converted(source, 1)
    left = whole.rename(whole.with_name(f"{whole.name}.partial"))
    (left / "model.bin").write_bytes(b"half")
    capsys.readouterr()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(answer, [opened(f"local:{folder}") for _ in range(4)]))
    assert answers == [answers[0]] * 4
    assert capsys.readouterr().err.count("Converting") == 1
    assert kept(folder) == [whole.name]


def test_a_download_is_announced_pinned_and_made_once(folder, monkeypatch, capsys):
    fetched = []

    def download(name, file, *, revision, token, **_):
        assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
        assert (name, len(revision), token) == ("google/flan-t5-base", 40, False)
        fetched.append((file, capsys.readouterr().err))
        return str(folder / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    assert answer(opened("local:base")) == answer(opened("local:base"))
    assert [file for file, _ in fetched] == ["config.json", "tokenizer.json", "model.safetensors"]
    assert "1.0 GB" in fetched[0][1]


def test_a_failed_download_is_one_clear_error(folder, monkeypatch):
    def download(*_, **__):
        raise ConnectionError("no route\nand pages of detail")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match=r"could not download google/flan-t5-large \(no route\)"):
        answer(opened("local"))


def test_the_cache_follows_xdg_unless_named(monkeypatch, tmp_path):
    monkeypatch.delenv("TRUEUP_CACHE", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert local_cache.cache_folder() == tmp_path / "trueup"
