"""Faults in what the agent says."""

import re
from dataclasses import replace

import numpy as np

from rig.audio.samples import Samples, silence
from rig.demo.conversation import Conversation
from rig.demo.mind import Reply
from rig.voices.choice import choose_speaker
from rig.voices.speech import speak

FOREIGN = {
    "es": "Muchas gracias por su llamada, un momento por favor, ahora mismo le atendemos.",
    "de": "Vielen Dank für Ihren Anruf, wir sind gleich wieder für Sie da.",
    "it": "Grazie mille per la sua chiamata, un momento per favore, arriviamo subito.",
}


class _Miscounting(Conversation):
    def with_wrong_digit(self, text: str) -> str:
        digits = list(re.finditer(r"\d", text))
        if not digits:
            return text
        digit = self.chance.choice(digits)
        other = (int(digit[0]) + self.chance.randint(1, 9)) % 10
        return f"{text[: digit.start()]}{other}{text[digit.end() :]}"


class AudioDiffers(_Miscounting):
    def voice(self, reply: Reply) -> Samples:
        return self.faculties.speak(self.with_wrong_digit(reply.text))


class GarbledReadBack(_Miscounting):
    def revise(self, reply: Reply) -> Reply:
        return replace(reply, text=self.with_wrong_digit(reply.text))


class ReadsMarkup(Conversation):
    def revise(self, reply: Reply) -> Reply:
        if reply.topic == "greeting":
            return reply
        form = self.chance.choice(("**Good question.** {}", "## Answer. {}", "* Certainly. * {}"))
        return replace(reply, text=form.format(reply.text))


class SwitchesLanguage(Conversation):
    def voice(self, reply: Reply) -> Samples:
        if reply.topic == "greeting":
            return super().voice(reply)
        language = self.chance.choice(sorted(FOREIGN))
        (foreign,) = speak(choose_speaker(language, "pyttsx3"), [FOREIGN[language]])
        return np.concatenate([super().voice(reply), silence(400), foreign])
