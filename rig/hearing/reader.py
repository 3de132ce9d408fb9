"""A small model that answers yes or no about an English text: Flan-T5, run by CTranslate2."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rig.hearing.engine import THREADS, use_widest_vectors
from rig.system import hub, progress
from rig.system.memo import remembered

READER = "google/flan-t5-large"
# It was trained on no more.
MOST_TOKENS = 512
# How its answers begin. "It" is "it is not possible to tell".
_YES, _NOT_YES = ("yes", "Yes"), ("no", "No", "it", "It")


class Reader:
    def __init__(self, repo: str = READER) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        folder = fetch_reader(repo)
        progress.status(f"Loading {repo}")
        use_widest_vectors()
        self.fingerprint = repo
        self._model = ctranslate2.Translator(
            str(folder), compute_type="int8", intra_threads=THREADS
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()

    @remembered
    def odds(self, questions: Sequence[str]) -> list[float]:
        """The logarithm of the odds of a yes to each. Even, for one that is too long to read."""
        asked = [one.ids for one in self._tokenizer.encode_batch(list(questions))]
        answers = self._model.translate_batch(
            [[str(id) for id in ids[:MOST_TOKENS]] for ids in asked],
            beam_size=1,
            max_decoding_length=1,
            max_batch_size=16,
            return_logits_vocab=True,
        )
        logits = np.stack([np.array(answer.logits[0][0]).ravel() for answer in answers])
        yes, other = (
            np.logaddexp.reduce(
                logits[:, [self._tokenizer.encode(w).ids[0] for w in words]], axis=1
            )
            for words in (_YES, _NOT_YES)
        )
        return [
            float(one) * (len(ids) <= MOST_TOKENS)
            for one, ids in zip(yes - other, asked, strict=True)
        ]


@cache
def load_reader() -> Reader | None:
    """None if it cannot be had."""
    try:
        return Reader()
    except hub.UnavailableError:
        progress.note(f"{READER} cannot be downloaded, so criteria need --llm or a review")
        return None


def warm_up_reader() -> None:
    load_reader()


def fetch_reader(repo: str = READER) -> Path:
    files = ("config.json", "tokenizer.json", "model.safetensors")
    return hub.converted(repo.rpartition("/")[2], repo, files, _convert)


def _convert(files: dict[str, Path], folder: Path) -> None:
    from ctranslate2 import specs
    from safetensors.numpy import load_file

    config: dict[str, Any] = json.loads(files["config.json"].read_bytes())
    weights = load_file(files["model.safetensors"])

    def stack(linears: Sequence[Any], at: str, names: Sequence[Sequence[str]]) -> None:
        for linear, own in zip(linears, names, strict=True):
            linear.weight = np.concatenate([weights.pop(f"{at}.{name}.weight") for name in own])

    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    for name, side in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        side.scale_embeddings = False
        side.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
        positions = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(side.layer):
            at, own, ffn = f"{name}.block.{number}.layer", layer.self_attention, layer.ffn
            parts = [own, layer.attention, ffn] if side is spec.decoder else [own, ffn]
            for place, part in enumerate(parts):
                part.layer_norm.gamma = weights[f"{at}.{place}.layer_norm.weight"]
            for attention in parts[:-1]:
                attention.queries_scale = 1.0
            own.relative_attention_bias = positions
            own.relative_attention_max_distance = np.int32(
                config["relative_attention_max_distance"]
            )
            stack(own.linear, f"{at}.0.SelfAttention", ["qkv", "o"])
            if side is spec.decoder:
                stack(layer.attention.linear, f"{at}.1.EncDecAttention", ["q", "kv", "o"])
            linears = ffn.linear_0, ffn.linear_0_noact, ffn.linear_1
            stack(linears, f"{at}.{len(parts) - 1}.DenseReluDense", [["wi_0"], ["wi_1"], ["wo"]])
    ids = [str(id) for id in range(config["vocab_size"])]  # It is given ids alone.
    spec.register_source_vocabulary(ids)
    spec.register_target_vocabulary(ids)
    spec.config.bos_token = spec.config.decoder_start_token = ids[config["decoder_start_token_id"]]
    spec.config.eos_token, spec.config.unk_token = ids[config["eos_token_id"]], "2"
    spec.config.layer_norm_epsilon = config["layer_norm_epsilon"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
