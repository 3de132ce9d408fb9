"""An English text with its figures in words, for a voice to read.

Left to itself, eSpeak NG reads $4.50 as "dollar four point five zero", and a phone number in
hundreds with "dash" between them. It also joins "two hundred" into one word, which Piper garbles.
"""

import re

from rig.languages import cldr
from rig.languages.pack import cues_for, family

_WHOLE = r"[1-9]\d{0,2}(?:,\d{3})+|\d+"
_PHONE = r"(?:\(\d{3}\) ?|\b(?:\d{1,4}-){0,2})\b\d{3}-\d{4}\b(?!-)"
_AMOUNT = rf"([$£€])([\d.]+ (?:thousand|\w+illion)|{_WHOLE})(?:\.(\d\d))?(?![.,]?\w)"
_LARGE = r"(?<![\w.,:/$£€-])([1-9]\d{0,2}(?:,\d{3}){1,2}|[1-9]\d{2,8})(?![\w%]|[.,:/-]\w)"


def aloud(text: str, language: str) -> str:
    if family(language) != "en":
        return text
    text = re.sub(_PHONE, _phone_number, text)
    return re.sub(_LARGE, _large_number, re.sub(_AMOUNT, _amount, text))


def _phone_number(found: re.Match[str]) -> str:
    return ", ".join(" ".join(group) for group in re.findall(r"\d+", found[0]))


def _amount(found: re.Match[str]) -> str:
    symbol, whole, cents = found.groups("00")
    names = [name for name, sign in cues_for("en").currencies.items() if sign == symbol]
    _, singular, plural, *_ = names
    words = f"{whole} {singular if whole == '1' else plural}"
    return f"{words} {re.sub('^0', 'oh ', cents)}" if int(cents) else words


def _large_number(found: re.Match[str]) -> str:
    is_year = re.fullmatch(r"(19|20)[1-9]\d", found[0])
    parts = (found[0][:2], found[0][2:]) if is_year else (found[0].replace(",", ""),)
    return " ".join(cldr.spoken(int(part), "en", "CARDINAL")[0] for part in parts)
