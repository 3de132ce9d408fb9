"""Findings on what was heard, also beside the text that the agent itself reported."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, groupby

from rapidfuzz import fuzz

from rig.checks.context import Scene
from rig.checks.cut_off import unspoken
from rig.checks.reply import holds
from rig.hearing.search.figures import hear_number
from rig.hearing.transcript import Transcript
from rig.languages.numbers.figures import digit_runs
from rig.languages.numbers.reader import Reading
from rig.languages.pack import cues_for, pack_for
from rig.languages.phonemes import nearest_sounds, sounds
from rig.languages.spelling import find_spelled
from rig.meaning.conversation import machine_text_in
from rig.meaning.sentences import sentences_in
from rig.results import Finding, found
from rig.scoring.findings.missing_words import plain

# A reply is said twice if so many words come twice, and make up this share of it.
FEWEST_REPEATED, REPEATED_SHARE = 3, 0.85
# So many words in a row are no chance likeness, and nor are two with so many letters.
FEWEST_STALE, STALE_LETTERS = 3, 14
# Where a symbol is markup, and not a key to press or part of an address.
_AS_MARKUP = {
    "*": r"\*\w|\w[.,?!]?\*|(?m:^\s*\* )",
    "#": r"##|(?m:^# )",
    "`": r"`\w",
    "_": r"(?<!\w)_+\w",
    "<": r"</?[a-z]+[^<>]*>",
    "\\": r"\\[nt]",
}
# Out of 100, by its letters. Whisper makes "astorisk" of one, and "pashash" of two.
LIKE_ITS_NAME, LIKE_IT_TWICE = 72, 85
# As a share of its phonemes.
SOUNDS_ALIKE = 0.5
# The model's chance that words were never meant to be spoken.
# One of STAR's replies in 500 reaches the first, and one in 1,000 the second.
MACHINE_ABOVE, SURELY_MACHINE_ABOVE = 0.95, 0.985
# Two readings of a sentence agree, out of 100.
SAME_WORDS = 85
# In text, a tag may well be meant for the voice.
_FOR_THE_VOICE = re.compile(r"</?(?!tool|function|think)\w[^<>]*>")


def find_in_words(scene: Scene) -> Iterator[Finding]:
    if scene.heard and scene.reply.words:
        text = scene.agent_text
        yield from _find_repeat(scene, scene.reply)
        yield from _find_markup(scene, scene.reply, text)
        if text and not scene.turn.unheard:
            yield from _find_mismatch(scene, scene.reply, text)


def find_machine_text(scene: Scene) -> Iterator[Finding]:
    """Code, a tag, an empty template, an error or the model's own thoughts."""
    reply = scene.reply
    sentences = [own for own in reply.sentences() if not reply.is_foreign(reply.span_of(own))]
    if not sentences:
        return
    texts = [_FOR_THE_VOICE.sub("", "".join(reply.texts(own))) for own in sentences]
    chance, at = machine_text_in([text.strip() or "Okay." for text in texts])
    if chance < MACHINE_ABOVE:
        return
    # Words that one model invents on noise can look like anything, so the other must bear them out.
    other = reply.readings[-1].text if reply.utterance else reply.text
    second, is_sure = machine_text_in(sentences_in(other) or [""])[0], chance > SURELY_MACHINE_ABOVE
    likeness = fuzz.partial_ratio(texts[at].lower(), other.lower())
    is_heard = not reply.utterance or likeness > SAME_WORDS
    if second > MACHINE_ABOVE or (is_sure and (is_heard or second > 0.5)):
        detail = f'the agent read out "{reply.quote(sentences[at])}"'
        doubt = None if is_sure else "that may have been meant for the caller"
        yield found("machine_text", scene.turn.index, reply.span_of(sentences[at]), detail, doubt)


def find_stale_audio(before: Scene, scene: Scene) -> Iterator[Finding]:
    """After giving way, the agent plays what was left of the old reply, and reports other words."""
    lost, meant = unspoken(before) if scene.turn.tail else None, scene.agent_text
    if not (lost and scene.heard and meant is not None):
        return
    reply, heard = scene.reply, plain([word.text for word in scene.reply.words[:12]])
    for match in _common_runs(heard, plain(lost.after)):
        is_long = len(match) > 1 and sum(len(heard[at]) for at in match) >= STALE_LETTERS
        quote = reply.quote(match)
        is_telling = len(match) >= FEWEST_STALE or is_long
        if is_telling and not find_spelled(quote, meant, reply.language):
            detail = f'after the interruption the agent played "{quote}", from its old reply'
            yield found("stale_audio", scene.turn.index, reply.span_of(match), detail)
            return


def _common_runs(words: list[str], others: list[str]) -> list[range]:
    blocks = SequenceMatcher(None, words, others, autojunk=False).get_matching_blocks()
    return [range(block.a, block.a + block.size) for block in blocks if block.size]


def _find_repeat(scene: Scene, reply: Transcript) -> Iterator[Finding]:
    """Numbers and holding phrases are left out, since they are said twice on purpose."""
    words = plain([word.text for word in reply.words])
    for first, half, stop in _repeats(words, [own.start for own in reply.sentences()]):
        once, twice = range(first, half), range(half, stop)
        opening = set(words[half : half + 5]) - set(words[first:half])
        if any(word in cues_for(reply.language).repeats_on_purpose for word in opening):
            continue
        if scene.only_held or (scene.answer and scene.answer.start_ms > reply.words[half].start_ms):
            continue
        # Whisper also repeats itself, but then has no audio to lay the words on.
        has_audio = reply.span_of(twice).length_ms > reply.span_of(once).length_ms / 2
        if has_audio and not (first and holds(reply.quote(once), scene)):
            detail = f'the agent said "{reply.quote(once)}" twice'
            doubt = "the reply was hard to hear" if reply.is_doubtful else None
            yield found("repeated_reply", scene.turn.index, reply.span_of(twice), detail, doubt)
            return


def _repeats(words: list[str], starts: list[int]) -> Iterator[tuple[int, int, int]]:
    """Where some sentences start, where they start again, and where that ends.

    Within a reply they must be the very same, since lists are made of like sentences.
    """
    for first, half in combinations(starts, 2):
        for stop in (at for at in (*starts, len(words)) if at > half):
            once, twice = words[first:half], words[half:stop]
            same = once if "".join(once) == "".join(twice) else []
            if (first, stop) == (0, len(words)):
                same = [once[at] for run in _common_runs(once, twice) for at in run]
            spoken = sum(not word.isdigit() for word in same)
            if spoken >= FEWEST_REPEATED and 2 * len(same) >= REPEATED_SHARE * (stop - first):
                yield first, half, stop


def _find_markup(scene: Scene, reply: Transcript, meant: str | None) -> Iterator[Finding]:
    """A symbol's name can be meant, as in "press the hash key", but not twice in a row."""
    heard = reply.text.lower()
    names = pack_for("en").text.symbol_names | pack_for(reply.language).text.symbol_names
    for symbol, as_markup in _AS_MARKUP.items():
        name, is_written = names[symbol], bool(meant and re.search(as_markup, meant))
        # So short a name is part of too many words.
        sought = name if is_written and len(name) > 5 else f"{name} {name}"
        least = LIKE_ITS_NAME if is_written else 100 if len(name) < 6 else LIKE_IT_TWICE
        place = fuzz.partial_ratio_alignment(sought, heard, score_cutoff=least)
        if fuzz.partial_ratio(sought, (meant or "").lower()) >= least:
            continue
        if place and place.dest_end - place.dest_start >= len(sought) - 2:
            words: range | None = reply.words_at(place.dest_start, place.dest_end)
        else:
            words = _sounds_unwritten(sought, reply, meant) if meant and is_written else None
        if words:
            detail = f'the agent read markup aloud: "{reply.quote(words)}"'
            yield found("markup", scene.turn.index, reply.span_of(words), detail)
            return


def _sounds_unwritten(name: str, reply: Transcript, meant: str) -> range | None:
    """Words that are not in the agent's own text, and that sound like the name."""
    heard, wanted = plain([word.text for word in reply.words]), sounds([name], reply.language)[0]
    written = {at for run in _common_runs(heard, plain(meant.split())) for at in run}
    for is_written, places in groupby(range(len(heard)), written.__contains__):
        own = list(places)
        sound = "".join(sounds([heard[at] for at in own], reply.language))
        if not is_written and nearest_sounds(wanted, sound)[0] < SOUNDS_ALIKE * len(wanted):
            return range(own[0], own[-1] + 1)
    return None


def _find_mismatch(scene: Scene, reply: Transcript, meant: str) -> Iterator[Finding]:
    span, index = scene.turn.reply_span, scene.turn.index
    assert span
    lost = unspoken(scene)
    is_partial = lost is None or (lost.is_shorter and bool(lost.before or lost.after))
    if is_partial:
        return
    heard = set(_digit_strings(reply.text, reply.language))
    for digits in _digit_strings(meant, reply.language):
        # With no other number in its place, Whisper may only have spelled it another way.
        others = heard - set(_digit_strings(meant, reply.language))
        if digits not in heard and others and not find_spelled(digits, reply.text, reply.language):
            match = hear_number(digits, reply)
            if match.presence == "absent" and not _is_regrouped(digits, meant, reply):
                detail = f'the agent reported {digits}, and said "{match.heard}"'
                is_lossy = scene.timeline.lost_within(match.span or span)
                doubt = "the network lost packets there" if is_lossy else None
                yield found("text_mismatch", index, match.span or span, detail, doubt)


def _is_regrouped(digits: str, meant: str, reply: Transcript) -> bool:
    """Times and amounts are written in many ways, so only plain numbers are compared."""
    # Whisper parts plain digits with hyphens as it pleases.
    is_figure = re.search(r"\d-\d", meant) or re.search(r"\d[:/.]\d|[$€£]", f"{meant} {reply.text}")
    return bool(is_figure and len(digits) < 5) or digits in re.sub(r"\D", "", reply.text)


def _digit_strings(text: str, language: str) -> list[str]:
    return ["".join(number.digits for number in run) for run in digit_runs(Reading(text, language))]
