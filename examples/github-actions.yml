# Starts your agent on each pull request, and calls it. Copy it to .github/workflows/, set the
# variable VOICERIG (a clone's git+https address, or a wheel), and put in your own agent.
name: voice
on: pull_request
permissions:
  contents: read
jobs:
  calls:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          key: voicerig-models
          path: |
            ~/.cache/huggingface
            ~/.cache/voicerig
      - name: Install
        env:
          VOICERIG: ${{ vars.VOICERIG }}
        run: |
          sudo apt-get update
          sudo apt-get install -y espeak-ng
          pip install "$VOICERIG"
          python -m venv .agent
          .agent/bin/pip install -r requirements.txt
      - name: Call
        env:
          RIG_AGENT: pipecat+http://localhost:7860
          RIG_START: .agent/bin/python bot.py
        run: rig run personas/ --out run --junit junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: calls
          path: |
            run
            junit.xml
