from rig.results import Call, Turn
from rig.stats.repeats import TurnNames


def call_of(*ids, persona="book"):
    turns = [
        Turn(index=index, id=id, status="played", verdict="pass")
        for index, id in enumerate(ids, start=1)
    ]
    return Call(id=persona, persona=persona, verdict="pass", turns=turns)


def test_a_turn_has_the_number_that_its_transcript_shows():
    names = TurnNames([call_of("1", "name", "day", "2"), call_of("1", "day", "name", "2")])
    assert names.in_full("book", "2") == "turn 4"
    assert names.in_full("book", "name") == "turn 2 to 3 (name)"


def test_the_persona_is_named_where_there_are_several():
    names = TurnNames([call_of("1"), call_of("1", persona="cancel")])
    assert names.in_full("cancel", "1") == "cancel turn 1"
