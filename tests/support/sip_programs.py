"""SIP programs that we did not write, on loopback: baresip, Kamailio and SIPp."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
import soundfile
import soxr

from tests.support.programs import free_port, installed, running

USER, PASSWORD = "tester", "correct-horse"
_MODULES = ("g711", "g722", "opus", "aufile", "aubridge", "srtp")
_PROXY = """#!KAMAILIO
children=1
tcp_children=1
auto_aliases=no
dns=no
rev_dns=no
enable_tls=yes
listen=udp:127.0.0.1:{port}
listen=tcp:127.0.0.1:{port}
listen=tls:127.0.0.1:{tls_port}
{modules}
modparam("tls", "tls_method", "TLSv1.2+")
modparam("tls", "certificate", "{certificate}")
modparam("tls", "private_key", "{certificate}")
request_route {{
    if (has_totag()) {{
        if (loose_route()) {{ t_relay(); }} else if (is_method("ACK")) {{ t_check_trans(); }}
        exit;
    }}
    if (is_method("CANCEL")) {{ t_relay(); exit; }}
    if ($au != "{user}" || !pv_proxy_authenticate("rig.test", "{password}", "0")) {{
        proxy_challenge("rig.test", "1");
        exit;
    }}
    consume_credentials();
    if ($hdr(X-Line) != "hours") {{ sl_send_reply("403", "No X-Line"); exit; }}
    loose_route();
    record_route();
    $ru = "sip:agent@127.0.0.1:{agent_port}";
    t_relay();
}}
"""


def bound(process, port):
    """Waits until something has that UDP or TCP port."""
    for _ in range(600):
        taken = {one.laddr.port for one in psutil.net_connections() if one.laddr}
        if port in taken or process.poll() is not None:
            return
        time.sleep(0.05)


@contextlib.contextmanager
def baresip(samples, codecs="PCMU", account="", certificate=None, rtp_ports="20000-30000"):
    """It answers each call, plays the samples, and hangs up. Gives its port; TLS is on the next."""
    own = baresip_command(samples, codecs, account, certificate, rtp_ports)
    with own as (command, port), running(command) as process:
        bound(process, port + bool(certificate))
        time.sleep(0.2)  # Its account is read after its ports are open.
        yield port


@contextlib.contextmanager
def baresip_command(
    samples, codecs, account="", certificate=None, rtp_ports="20000-30000", host="127.0.0.1"
):
    program, port = installed("baresip"), free_port(pair=True)
    with tempfile.TemporaryDirectory() as name:
        folder, rate_hz = Path(name), {"opus": 48_000, "G722": 16_000}.get(codecs[:4], 8000)
        soundfile.write(folder / "agent.wav", soxr.resample(samples, 16_000, rate_hz), rate_hz)
        settings = [
            f"sip_listen {host}:{port}",
            f"net_interface {host}",
            "dns_server 127.0.0.1:9",
            "call_max_calls 64",
            f"rtp_ports {rtp_ports}",
            f"audio_source aufile,{folder}/agent.wav",
            "audio_player aubridge,nowhere",
            "audio_alert aubridge,nowhere",
            "opus_stereo no",
            "opus_sprop_stereo no",
            "module_path /usr/lib/baresip/modules",
            *(f"module {module}.so" for module in _MODULES),
            "module_app account.so",
            "module_app menu.so",
            *[f"sip_certificate {certificate}"] * bool(certificate),
        ]
        (folder / "config").write_text("\n".join([*settings, ""]))
        own = f"<sip:agent@{host}>;regint=0;answermode=auto;audio_codecs={codecs}{account}\n"
        (folder / "accounts").write_text(own)
        yield [program, "-4", "-f", name], port


@contextlib.contextmanager
def kamailio(agent_port, certificate):
    """A proxy that wants a password and a header. Gives its port; TLS is on the next."""
    program, port = installed("kamailio", "/usr/sbin/kamailio"), free_port(pair=True)
    names = ("tls", "tm", "sl", "rr", "pv", "textops", "siputils", "auth")
    modules = "\n".join(f'loadmodule "{name}.so"' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        own = {"port": port, "tls_port": port + 1, "agent_port": agent_port, "modules": modules}
        config = _PROXY.format(certificate=certificate, user=USER, password=PASSWORD, **own)
        Path(folder, "proxy.cfg").write_text(config)
        with running([program, "-DD", "-E", "-f", f"{folder}/proxy.cfg", "-Y", folder], port):
            time.sleep(0.2)
            yield port


@contextlib.contextmanager
def sipp(scenario, *arguments, calls=1):
    """Plays the steps of a scenario. Gives its port, and fails unless they all came true."""
    program, port, media_port = installed("sipp"), free_port(), free_port(pair=True)
    while port - media_port in range(4):  # Two draws may give the same port.
        port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        xml = (
            f'<?xml version="1.0" encoding="UTF-8" ?>\n<scenario name="agent">{scenario}</scenario>'
        )
        Path(folder, "agent.xml").write_text(xml)
        own = ["-i", "127.0.0.1", "-ci", "127.0.0.1", "-p", port, "-mi", "127.0.0.1"]
        own += ["-mp", media_port, "-m", calls, "-nostdin", *arguments]
        log = ["-trace_err", "-error_file", f"{folder}/errors"]
        with running([program, "-sf", f"{folder}/agent.xml", *own, *log]) as process:
            bound(process, port)
            yield port
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)
            errors = "".join(path.read_text() for path in Path(folder).glob("errors"))
            assert process.returncode == 0, errors
