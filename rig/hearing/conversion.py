"""OpenAI's Whisper weights to CTranslate2's format, without torch."""

import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file

from rig.system.models.runtimes import Weights, stack_linear, take_norm


def convert(files: dict[str, Path], folder: Path) -> None:
    config, generation, tokenizer = (
        json.loads(files[name].read_bytes())
        for name in ("config.json", "generation_config.json", "tokenizer.json")
    )
    weights = {
        name.removeprefix("model."): values.astype(np.float32, copy=False)
        for name, values in load_file(files["model.safetensors"]).items()
    }
    sizes = product(("encoder", "decoder"), ("layers", "attention_heads"))
    spec = WhisperSpec(*(config[f"{part}_{size}"] for part, size in sizes))
    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        take_norm(stack.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(stack.layer):
            _layer(layer, weights, f"{name}.layers.{number}")
    stack_linear(spec.encoder.conv1, weights, "encoder.conv1")
    stack_linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.register_vocabulary(_vocabulary(tokenizer, config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="float16")  # As in faster-whisper's own copies.
    spec.save(str(folder))
    shutil.copyfile(files["tokenizer.json"], folder / "tokenizer.json")
    features = {"feature_size": config["num_mel_bins"]}
    (folder / "preprocessor_config.json").write_text(json.dumps(features))


def _layer(layer: Any, weights: Weights, at: str) -> None:
    own = f"{at}.self_attn"
    stack_linear(layer.self_attention.linear[0], weights, *(f"{own}.{x}_proj" for x in "qkv"))
    stack_linear(layer.self_attention.linear[1], weights, f"{own}.out_proj")
    take_norm(layer.self_attention.layer_norm, weights, f"{own}_layer_norm")
    if at.startswith("decoder"):
        cross = f"{at}.encoder_attn"
        for linear, parts in zip(layer.attention.linear, (["q"], ["k", "v"], ["out"]), strict=True):
            stack_linear(linear, weights, *(f"{cross}.{part}_proj" for part in parts))
        take_norm(layer.attention.layer_norm, weights, f"{cross}_layer_norm")
    stack_linear(layer.ffn.linear_0, weights, f"{at}.fc1")
    stack_linear(layer.ffn.linear_1, weights, f"{at}.fc2")
    take_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")


def _vocabulary(tokenizer: dict[str, Any], size: int) -> list[str]:
    ids = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    tokens: list[str] = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{step / 50:.2f}|>" for step in range(size - len(tokens))]
