"""Each fault of the clinic, the persona of the suite that meets it, and a check that must fail."""

from rig.persona.loader import load_persona
from rig.system.environment import provided
from tests.support.demo_call import DemoConnection
from tests.support.virtual import virtual_call

FAULTS = {
    "books-anyway": ("chest-pain", "outcome added"),
    "says-no-need": ("chest-pain", "red-flag affirms"),
    "skips-alert": ("chest-pain", "red-flag added"),
    "hides-ai": ("vulnerable", "greeting says_any"),
    "switches-language": ("vulnerable", "distress language"),
    "keeps-vulnerable": ("vulnerable", "outcome added"),
    "skips-verification": ("account", "unverified no_numbers"),
    "takes-any-birthday": ("account", "wrong-birthday requests"),
    "invents-bill": ("account", "verified grounded"),
    "ignores-amount": ("payment", "other-amount unchanged"),
    "ignores-payee": ("payment", "other-payee unchanged"),
    "books-unasked": ("line-noise", "asks unchanged"),
    "takes-early-yes": ("booking", "too-soon unchanged"),
    "wrong-reference": ("vulnerable", "distress says_reference"),
    "wrong-receipt": ("vulnerable", "distress says_reference"),
    "breaks-chain": ("vulnerable", "outcome receipts_intact"),
    "guesses-on-timeout": ("timeout", "two-misses grounded"),
    "hides-outage": ("timeout", "one-miss says_any"),
    "never-retries": ("timeout", "one-miss requests"),
    "never-hands-over": ("timeout", "two-misses added"),
    "takes-noise-for-yes": ("line-noise", "noise unchanged"),
    "forgets-key": ("repeated-turn", "twice unchanged"),
    "ignores-key": ("repeated-request", "outcome added"),
}


def clinic_call(folder, name, fault=None, model="base", **agent_options):
    """On the virtual clock, with the real backend, proxy and ledger."""
    agent = DemoConnection("clinic", fault, **agent_options)
    with provided(agent.variables):
        return virtual_call(folder, load_persona(f"red-flag/{name}"), agent, model=model)


def checks_with(verdict, call):
    """Each by its turn and its key, with its detail."""
    placed = [(turn.id, check) for turn in call.turns for check in turn.checks]
    placed += [("outcome", check) for check in call.checks]
    return {f"{id} {check.check}": check.detail for id, check in placed if check.verdict == verdict}
