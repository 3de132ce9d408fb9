"""The subprocess that turns words into phonemes: a line of JSON in, a line of JSON out.

It uses the eSpeak NG inside piper-tts, which is GPL, and so stays out of the rig's process.
"""

import json
import os
import sys

if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper.phonemize_espeak import EspeakPhonemizer

    phonemizer = EspeakPhonemizer()
    for line in sys.stdin:
        voice, words = json.loads(line)
        try:
            sounds = ["".join(map("".join, phonemizer.phonemize(voice, word))) for word in words]
        except RuntimeError:  # It has no voice for the language, so letters must stand in.
            sounds = words
        print(json.dumps(sounds), flush=True)
