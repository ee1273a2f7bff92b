"""A real llama.cpp server on 127.0.0.1, serving a model from the Hugging Face hub."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_BLOCK_SIZES = {
    "context_length": "max_position_embeddings",
    "embedding_length": "hidden_size",
    "block_count": "num_hidden_layers",
    "feed_forward_length": "intermediate_size",
    "head_count": "num_attention_heads",
    "head_count_kv": "num_key_value_heads",
    "layer_norm_rms_eps": "rms_norm_eps",
    "rope_freq_base": "rope_theta",
}
_GRANITE_SCALES = {
    "attention_scale": "attention_multiplier",
    "embedding_scale": "embedding_multiplier",
    "residual_scale": "residual_multiplier",
    "logit_scale": "logits_scaling",
}
_PRE_TOKENIZERS = {"llama": "smollm", "granite": "refact"}


@contextmanager
def llama_server(model=SMALL_MODEL, context=512, threads=1):
    """Yields the server's address. It has a process of its own, since the binding cannot stop one."""
    command = [sys.executable, __file__, str(gguf_file(model)), model, str(context), str(threads)]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True) as child,
    ):
        try:
            address = next((line.strip() for line in child.stdout if line.startswith("http://")), None)
            if address is None:
                log.seek(0)
                raise RuntimeError(f"llama.cpp did not start:\n{log.read()[-2000:]}")
            yield address
        finally:
            child.kill()


def gguf_file(model):
    """The model as GGUF, written on first use. It must be built like SmolLM2 or Granite."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trueup-tests"
    path = cache / f"{model.replace('/', '--')}.gguf"
    if not path.exists():
        from huggingface_hub import snapshot_download

        wanted = ["config.json", "tokenizer.json", "tokenizer_config.json", "model*.safetensors"]
        folder = Path(snapshot_download(model, allow_patterns=wanted))
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _write_gguf(folder, Path(scratch) / path.name)
            (Path(scratch) / path.name).replace(path)
    return path


def _write_gguf(folder, path):
    import gguf

    config = json.loads((folder / "config.json").read_bytes())
    kind = config["model_type"]
    writer = gguf.GGUFWriter(path, kind, use_temp_file=True)
    for name, key in (_BLOCK_SIZES | (_GRANITE_SCALES if kind == "granite" else {})).items():
        getattr(writer, f"add_{name}")(config[key])
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in _weights(folder):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where transformers pairs the two halves of a head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        form = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weights, form), raw_dtype=form)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer, folder, config):
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    special = {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()} | special
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list([tokens.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in numbers])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _weights(folder):
    import numpy as np
    from safetensors import deserialize

    for file in sorted(folder.glob("model*.safetensors")):
        for name, tensor in deserialize(file.read_bytes()):
            assert tensor["dtype"] == "BF16"
            # numpy has no bfloat16, which is the upper half of a float32.
            widened = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
            yield name, widened.view(np.float32).reshape(tensor["shape"])


def _serve(path, name, context, threads):
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = path
    params.model_alias = {name}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.n_ctx = int(context)
    params.n_parallel = 1
    params.warmup = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(threads)
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()  # Ends when the parent does, however it dies.
    os._exit(0)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
