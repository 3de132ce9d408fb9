"""`rig run` for one persona, on the demo hospital unless --agent is given. Other flags pass on."""

import argparse
import sys

from rig.cli.app import main as rig


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--persona", required=True, help="a file, or a shipped persona's name")
    parser.add_argument("--agent", default="demo:hospital", help="default: %(default)s")
    given, rest = parser.parse_known_args()
    sys.argv = ["rig", "run", given.persona, "--agent", given.agent, *rest]
    rig()


if __name__ == "__main__":
    main()
