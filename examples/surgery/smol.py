"""SmolLM2 as a GGUF file for llama.cpp, made once from the hub's safetensors."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import cached_assets_path, hf_hub_download
from numpy.typing import NDArray

Kind = gguf.GGMLQuantizationType


def smol(size: str = "1.7B", kind: str = "Q4_0") -> Path:
    """`kind` is how its weights are rounded: Q4_0, Q8_0 or F16."""
    path = cached_assets_path("surgery") / f"smollm2-{size}-{kind}.gguf".lower()
    if path.exists():
        return path
    repo = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    print(f"Making {path} from {repo}")
    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(repo, f"{name}.json")).read_text(encoding="utf-8"))
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path.with_suffix(".partial"), "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType["CONTROL" if t in special else "NORMAL"] for t in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(Path(hf_hub_download(repo, "model.safetensors"))):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the hub's code rotates the two halves.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        # The embeddings also score each next word, and suffer most from rounding.
        own = Kind.F32 if weights.ndim == 1 else Kind.Q8_0 if "embed" in name else Kind[kind]
        rounded = gguf.quantize(weights, own)
        writer.add_tensor(names.get_name(name, [".weight"]), rounded, raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path.with_suffix(".partial").rename(path)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    data = np.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            first, stop = (start + offset for offset in entry["data_offsets"])
            halves = np.frombuffer(data[first:stop], "<u2").astype(np.uint32) << 16
            yield name, halves.view(np.float32).reshape(entry["shape"])
