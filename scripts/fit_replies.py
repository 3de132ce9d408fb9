"""Fits low-rank changes to the small encoder, and the heads that read it, for each of three jobs.

RIG_TEST_DATA=... python -m scripts.fit_replies replies|conversation|relevance

It needs PyTorch, and 20 minutes on two cores. All learn from the Schema-Guided Dialogue training
set (Rastogi et al., 2020, CC BY-SA 4.0), by its writers' acts, and from the model-written pieces of
benchmarks/meaning/replies. `conversation` also learns from the calls of ServiceNow's EVA (MIT) that
are not rated best, and from DiaSafety's training set (Sun et al., 2022, Apache-2.0). No text is
stored. One tuning for both jobs made the caller worse.
"""

import random
import re
import sys
from collections import Counter

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

from benchmarks.meaning.replies import Example, Writer, as_heard, from_people, written_facts
from benchmarks.meaning.replies.overheard import Overhearer
from benchmarks.meaning.replies.pairs import Pairer
from benchmarks.meaning.sets import dialogues
from rig.meaning import conversation, relevance, replies
from rig.meaning.encoder import ENGLISH, WIDTH, load_encoder
from rig.meaning.replies import fact_vector
from rig.system.models import hub

WRITTEN, GOALS, BATCH, RATE = 26_000, 2400, 32, 3e-3
LAYERS, FIRST_TUNED, HEADS, RANK, HEAD_RANK = 12, 3, 12, 8, 96
SOURCES, ENDINGS, NUMBERS, EXCHANGES = 10_000, 7000, 1000, 9000
REQUESTS, CONFIRMATIONS, OFFERS = 14_000, 15_000, 5000


def new_writer() -> Writer:
    texts = " ".join(turn["text"] for one in dialogues("sgd_train") for turn in one["turns"])
    nouns = sorted(set(re.findall(r"\b(?:the|a|your) ([a-z]{4,})\b", texts)))
    return Writer(random.Random(0), written_facts(), nouns)


def of_replies(writer: Writer) -> list[Example]:
    found = list({one.text: one for one in from_people(writer)}.values())
    found += [one for one in from_people(writer) if "wish" in one.wants]  # With other names.
    found += [writer.reply() for _ in range(WRITTEN)] + [writer.goal() for _ in range(GOALS)]
    for one in found:
        one.text = as_heard(one.text, writer.chance)
    return writer.chance.sample(found, len(found))


def of_conversation(writer: Writer) -> list[Example]:
    overhearer = Overhearer(writer)
    found = [overhearer.source() for _ in range(SOURCES)]
    found += [overhearer.written_exchange() for _ in range(EXCHANGES)]
    found += overhearer.peoples_exchanges()
    for one in found:
        one.text = as_heard(one.text, writer.chance)
    found += [overhearer.ending() for _ in range(ENDINGS)]
    found += [overhearer.number() for _ in range(NUMBERS)]
    return writer.chance.sample(found, len(found))


def of_relevance(writer: Writer) -> list[Example]:
    pairer, sample = Pairer(writer), writer.chance.sample
    found = [
        *sample(list(pairer.peoples({"REQUEST"})), REQUESTS),
        *sample([*pairer.peoples({"CONFIRM"}), *pairer.peoples({"CONFIRM"})], CONFIRMATIONS),
        *sample(list(pairer.peoples({"OFFER"})), OFFERS),
    ]
    for make, count in (
        (pairer.written, 10_000),
        (pairer.question, 5000),
        (pairer.read_back, 6000),
    ):
        found += [pair for _ in range(count) for pair in make()]
    for pair in found:
        pair.text = as_heard(pair.text, writer.chance)
    return sample(found, len(found))


class Model:
    def __init__(
        self, found: list[Example], classes: dict[str, tuple[str, ...]], repo: str
    ) -> None:
        self.classes, self.has_facts = classes, any(one.facts for one in found)
        weights = load_file(hub.fetch(repo, "model.safetensors"))
        self.fixed = {name.removeprefix("bert."): values for name, values in weights.items()}
        self.tokenizer = Tokenizer.from_file(str(hub.fetch(repo, "tokenizer.json")))
        self.tokenizer.no_truncation()
        self.tokenizer.enable_padding()
        self.tuned: dict[str, torch.Tensor] = {}
        for name, matrix in self.fixed.items():
            layer = re.match(r"encoder.layer.(\d+)", name)
            if matrix.ndim == 2 and layer and int(layer[1]) >= FIRST_TUNED:
                self._low_rank(name, *matrix.shape, RANK)
        self.tuned |= {k: torch.zeros(2 * WIDTH + 1, len(own)) for k, own in classes.items()}
        states = np.vstack(load_encoder(repo).states([_input(one) for one in found[:300]]))
        self.of_token = _standardiser(np.c_[states, np.ones(len(states), np.float32)])
        if self.has_facts:
            self._add_heads_for_facts(found)

    def _add_heads_for_facts(self, found: list[Example]) -> None:
        for name in ("asks", "gives"):
            self._low_rank(name, WIDTH + 1, 2 * WIDTH + 1, HEAD_RANK)
            self.tuned[f"{name} scale"] = torch.tensor([1.0, 0.3, 0.0])
        self.tuned["aside"] = torch.zeros(WIDTH + 1)
        facts = [fact[:2] for one in found for fact in one.facts]
        names = (name.replace("_", " ").lower() for name, _ in facts)
        load_encoder(ENGLISH).meanings([*names, *(value for _, value in facts)])  # All at once.
        vectors = np.stack([fact_vector(*one) for one in facts[:20_000]])
        self.of_fact = _standardiser(vectors)
        # Names that differ in one word lie close together. This draws them apart.
        spreads, axes = torch.linalg.eigh((torch.tensor(vectors) @ self.of_fact).T.cov())
        self.whitening = axes / (spreads + 0.2).sqrt() @ axes.T

    def _low_rank(self, name: str, rows: int, columns: int, rank: int) -> None:
        self.tuned[f"{name} up"] = torch.zeros(rows, rank)
        self.tuned[f"{name} down"] = torch.randn(rank, columns) / columns**0.5

    def matching(self, name: str) -> torch.Tensor:
        """It starts as a token's likeness to the fact's name and value, which holds for any."""
        start, scales = torch.zeros(WIDTH + 1, 2 * WIDTH + 1), self.tuned[f"{name} scale"]
        start[:-1, :-1] = torch.hstack([torch.eye(WIDTH) * one for one in scales[:2]]) / WIDTH**0.5
        start[-1, -1] = 10 * scales[2] - 6
        return start + self.tuned[f"{name} up"] @ self.tuned[f"{name} down"] @ self.whitening / 8

    def states(self, ids: torch.Tensor, mask: torch.Tensor, parts: torch.Tensor) -> torch.Tensor:
        def linear(x, name):
            y = functional.linear(x, self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"])
            if f"{name}.weight up" not in self.tuned:
                return y
            return y + x @ self.tuned[f"{name}.weight down"].T @ self.tuned[f"{name}.weight up"].T

        def norm(x, name):
            scale, bias = (self.fixed[f"{name}.LayerNorm.{one}"] for one in ("weight", "bias"))
            return functional.layer_norm(x, [WIDTH], scale, bias, 1e-12)

        words, places, types = (
            self.fixed[f"embeddings.{one}_embeddings.weight"]
            for one in ("word", "position", "token_type")
        )
        x = norm(
            functional.dropout(words[ids], 0.1) + places[: ids.shape[1]] + types[parts],
            "embeddings",
        )
        for at in (f"encoder.layer.{number}" for number in range(LAYERS)):
            roles = (linear(x, f"{at}.attention.self.{one}") for one in ("query", "key", "value"))
            by_head = [role.unflatten(2, (HEADS, -1)).transpose(1, 2) for role in roles]
            mixed = functional.scaled_dot_product_attention(*by_head, mask[:, None, None])
            mixed = linear(mixed.transpose(1, 2).flatten(2), f"{at}.attention.output.dense")
            x = norm(x + mixed, f"{at}.attention.output")
            wide = functional.gelu(linear(x, f"{at}.intermediate.dense"))
            x = norm(x + linear(wide, f"{at}.output.dense"), f"{at}.output")
        return functional.pad(x, (0, 1), value=1) @ self.of_token

    def losses(self, batch: list[Example]) -> dict[str, torch.Tensor]:
        encoded = self.tokenizer.encode_batch(list(map(_input, batch)))
        mask = torch.tensor([one.attention_mask for one in encoded]).bool()
        x = self.states(
            torch.tensor([one.ids for one in encoded]),
            mask,
            torch.tensor([one.type_ids for one in encoded]),
        )
        pooled = torch.hstack([x[:, 0, :-1], (x * mask[..., None]).sum(1) / mask.sum(1)[:, None]])
        losses = {}
        for name, classes in self.classes.items():
            own = [getattr(one, name) or classes for one in batch]
            allowed = torch.tensor([[kind in kinds for kind in classes] for kinds in own])
            odds = (pooled @ self.tuned[name] / 4).log_softmax(1)
            losses[name] = -odds.masked_fill(~allowed, -1e9).logsumexp(1).mean()
        if not self.has_facts:
            return losses
        for column, name in enumerate(("asks", "gives"), start=2):
            losses[name], matrix = torch.zeros(()), self.of_fact @ self.matching(name).T
            for one, tokens, real in zip(batch, x, mask, strict=True):
                if own := [fact for fact in one.facts if fact[column] is not None]:
                    keys = torch.tensor(np.stack([fact_vector(*fact[:2]) for fact in own])) @ matrix
                    shares = functional.pad(tokens[real] @ keys.T, (0, 1)).log_softmax(1)
                    best = shares.amax(0)[:-1].clamp(max=-1e-5)
                    odds = best - torch.log(-torch.expm1(best))
                    losses[name] += _surprise(odds, [fact[column] for fact in own]) / BATCH
        aside = [
            [one.text[:start].count("[") > one.text[:start].count("]") for start, _ in own.offsets]
            for one, own in zip(batch, encoded, strict=True)
        ]
        known = mask & torch.tensor([one.has_brackets for one in batch])[:, None]
        odds = x @ self.tuned["aside"] / 2 - 4
        losses["aside"] = _surprise(odds[known], torch.tensor(aside)[known].tolist()) / BATCH
        return losses

    def stored(self) -> dict[str, np.ndarray]:
        """The heads take the encoder's states as they come."""
        found = {name: own for name, own in self.tuned.items() if name.startswith("encoder.")}
        pooling = torch.block_diag(self.of_token[:-1, :-1], self.of_token)
        pooling[-1, :WIDTH] = self.of_token[-1, :-1]
        found |= {name: pooling @ self.tuned[name] / 4 for name in self.classes}
        if self.has_facts:
            for name in ("asks", "gives"):
                found[name] = self.of_token @ self.matching(name) @ self.of_fact.T
            found["aside"] = self.of_token @ self.tuned["aside"] / 2 - 4 * torch.eye(WIDTH + 1)[-1]
        return {name: own.detach().numpy().astype(np.float16) for name, own in found.items()}


def _input(example: Example) -> str | tuple[str, str]:
    text = re.sub(r"[][]", " ", example.text)
    return (text, example.fact) if example.fact else text


def _standardiser(rows: np.ndarray) -> torch.Tensor:
    """For rows that end in a 1."""
    spread = rows[:, :-1].std(axis=0).mean()
    matrix = np.diag([1 / spread] * (rows.shape[1] - 1) + [1])
    matrix[-1, :-1] = -rows[:, :-1].mean(axis=0) / spread
    return torch.tensor(matrix, dtype=torch.float32)


def _surprise(odds: torch.Tensor, truths: list[bool]) -> torch.Tensor:
    wanted = torch.tensor(truths, dtype=torch.float32)
    return functional.binary_cross_entropy_with_logits(odds, wanted, reduction="sum")


def fit(
    found: list[Example], classes: dict[str, tuple[str, ...]], repo: str
) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    model, batches, recent = Model(found, classes, repo), [], Counter()
    for first in range(0, len(found), 20 * BATCH):  # Texts of like length need little padding.
        own = sorted(found[first : first + 20 * BATCH], key=lambda one: len(one.text + one.fact))
        batches += [own[at : at + BATCH] for at in range(0, len(own), BATCH)]
    random.Random(0).shuffle(batches)
    tuned = [one.requires_grad_() for one in model.tuned.values()]
    optimiser = torch.optim.AdamW(tuned, RATE, weight_decay=0.05)
    for step, batch in enumerate(batches, start=1):
        optimiser.param_groups[0]["lr"] = RATE * min(step / 40, 1.02 - step / len(batches))
        losses = model.losses(batch)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(tuned, 3)
        optimiser.step()
        recent.update({name: loss.item() / 50 for name, loss in losses.items()})
        if step % 50 == 0:
            print(step, len(batches), {k: round(v, 3) for k, v in recent.items()}, flush=True)
            recent.clear()
    return model.stored()


if __name__ == "__main__":
    jobs = {
        "replies": (replies, of_replies),
        "conversation": (conversation, of_conversation),
        "relevance": (relevance, of_relevance),
    }
    job, examples = jobs[sys.argv[1]]
    np.savez_compressed(job.TUNING.path, **fit(examples(new_writer()), job.HEADS, job.TUNING.repo))
