"""Small BERT models from the hub, run by CTranslate2: sentences in, vectors out."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.system import progress
from rig.system.models import hub
from rig.system.models.runtimes import prepare_ctranslate2, stack_linear, take_norm
from rig.system.process import THREADS

Vectors = NDArray[np.float32]

ENGLISH = "intfloat/e5-small-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAIRS = "cross-encoder/ms-marco-MiniLM-L12-v2"
# Of the vectors of each.
WIDTH = 384
# A long text's start says what it is about.
MOST_TOKENS = 128
# That leaves about 3,000 words, beside the single signs.
COMMON_BELOW = 5000
FILES = ("config.json", "tokenizer.json", "model.safetensors")
_BATCH = 32


class Encoder:
    def __init__(
        self, repo: str, tuning: Path | None = None, most_tokens: int = MOST_TOKENS
    ) -> None:
        """`tuning` has changes to its matrices, each as the product of two thin ones."""
        import ctranslate2
        from tokenizers import Tokenizer

        self.repo, folder = repo, fetch_encoder(repo, tuning)
        prepare_ctranslate2()
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=THREADS)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(most_tokens)
        self._lead = "query: " if repo == ENGLISH else ""  # It was trained so.
        self._known: dict[str, Vectors] = {}

    def meanings(self, texts: Sequence[str]) -> Vectors:
        """Of length 1, so that the product of two is their cosine."""
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        for text, states in zip(new, self.states([self._lead + text for text in new]), strict=True):
            self._known[text] = unit(states.mean(axis=0))
        return np.stack([self._known[text] for text in texts])

    def reads_whole(self, text: str) -> bool:
        return not self._tokenizer.encode(self._lead + text).overflowing

    def is_common(self, word: str) -> bool:
        """For the English model, whose vocabulary has the commonest words first."""
        return bool((self._tokenizer.token_to_id(word) or COMMON_BELOW) < COMMON_BELOW)

    def places(self, text: str) -> list[tuple[int, int]]:
        """Of its tokens, in characters."""
        return list(self._tokenizer.encode(text).offsets)

    def states(self, texts: Sequence[str | tuple[str, str]]) -> list[Vectors]:
        """The last layer, with a row for each token."""
        encoded, size = self._tokenizer.encode_batch(list(texts)), self._tokenizer.get_vocab_size()
        ids = [(text.ids + size * np.array(text.type_ids)).tolist() for text in encoded]
        order, found = sorted(range(len(ids)), key=lambda at: len(ids[at])), {}
        for first in range(0, len(order), _BATCH):
            if len(order) > _BATCH:
                progress.status(f"Reading texts: {first} of {len(order)}")
            batch = order[first : first + _BATCH]
            output = self._model.forward_batch([ids[at] for at in batch])
            for at, states in zip(batch, np.array(output.last_hidden_state), strict=True):
                found[at] = states[: len(ids[at])]
        return [found[at] for at in range(len(ids))]


@cache
def load_encoder(repo: str) -> Encoder:
    return Encoder(repo)


def encoder_for(language: str) -> Encoder:
    return load_encoder(_repo_for(language))


@cache
def has_encoder(language: str, *, may_download: bool) -> bool:
    repo = _repo_for(language)
    if not may_download:
        return hub.is_converted(hub.cache_folder("models") / repo.rpartition("/")[2])
    try:
        fetch_encoder(repo)
    except hub.UnavailableError as error:
        progress.note(f"{error.message}, so the time to the answer is not measured")
        return False
    return True


def _repo_for(language: str) -> str:
    return ENGLISH if language.split("-")[0] == "en" else MULTILINGUAL


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def fetch_encoder(repo: str, tuning: Path | None = None) -> Path:
    name = repo.rpartition("/")[2] + (f"-{hub.sha256_of_model(tuning)[:8]}" if tuning else "")
    convert = partial(_convert, changes=np.load(tuning) if tuning else {}, is_pairs=repo == PAIRS)
    return hub.converted(name, repo, FILES, convert)


def _convert(
    files: dict[str, Path], folder: Path, changes: Mapping[str, Vectors], *, is_pairs: bool
) -> None:
    from ctranslate2 import specs
    from safetensors.numpy import load_file

    config: dict[str, Any] = json.loads(files["config.json"].read_bytes())
    weights = {
        name.removeprefix(f"{config['model_type']}."): values.astype(np.float32, copy=False)
        for name, values in load_file(files["model.safetensors"]).items()
    }
    for name in (name for name in weights if f"{name} up" in changes):
        weights[name] += changes[f"{name} up"].astype(np.float32) @ changes[f"{name} down"]
    stack = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    stack.scale_embeddings = False
    words, places, (first, second) = (
        weights[f"embeddings.{kind}_embeddings.weight"]
        for kind in ("word", "position", "token_type")
    )
    if is_pairs:  # Each word has a second id, for the second text.
        words = np.vstack([words, words + second - first])
    stack.embeddings[0].weight, stack.position_encodings.encodings = words, places + first
    take_norm(stack.layernorm_embedding, weights, "embeddings.LayerNorm")
    for number, layer in enumerate(stack.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        stack_linear(attention.linear[0], weights, *parts)
        stack_linear(attention.linear[1], weights, f"{at}.attention.output.dense")
        take_norm(attention.layer_norm, weights, f"{at}.attention.output.LayerNorm")
        stack_linear(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        stack_linear(layer.ffn.linear_1, weights, f"{at}.output.dense")
        take_norm(layer.ffn.layer_norm, weights, f"{at}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(stack)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary([str(id) for id in range(len(words))])  # It is given ids alone.
    spec.config.unk_token = "0"
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    (folder / "tokenizer.json").write_bytes(files["tokenizer.json"].read_bytes())
