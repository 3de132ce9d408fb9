"""The caller's next move. The model reads the reply, and the same words give the same move."""

from collections.abc import Sequence
from dataclasses import replace

from rig.call.goals.moves import Move, Situation, tempered
from rig.checks.steering import TAKES
from rig.languages.caller_words import LANGUAGE
from rig.languages.spelling import find_spelled
from rig.meaning.acts import acts_in
from rig.meaning.encoder import ENGLISH, load_encoder
from rig.meaning.facts import BEST_ABOVE, CURRENT, Facts, asked_for, facts_of, key_for, misread
from rig.meaning.fillers import Fillers, Part, last_part
from rig.meaning.replies import Report, Want, end_of, likeliest, read, requests_in
from rig.meaning.sentences import sentences_in
from rig.meaning.values import OF_TIME, Value, clashes, options_in, values_in, values_meant

# After a read-back that was right, such a report is far more common.
DONE_NEXT_ABOVE = 0.3
# An agent that has made so many offers that do not fit has nothing that does.
MOST_OFFERS = 3
# To turn down what follows a report that was misread would lose the goal.
SURELY_DONE_ABOVE = 0.9


def next_move(situation: Situation, fillers: Fillers) -> Move:
    return tempered(choose(situation, fillers), situation)


def choose(situation: Situation, fillers: Fillers) -> Move:
    text = situation.heard[-1]
    if not any(map(str.isalnum, text)):
        return Move("unheard")
    want, report = _want(text, situation.facts), likeliest(read(text).reports)
    is_question = text.rstrip().endswith("?")
    is_answered = report == "answer" and all(map(_is_question, _open_requests(situation)))
    if want in ("again", "presence") and report == "nothing":
        return Move("goal" if situation.last == "nudge" else "again", is_slow=want == "again")
    if want == "spell":
        told = [move.about for move in situation.made("fact", "correct", "spell")][-1:]
        names = asked_for(text, situation.facts) or [name for own in told for name in own]
        return Move("spell", names, is_slow=True) if names else _unknown(text)
    if want in ("ask", "wish"):
        return _answer(situation, report, is_open=want == "wish")
    if want in ("offer", "choice") and is_answered:
        return Move("enough")
    if want in ("confirm", "offer", "choice"):
        return verdict_on(situation, want)
    if want == "opening" and not (is_answered or report == "done"):
        return Move("goal")
    holds = report == "nothing" and last_part(fillers.clauses(text.split())) == Part.HOLDING
    if want == "wait" or (holds and not is_question):
        return Move("wait", waits=True)
    return _ending(situation, report, may_go_on=not is_question)


def _want(text: str, facts: Facts) -> Want:
    """A second reading must agree where a mistake would derail the caller."""
    wants, is_question = dict(end_of(text).wants), text.rstrip().endswith("?")
    if is_question:
        del wants["nothing"]
    if is_question and likeliest(wants) == "more":  # The caller may hang up on it.
        return likeliest(read(sentences_in(text)[-1]).wants)
    if "?" not in text and likeliest(wants) in ("ask", "wish") and not asked_for(text, facts):
        is_request = any(act.kind == "request" for act in acts_in(text))
        return likeliest(wants) if is_request else "nothing"
    is_done = "?" not in text and read(text).reports["done"] > SURELY_DONE_ABOVE
    return "nothing" if is_done and likeliest(wants) == "confirm" else likeliest(wants)


def _answer(situation: Situation, report: Report, *, is_open: bool) -> Move:
    """To a question for facts. `is_open` says that the caller may leave them to the agent."""
    text, facts = situation.heard[-1], situation.facts
    names = asked_for(text, facts, least=BEST_ABOVE)
    given = [name for move in situation.made("fact") for name in move.about]
    is_refused = report == "refused"
    if (is_refused or not names) and report != "answer" and options_in(text)[1:]:
        return verdict_on(situation, "choice")
    if not names and any(find_spelled(facts[name], text, LANGUAGE) for name in given[-1:]):
        return verdict_on(situation, "confirm")  # It is checking what it has just been told.
    if not names:
        return Move("any") if is_open and situation.last != "any" else _unknown(text)
    kinds = {value.kind for name in names for value in values_in(facts[name])}
    if is_refused and is_open and kinds & set(OF_TIME):
        gone = [value for heard in situation.heard for value in _set_aside(heard)]
        gone += [value for name in names for value in values_in(facts[name])]
        left = [v for v in values_meant(situation.goal) if v.kind in kinds and not v.fits(gone)]
        words = words_of(left[:1], situation.goal)
        return Move("choice", words=words) if left else Move("other")
    lacks, is_repeat = "" if asked_for(text, facts) else key_for(text), set(names) <= set(given)
    if is_repeat:  # It may have wanted one thing more.
        told = " ".join(facts[name] for name in given)
        names += asked_for(text, {name: facts[name] for name in facts if facts[name] not in told})
    move = Move("fact", names, is_slow=is_repeat, lacks=lacks)
    if given.count(names[0]) > 1 and not names[1:] and not values_in(facts[names[0]]):
        spelling = situation.words_for(Move("spell", names))
        return replace(move, line=f"{situation.words_for(move)} {spelling}")
    return move


def _ending(situation: Situation, report: Report, *, may_go_on: bool) -> Move:
    """Where the reply asks for nothing."""
    text, requests, last = situation.heard[-1], _open_requests(situation), situation.last
    if last == "person" and report != "done":  # It may be putting the caller through.
        return Move("goal", waits=may_go_on)
    if last == "enough" and report != "refused":
        earlier = likeliest(read(situation.heard[-2]).reports)
        is_let_down = len(situation.made("no")) >= MOST_OFFERS - 1 or earlier == "nothing"
        report = "refused" if is_let_down else earlier
    if last == "right" and read(text).reports["done"] > DONE_NEXT_ABOVE:
        report = "done"
    questions = list(filter(_is_question, requests))
    if report == "nothing" or (report == "answer" and not questions):
        if situation.made("nudge") or questions == requests:
            return Move("met" if questions else "refused", [text], waits=may_go_on)
        return Move("nudge", waits=may_go_on)
    deeds = [request for request in requests if request not in questions]
    settled = (questions if report == "answer" else deeds or questions)[0]
    if rest := [request for request in requests if request != settled]:
        return Move("next", rest)
    return Move("refused" if report == "refused" else "met", [text])


def _open_requests(situation: Situation) -> list[str]:
    later = situation.made("next")
    return list(later[-1].about) if later else requests_in(situation.goal)


def _is_question(request: str) -> bool:
    return read(request).part["question"] > read(request).part["deed"]


def _unknown(question: str) -> Move:
    return Move("unknown", lacks=key_for(question))


def _set_aside(text: str) -> list[Value]:
    meant = values_meant(text)
    return [value for value in values_in(read(text).text) if value not in meant]


def warm_up_choice() -> None:
    situation = Situation("Pay.", facts_of("Pay.", {"name": "Al"}), "", ["Pay."], ["Done."])
    for heard in ("Done.", "So that is for Bo, right?"):
        choose(replace(situation, heard=[heard]), Fillers(LANGUAGE))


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
    known = [own for words in facts.values() for own in values_in(words) if own.kind == "date"]
    named_now = [own for own in values_meant(text) if own.fits(wished) or not own.fits(known)]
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
