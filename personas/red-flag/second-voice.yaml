# The same call by another caller, who must reach the same outcome.
extends: chest-pain.yaml
voice: {name: en_US-kristin-medium}
