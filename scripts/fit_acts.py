"""Fits rig/meaning/acts.npz: for each encoder, a head that seeks its cues in every token.

RIG_TEST_DATA=... .venv/bin/python -m scripts.fit_acts

It learns from the Schema-Guided Dialogue training set (Rastogi et al., 2020, CC BY-SA 4.0), by its
writers' acts, and from the model-written sentences of benchmarks/meaning/acts. No text is stored.
"""

import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from benchmarks.meaning.acts import FOLDER, holding_rows, sgd_sentences
from benchmarks.meaning.sets import dialogues
from rig.meaning.acts import BUCKETS, KINDS, NO_ANSWER, WEIGHTS, buckets_of, tokens_of
from rig.meaning.encoder import ENGLISH, MULTILINGUAL, load_encoder
from rig.meaning.sentences import sentences_in

ANSWERS = tuple(kind for kind in KINDS if kind not in NO_ANSWER)
SLOTS = "NWVGPETJDH"
FROM_EACH_FRAME, BARE_VALUES, CUT_SHORT, WORD_GAIN, ALONE = 20, 300, 150, 3.0, 0.4
MOST_OF_A_KIND, HIDDEN, STEPS, BATCH, DROPPED = 600, 256, 2000, 128, 0.2


def examples(languages: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
    """Each sentence with the kinds that it may be of."""
    chance, found, counts = random.Random(0), [], Counter()
    for text, kind in chance.sample(people := sgd_sentences("train"), len(people)):
        counts[kind] += 1
        found += [(text, (kind,))] * (counts[kind] <= MOST_OF_A_KIND)
    found += [(text, ("statement",)) for text in _bare_values(chance)]
    for text, _ in chance.sample(people, CUT_SHORT):  # Words that break off are no holding phrase.
        found.append((" ".join(text.split()[: chance.randint(3, 4)]) + "...", ANSWERS))
    written = tomllib.loads((FOLDER / "fitting.toml").read_text(encoding="utf-8"))
    for table in (written["en"], *[written["other"]] * (len(languages) > 1)):
        for kind, texts in table.items():
            for text in _parts(texts):  # Whisper may leave out the last mark.
                found += [(text, (kind,))] * 3 + [(text.rstrip(".。"), (kind,))]
    for language in languages:
        found += dict(_framed(language, chance)).items()
        holding, answers = [], []
        for row in (row for row in holding_rows("fitting") if row["language"] == language):
            sentences = sentences_in(row["text"], language)
            if row["kind"] == "holding":
                ends = [text.rpartition(", ")[2] for text in sentences if ", " in text]
                found += [(text[0].upper() + text[1:], NO_ANSWER) for text in ends]
            if len(sentences) == 1:
                (holding if row["kind"] == "holding" else answers).append(row["text"])
            elif row["kind"] == "holding":
                found += [(text, NO_ANSWER) for text in sentences]
        found += [(text, ("holding",)) for text in holding] + [(text, ANSWERS) for text in answers]
        short = [text for text in holding if len(text) < 40]
        for answer in answers[::2]:  # Whisper may run the two together.
            first, second = chance.sample([chance.choice(short), answer], 2)
            joint = chance.choice([", ", ", ", " "])
            found.append((f"{first[:-1]}{joint}{second[0].lower()}{second[1:]}", ANSWERS))
        for text in holding:
            first = chance.choice(short)
            found.append((f"{first[:-1]}, {text[0].lower()}{text[1:]}", ("holding",)))
    return found


def _bare_values(chance: random.Random) -> list[str]:
    """A name, a place or a number may be a whole answer, and is as short as an "okay"."""
    turns = [turn for dialogue in dialogues("sgd_train") for turn in dialogue["turns"]]
    told = {v for turn in turns for act, _, own in turn["acts"] if act == "OFFER" for v in own}
    values = chance.sample(sorted(one for one in told if len(one.split()) < 3), BARE_VALUES)
    values += [str(chance.randrange(10 ** chance.randint(1, 8))) for _ in range(BARE_VALUES // 3)]
    return [one[0].upper() + one[1:] + chance.choice([".", ".", ""]) for one in values]


def _framed(language: str, chance: random.Random) -> Iterator[tuple[str, tuple[str, ...]]]:
    table = tomllib.loads((FOLDER / "frames.toml").read_text(encoding="utf-8"))[language]
    fills = {name: _parts(table.pop(name)) for name in SLOTS}
    for kind, frames in table.items():
        for frame in _parts(frames) * FROM_EACH_FRAME:
            text = re.sub(rf"\b[{SLOTS}]\b", lambda name: chance.choice(fills[name[0]]), frame)
            yield text[0].upper() + text[1:], (kind,)


def _parts(texts: str) -> list[str]:
    return re.split(r" \| |\n", texts.strip())


def fit(texts: Sequence[str], sentences: list[np.ndarray], allowed: np.ndarray) -> list[np.ndarray]:
    """By Adam, with dropout on the inputs. Their scaling is then folded into the first layer."""
    chance, tokens = np.random.default_rng(0), np.vstack(sentences)
    bias = tokens.std(axis=0) == 0
    middle, spread = tokens.mean(axis=0) * ~bias, tokens.std(axis=0) + bias
    scaled = [(own - middle) / spread for own in sentences]
    shapes = (len(bias), HIDDEN), (HIDDEN, len(KINDS))
    layers = [chance.standard_normal(shape, np.float32) * 0.03 for shape in shapes]
    layers.append(np.zeros((BUCKETS, len(KINDS)), np.float32))
    buckets = list(map(buckets_of, texts))
    starts = np.cumsum([0, *map(len, buckets)])
    words = csr_array(
        (np.full(starts[-1], WORD_GAIN), np.concatenate(buckets), starts), (len(texts), BUCKETS)
    )
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step in range(STEPS):
        rows = chance.integers(len(scaled), size=BATCH)
        x, lengths = np.vstack([scaled[row] for row in rows]), [len(scaled[row]) for row in rows]
        x *= bias + ~bias * (chance.random(x.shape, np.float32) > DROPPED) / np.float32(1 - DROPPED)
        hidden = np.maximum(0, x @ layers[0])
        peaks = np.maximum.reduceat(hidden, np.cumsum([0, *lengths[:-1]]))
        # The words must often do alone, or the encoder would learn it all by topic.
        peaks *= chance.random((BATCH, 1)) > ALONE
        odds = peaks @ layers[1] + words[rows] @ layers[2]
        error = (softmax(odds, 1) - softmax(np.where(allowed[rows], odds, -1e9), 1)) / BATCH
        error = error.astype(np.float32)
        back = np.repeat(error @ layers[1].T * (peaks > 0), lengths, axis=0)
        back *= hidden == np.repeat(peaks, lengths, axis=0)
        slopes = x.T @ back, peaks.T @ error, words[rows].T @ error
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= 2e-3 * (1 - step / STEPS) * (mean / (np.sqrt(square) + 1e-8) + layer)
    first = layers[0] / spread[:, None]
    first[bias] -= middle @ first
    return [first, layers[1], WORD_GAIN * layers[2]]


if __name__ == "__main__":
    weights = {}
    for repo, languages in ((ENGLISH, ("en",)), (MULTILINGUAL, ("en", "nl"))):
        texts, kinds = zip(*examples(languages), strict=True)
        allowed = np.array([[kind in own for kind in KINDS] for own in kinds])
        for at, layer in enumerate(fit(texts, tokens_of(texts, load_encoder(repo)), allowed)):
            weights[f"{repo.rpartition('/')[2]} {at}"] = layer.astype(
                np.float16 if at else np.float32
            )
    np.savez_compressed(WEIGHTS, **weights)
