# Calls a staging agent on each pull request. Copy it to .github/workflows/, and set the
# variables VOICERIG (a clone's git+https address, or a wheel) and STAGING_AGENT.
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
      - name: Call
        env:
          RIG_AGENT: ${{ vars.STAGING_AGENT }}
          RIG_HEADERS: "Authorization: Bearer ${{ secrets.STAGING_TOKEN }}"
        run: rig run personas/ --out run --junit junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: calls
          path: |
            run
            junit.xml
