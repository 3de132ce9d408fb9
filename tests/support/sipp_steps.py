"""The steps of which a scenario for SIPp is made. It plays the agent."""

INVITE = """<recv request="INVITE" rrs="true"><action>
<ereg regexp=".*" search_in="hdr" header="From:" assign_to="far"/>
<ereg regexp=".*" search_in="hdr" header="Via:" assign_to="via"/>
</action></recv><Reference variables="far,via"/>"""
ACK, OK = '<recv request="ACK"/>', '<recv response="200"/>'


def sdp(direction="sendrecv", kinds="0 101"):
    return f"""Content-Type: application/sdp
Content-Length: [len]

v=0
o=- 1 1 IN IP4 127.0.0.1
s=-
c=IN IP4 127.0.0.1
t=0 0
m=audio [media_port] RTP/AVP {kinds}
a=rtpmap:101 telephone-event/8000
a={direction}"""


def send(start, *lines, body="Content-Length: 0"):
    own = "\n".join([start, *lines, "Contact: <sip:agent@[local_ip]:[local_port]>", body])
    return f"<send><![CDATA[\n{own}\n\n]]></send>"


def reply(status, *lines, number=1, **body):
    """To the latest INVITE, whatever has come since."""
    own = "Via:[$via]", "From:[$far]", "To: <sip:agent@x>;tag=own", "Call-ID: [call_id]"
    return send(f"SIP/2.0 {status}", *own, f"CSeq: {number} INVITE", *lines, **body)


def ok(*lines, **body):
    own = ("[last_Via:]", "[last_From:]", "[last_To:]", "[last_Call-ID:]", "[last_CSeq:]")
    return send("SIP/2.0 200 OK", *own, *lines, **body)


def ask(method, number, *lines, **body):
    own = "Via: SIP/2.0/UDP [local_ip]:[local_port];branch=[branch]", "Call-ID: [call_id]"
    own += "From: <sip:agent@x>;tag=own", "To:[$far]", f"CSeq: {number} {method}"
    return send(f"{method} [next_url] SIP/2.0", *own, *lines, **body)


def expect(kind, pattern):
    test = f'<ereg regexp="{pattern}" search_in="msg" check_it="true" assign_to="far2"/>'
    return f'<recv {kind}><action>{test}</action></recv><Reference variables="far2"/>'


def pause(ms):
    return f'<pause milliseconds="{ms}"/>'


UP = INVITE + reply("200 OK", body=sdp()) + ACK
THEIR_BYE = ask("BYE", 9) + OK
OUR_BYE = '<recv request="BYE"/>' + ok()
