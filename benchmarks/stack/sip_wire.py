"""baresip as the agent, with its RTP noted by a packet socket on loopback. That takes root."""

import contextlib
import socket
import struct
import threading

import numpy as np

from rig.audio.samples import silence
from tests.support.sip_programs import baresip

PORTS = range(31_000, 31_010)
_IP, _SO_TIMESTAMPNS = 0x0800, 35


@contextlib.contextmanager
def noted_baresip(reply, turns, wire):
    """It cannot listen, so it replies by the clock, slowly enough for a question to fit between."""
    chance = np.random.RandomState(1)
    parts = [one for _ in range(turns) for one in (silence(chance.uniform(3200, 4000)), reply)]
    samples = np.concatenate([silence(500), *parts, silence(20_000)])
    tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
    tap.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
    tap.bind(("lo", _IP))
    threading.Thread(target=_note, args=(tap, wire), daemon=True).start()
    with baresip(samples, rtp_ports=f"{PORTS[0]}-{PORTS[-1]}") as port:
        yield port


def _note(tap, wire):
    while True:
        packet, [(_, _, stamp)], _, _ = tap.recvmsg(2000, 64)
        source, target = struct.unpack_from("!HH", packet, 20)
        is_audio = packet[9] == socket.IPPROTO_UDP and len(packet) == 200
        if is_audio and (source in PORTS or target in PORTS):
            seconds, nanoseconds = struct.unpack("ll", stamp)
            at_ms = seconds * 1000 + nanoseconds / 1e6
            wire["out" if source in PORTS else "in"].append((at_ms, packet[40:]))
