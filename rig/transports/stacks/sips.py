"""SIP over TLS. The address says so, and all else is the same."""

from rig.transports.stacks.sip import STACK

__all__ = ["STACK"]
