"""A reader whose answers the test sets."""


class ScriptedReader:
    """Each rule is some words and their odds. The first whose words are all asked about decides."""

    def __init__(self, *rules):
        self._rules = [*rules, ([], -9)]

    def odds(self, questions):
        return [
            next(odds for words, odds in self._rules if all(word in one for word in words))
            for one in questions
        ]
