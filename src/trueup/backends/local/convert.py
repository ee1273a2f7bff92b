"""From a flan-T5 checkpoint to an int8 CTranslate2 model. CTranslate2's own converter needs torch."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from trueup.backends.local.source import TOKENIZER, read_config, weight_files
from trueup.domain.errors import InputError

Weights = Mapping[str, NDArray[np.float32]]


def convert(original: Path, target: Path) -> None:
    config = read_config(original)
    try:
        spec = _spec(config, _weights(original))
        vocabulary = _vocabulary(original / TOKENIZER, config["vocab_size"])
        spec.register_source_vocabulary(vocabulary)
        spec.register_target_vocabulary(vocabulary)
        spec.validate()
    except KeyError as error:
        raise InputError(f"{original} is not a whole flan-T5 model: it lacks {error}") from None
    except (SafetensorError, TypeError, ValueError) as error:
        raise InputError(f"{original}: not a float32 or float16 flan-T5 model ({error})") from None
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(original / TOKENIZER, target / TOKENIZER)


def _weights(folder: Path) -> Weights:
    # Quantising scales the arrays in place, so they must be writable.
    return {
        name.removesuffix(".weight"): np.require(array, np.float32, "W")
        for file in weight_files(folder)
        for name, array in load_file(file).items()
    }


def _vocabulary(file: Path, size: int) -> list[str]:
    """The embedding table has more rows than the tokenizer has tokens."""
    tokens = {index: token for token, index in Tokenizer.from_file(str(file)).compile().get_vocab().items()}
    return [tokens.get(index, f"<unused_{index}>") for index in range(size)]


def _spec(config: Mapping[str, Any], weights: Weights) -> Any:
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        pre_norm=True,
        rms_norm=True,
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
    )
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared"]
    spec.decoder.projection.weight = weights["lm_head"]
    reach = np.int32(config.get("relative_attention_max_distance", 128))
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{side}.final_layer_norm"]
        # Only the first block holds the position bias; the rest share it.
        bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
        for index, layer in enumerate(stack.layer):
            block = f"{side}.block.{index}.layer"
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = reach
            _fill_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", ("qkv", "o"))
            if side == "decoder":
                _fill_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", ("q", "kv", "o"))
            _fill_feed_forward(layer.ffn, weights, f"{block}.{2 if side == 'decoder' else 1}")
    return spec


def _fill_attention(spec: Any, weights: Weights, layer: str, kind: str, fused: tuple[str, ...]) -> None:
    spec.queries_scale = 1.0
    spec.layer_norm.gamma = weights[f"{layer}.layer_norm"]
    for linear, parts in zip(spec.linear, fused, strict=True):
        linear.weight = np.concatenate([weights[f"{layer}.{kind}.{part}"] for part in parts])


def _fill_feed_forward(spec: Any, weights: Weights, layer: str) -> None:
    spec.layer_norm.gamma = weights[f"{layer}.layer_norm"]
    for linear, part in ((spec.linear_0, "wi_0"), (spec.linear_0_noact, "wi_1"), (spec.linear_1, "wo")):
        linear.weight = weights[f"{layer}.DenseReluDense.{part}"]
