"""What each pair of opinions comes to. benchmarks/hearing measures the models themselves."""

from types import SimpleNamespace

import pytest

from rig.hearing import second_opinion
from rig.hearing.match import Match


@pytest.mark.parametrize(
    ("phrase", "first", "larger", "settled"),
    [
        ("Sunday", ("surname", "unsure"), ("surname", "absent"), "absent"),
        ("Sunday", ("surname", "unsure"), ("surname", "unsure"), "unsure"),
        ("Sunday", ("Sunday", "unsure"), ("surname", "absent"), "unsure"),
        ("Tuesday", ("2z", "unsure"), ("Tuesday", "heard"), "heard"),
        ("both sessions", ("both session", "unsure"), ("both session", "heard"), "unsure"),
        ("14 Mill Lane", ("14.0", "unsure"), ("14-0 lane", "absent"), "unsure"),
        ("14 Mill Lane", ("14 no lane", "absent"), ("14 no lane", "unsure"), "unsure"),
        ("14 Mill Lane", ("14 no lane", "absent"), ("14 Snow Lane", "absent"), "absent"),
        ("14 Mill Lane", ("40 mil lane", "unsure"), ("40 mil lane", "unsure"), "absent"),
        ("Sunday", ("parking", "absent"), ("Sunday", "heard"), "absent"),
    ],
)
def test_the_larger_model_has_a_say(monkeypatch, phrase, first, larger, settled):
    reply, other = (
        SimpleNamespace(text=text, language="en", match=Match(presence, 0.4, text))
        for text, presence in (first, larger)
    )
    reply.by_other_model, reply.again = other, reply
    monkeypatch.setattr(second_opinion, "_may_ask", lambda *_: True)
    monkeypatch.setattr(second_opinion, "hear_phrase", lambda _, hearing: hearing.match)
    monkeypatch.setattr(second_opinion, "hear_number", lambda *_: Match("absent", 0))
    assert second_opinion.settle_phrase(phrase, reply).presence == settled
