"""A laptop, its router and a server, as three network namespaces that lead nowhere else."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.programs import installed, running

LAPTOP, PUBLIC, SERVER = "10.0.0.2", "198.51.100.1", "198.51.100.2"
# As on a home router, nothing gets in unless it answers what went out.
_RULES = """
table ip router {{
    chain outward {{ type nat hook postrouting priority 100; {outward}; }}
    chain inward {{ type nat hook prerouting priority -100; {inward} }}
    chain own {{ type filter hook input priority 0; policy drop; }}
}}
"""


@contextlib.contextmanager
def behind_nat(outward, inward=""):
    """With these rules of nftables. Gives how to run a command on the laptop, and on the server."""
    ip, nft = installed("ip", "/usr/sbin/ip"), installed("nft", "/usr/sbin/nft")
    names = laptop, router, server = [f"rig-{os.urandom(4).hex()}" for _ in range(3)]

    def within(name):
        return [ip, "netns", "exec", name]

    def configure(name, *lines):
        text = "\n".join(["link set lo up", *lines])
        subprocess.run([ip, "-n", name, "-batch", "-"], input=text, text=True, check=True)

    def link(name, address):
        return f"address add {address}/24 dev {name}", f"link set {name} up"

    try:
        for name in names:
            if subprocess.run([ip, "netns", "add", name], capture_output=True).returncode:
                pytest.skip("making a network namespace needs root")
        configure(
            router,
            f"link add name lan type veth peer name eth0 netns {laptop}",
            f"link add name wan type veth peer name eth0 netns {server}",
            *link("lan", "10.0.0.1"),
            *link("wan", PUBLIC),
        )
        configure(laptop, *link("eth0", LAPTOP), "route add default via 10.0.0.1")
        configure(server, *link("eth0", SERVER))
        forwarding = "echo 1 > /proc/sys/net/ipv4/ip_forward"
        subprocess.run([*within(router), "sh", "-c", forwarding], check=True)
        rules = _RULES.format(outward=outward, inward=inward and f"{inward};")
        subprocess.run([*within(router), nft, "-f", "-"], input=rules, text=True, check=True)
        yield within(laptop), within(server)
    finally:
        for name in names:
            subprocess.run([ip, "netns", "delete", name], capture_output=True)


@contextlib.contextmanager
def serving(command, port):
    """Waits until that UDP port is taken, in the namespace of the command."""
    with running(command) as process:
        for _ in range(600):
            if f":{port:04X} " in Path(f"/proc/{process.pid}/net/udp").read_text():
                break
            time.sleep(0.05)
        yield
