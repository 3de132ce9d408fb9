"""What the caller says to a read-back, an offer or a choice. Code compares the values."""

from collections.abc import Sequence

from rig.call.goals.moves import Move, Situation
from rig.checks.steering import TAKES
from rig.languages.caller_words import LANGUAGE
from rig.languages.spelling import find_spelled
from rig.meaning.encoder import ENGLISH, load_encoder
from rig.meaning.facts import BEST_ABOVE, CURRENT, asked_for, misread
from rig.meaning.replies import likeliest, read
from rig.meaning.sentences import sentences_in
from rig.meaning.values import OF_TIME, Value, clashes, options_in, values_in, values_meant

# An agent that has made so many offers that do not fit has nothing that does.
MOST_OFFERS = 3
# To turn down what follows a report that was misread would lose the goal.
SURELY_DONE_ABOVE = 0.9


def verdict_on(situation: Situation, want: str) -> Move:
    """On a read-back, an offer or a choice."""
    text, facts = situation.heard[-1], situation.facts
    reply, options = read(text), options_in(text)
    wished = values_meant(situation.request)
    is_done = reply.reports["done"] > SURELY_DONE_ABOVE and not _asks_about(situation.request, text)
    if want == "offer" and (is_done or situation.last == "enough"):
        return Move("enough")
    if want == "choice" and options:
        liked = [*wished, *(v for name in facts if name != CURRENT for v in values_in(facts[name]))]
        fitting = [option for option in options if not clashes(option, wished)]
        best = min(fitting, key=lambda option: _rank(option, liked), default=None)
        return Move("choice", words=words_of(best, text)) if best else _no(situation)
    if want == "choice":
        named = [name for name in facts if find_spelled(facts[name], text, LANGUAGE)]
        names = asked_for(text, facts, least=BEST_ABOVE) or named[-1:]
        return Move("fact", names) if names else Move("first")
    known = [
        value for words in facts.values() for value in values_in(words) if value.kind == "date"
    ]
    named_now = [
        value for value in values_meant(text) if value.fits(wished) or not value.fits(known)
    ]
    missed = clashes(named_now, wished)
    is_offer = want == "offer" or likeliest(reply.reports) == "refused"
    wrong = misread(text, facts, _agreed_in(situation), situation.today)
    wrong = [name for name in wrong if _binds(name, situation, is_offer=is_offer)]
    if missed and is_offer:
        return _no(situation)
    if missed or wrong:
        firsts = {value.kind: value for value in reversed(missed)}.values()
        told = [words_of(list(firsts), situation.request), situation.told(Move("correct", wrong))]
        return Move("correct", wrong, words=", ".join(filter(None, told)))
    if want == "offer" and (names := asked_for(text, facts)):
        return Move("fact", names)
    return Move("yes" if is_offer else "right")


def _asks_about(request: str, reply: str) -> bool:
    """Whether its last sentence is the nearest to the request, so that it has done other things."""
    wanted, *sentences = load_encoder(ENGLISH).meanings([request, *sentences_in(reply)])
    return max(range(len(sentences)), key=lambda at: sentences[at] @ wanted) == len(sentences) - 1


def _binds(name: str, situation: Situation, *, is_offer: bool) -> bool:
    """The goal rules over its own days and times. One in the data is only a first wish."""
    own = values_in(situation.facts[name])
    if not any(value.kind in OF_TIME for value in own):
        return bool(own) or not is_offer
    if all(value.fits(values_meant(situation.request)) for value in own):
        return False
    told = [move.kind for move in situation.moves if name in move.about]
    is_gone = any(likeliest(read(text).reports) == "refused" for text in situation.heard)
    return not is_offer or (told[-1:] == ["fact"] and not is_gone)


def _agreed_in(situation: Situation) -> list[str]:
    """The offers that the caller took."""
    pairs = zip(situation.moves, situation.heard, strict=False)
    return [move.words or heard for move, heard in pairs if move.kind in TAKES]


def _no(situation: Situation) -> Move:
    return Move("no" if len(situation.made("no")) < MOST_OFFERS - 1 else "enough")


def _rank(option: Sequence[Value], liked: Sequence[Value]) -> list[int]:
    """By the places in `liked` of what it fits. To fit more is better."""
    return [*sorted(at for at, value in enumerate(liked) if value.fits(option)), len(liked)]


def words_of(values: Sequence[Value], text: str) -> str:
    spoken = read(text).text
    return ", ".join(spoken[value.start : value.end] for value in values)
