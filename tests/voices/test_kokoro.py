import pytest

from rig.audio.samples import to_ms
from rig.system.errors import RigError
from rig.voices.choice import choose_speaker
from rig.voices.kokoro import phonemes_of
from rig.voices.speech import synthesise
from tests.support.kokoro import voice_path
from tests.support.speech import heard


def test_mandarin_is_given_with_its_tones_and_its_words():
    assert phonemes_of("明天上午", "zf_xiaoxiao") == "mi↗ŋtʰjɛ→n ʂa↘ŋwu↓"


@pytest.mark.parametrize(
    ("name", "problem"), [("heart", "not the name of a Kokoro"), ("af_heart.bin", "no such file")]
)
def test_a_voice_that_is_none_of_kokoros_is_refused(name, problem):
    with pytest.raises(RigError, match=problem):
        choose_speaker("en", "kokoro", name)


@pytest.mark.large
@pytest.mark.slow
def test_a_voice_from_a_folder_says_the_words_at_the_speed_asked():
    path, text = str(voice_path("af_heart")), "We are open Monday to Friday."
    (usual,), (slow,) = (
        synthesise(choose_speaker("en", name=path, speed=speed), [text]) for speed in (1, 0.7)
    )
    assert heard(usual).text == text
    assert to_ms(len(slow)) > 1.2 * to_ms(len(usual))
