"""Phrases in the languages that have data, and that only Whisper hears."""

import random
import re
from collections import Counter, defaultdict
from itertools import pairwise

from benchmarks.hearing.material import data, padded
from benchmarks.hearing.totals import hear
from rig.hearing.parakeet import knows
from rig.hearing.search.phrases import hear_phrase
from rig.languages.readings import has_readings, word_starts
from rig.languages.scripts import MARKS, folded
from tests.support.voices import Clip, recorded_clips

MOST_CLIPS, EACH = 12, 5
# For a language of which the data has one sentence.
OTHER_TEXTS = {"hi": ["आपका ऑर्डर कल शाम तक पहुंच जाएगा, कृपया अपना पता बताइए और डॉक्टर से मिलिए"]}


def report_world(seed=3):
    by_language = defaultdict(list)
    for folder in ("speech_world", "agent_voices", "many_voices"):
        for clip in recorded_clips(data(), folder):
            # Cantonese voices read the Mandarin sentence, and a voice reads figures as it pleases.
            if "zh-HK" not in clip.name and not re.search(r"\d", clip.text):
                by_language[clip.language].append(clip)
    for language, clips in sorted(by_language.items()):
        if knows(language):
            continue
        random.Random(seed).shuffle(clips)
        firsts = list({clip.text: clip for clip in clips}.values())
        chosen = [*firsts, *(clip for clip in clips if clip.name not in {c.name for c in firsts})]
        _report(language, chosen[:MOST_CLIPS], seed)


def _report(language, clips, seed):
    counts, chance = defaultdict(Counter), random.Random(seed)
    for clip in clips:
        transcript = hear(Clip(clip.name, language, clip.text, padded(clip.samples)))
        others = [one.text for one in clips if one.text != clip.text] + OTHER_TEXTS.get(
            language, []
        )
        said = {_phrase(clip.text, language, chance) for _ in range(EACH)}
        unsaid = {
            _phrase(chance.choice(others), language, chance) for _ in range(EACH * bool(others))
        }
        unsaid = {
            one
            for one in unsaid
            if folded(one) not in " ".join(_words(folded(clip.text), language))
            and folded(one) not in folded(clip.text)
        }
        for kind, phrases in (("said", said), ("not said", unsaid)):
            for phrase in sorted(phrases):
                presence = hear_phrase(phrase, transcript).presence
                counts[kind][presence] += 1
                if presence == ("absent" if kind == "said" else "heard"):
                    print(f"    wrong: {kind} {phrase!r} in {transcript.text!r}", flush=True)
    said, unsaid = counts["said"], counts["not said"]
    print(
        f"  {language}, {len(clips)} clips: "
        f"said, called absent {said['absent']} of {said.total()}; "
        f"not said, called heard {unsaid['heard']} of {unsaid.total()}; "
        f"unsure {said['unsure']} and {unsaid['unsure']}",
        flush=True,
    )


def _words(text, language):
    if not has_readings(language):
        return re.findall(rf"[\w'{MARKS}]+", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    starts = sorted(word_starts(text, language))
    return [text[start:end] for start, end in pairwise(starts)]


def _phrase(text, language, chance):
    """One to three words, and more than a particle."""
    words, space = _words(text, language), "" if has_readings(language) else " "
    while True:
        first = chance.randrange(len(words))
        own = words[first : first + chance.randint(1, 3)]
        if len("".join(own)) >= (4 if space else 2) and (space or "".join(own).isalnum()):
            return space.join(own)
