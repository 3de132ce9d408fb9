"""The caller's next move, by the acts of the agent's reply. The same words give the same move."""

from rig.call.goals.facts import facts_asked, goes_against, options_in
from rig.call.goals.moves import Move, Situation
from rig.languages.caller_words import LANGUAGE, caller_words, fits, is_a_question
from rig.meaning.acts import Act, acts_in, ending_in
from rig.meaning.fillers import Fillers, Part, last_part


def choose(situation: Situation, fillers: Fillers) -> Move:
    reply = situation.heard[-1]
    acts, clauses = acts_in(reply), fillers.clauses(reply.split())
    if not acts:
        return Move("unheard")
    # An agent that asks whether anyone is there has said all that it had to say.
    is_waiting, acts = acts[-1].kind == "prompt", [act for act in acts if act.kind != "prompt"]
    if not acts:
        return Move("again")
    if ending := ending_in(acts):
        is_over = not clauses or last_part(clauses) != Part.HOLDING
        return Move(ending[0], [ending[1]], waits=not (is_over or is_waiting))
    asking = [act for act in acts if act.asks or act.kind in ("again", "opening")]
    requests = [act for act in asking if act.asks]
    if requests:
        return _answer(requests, acts, situation)
    if asking:
        return Move("again" if asking[-1].kind == "again" else "goal")
    is_held = not clauses or all(one.part != Part.ANSWER for one in clauses)
    is_held = is_held or last_part(clauses) == Part.HOLDING
    told = " ".join(act.text for act in acts if act.kind in ("statement", "yes"))
    if is_a_question(situation.goal) and told and not is_held:
        return Move("met", [told])
    if situation.words_for(Move("nudge")) in situation.said:
        return Move("refused", [told or reply], waits=not is_waiting)
    return Move("nudge", waits=acts[-1].kind != "more" and not is_waiting)


def _answer(requests: list[Act], acts: list[Act], situation: Situation) -> Move:
    words, question = caller_words(), requests[-1].text
    # An offer is often made in one sentence, and asked about in the next.
    setting = " ".join(act.text for act in acts[: acts.index(requests[-1]) + 1][-3:])
    options = options_in(setting)
    if " or " in setting and len(options) > 1:
        fitting = [one for one in options if not goes_against(one, situation.goal)]
        return Move("choice", fitting[:1]) if fitting else Move("no")
    is_open = fits(words.wants_a_fact, question) and not fits("(how|what) about", question)
    asked = [name for act in requests for name in facts_asked(act.text, situation)]
    # "What time would you like?" can lose its first word, and is still no offer.
    is_open = is_open or bool(asked and fits(words.begins_late, question))
    if not is_open and fits(words.offer, question):
        if goes_against(setting, situation.goal):
            return Move("no")
        return Move("right" if fits(r"\b(right|correct)\b", question) else "yes")
    if not is_open and any(one.lower() in question.lower() for one in situation.facts.values()):
        return Move("right")
    if asked:
        return Move("fact", list(dict.fromkeys(asked)))
    is_of_goal = fits(words.preference, question) or fits(
        r"\b(when|what time|which day)\b", question
    )
    return Move("goal" if is_of_goal and is_open else "unknown")


def warm_up_choice() -> None:
    choose(Situation("Pay.", {"a": "b"}, "", ["Pay."], ["Good. At two?"]), Fillers(LANGUAGE))
