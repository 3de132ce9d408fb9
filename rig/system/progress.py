"""News of long work, sent through `logging` so that a program using the rig can ignore it."""

import logging

LOGGER = logging.getLogger("rig.system.progress")
STEPS = LOGGER.getChild("steps")


def note(text: str) -> None:
    """Something worth a line of its own. It may block, so never call it during a call."""
    LOGGER.info(text)


def warn(text: str) -> None:
    """Reaches standard error even where nobody listens for news."""
    LOGGER.warning(text)


def step(text: str) -> None:
    """A step of connecting that went well. It is a status, which `rig doctor` lists."""
    STEPS.debug(text)


def status(text: str) -> None:
    """What the rig is busy with; each replaces the last. Safe to call during a call."""
    LOGGER.debug(text)
