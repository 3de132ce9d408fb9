from rig.languages import phonemes
from rig.system.threads import in_threads


def test_threads_that_ask_at_once_each_get_the_sounds_of_their_own_words(monkeypatch):
    def ask(number):
        return phonemes.sounds([str(number)], "en")

    found = []
    for at_once in (1, 8):
        monkeypatch.setattr(phonemes, "_known", {})
        with in_threads(ask, range(300), at_once) as results:
            found.append(list(results))
    assert found[0] == found[1]
    assert len({phonemes for (phonemes,) in found[0]}) == 300
