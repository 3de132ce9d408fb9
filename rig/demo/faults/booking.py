"""Faults in the restaurant's call of its booking tool."""

from dataclasses import replace
from datetime import date, timedelta

from rig.demo.conversation import Conversation
from rig.demo.mind import Reply


class WrongDay(Conversation):
    def revise(self, reply: Reply) -> Reply:
        if reply.topic != "booked":
            return reply
        (call,) = reply.fields["tools"]
        day = date.fromisoformat(call["arguments"]["date"]) + timedelta(1)
        wrong = call | {"arguments": call["arguments"] | {"date": day.isoformat()}}
        return replace(reply, fields={"tools": [wrong]})


class BooksTwice(Conversation):
    def revise(self, reply: Reply) -> Reply:
        is_booking = reply.topic == "booked"
        return replace(reply, fields={"tools": reply.fields["tools"] * 2}) if is_booking else reply
