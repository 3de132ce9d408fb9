"""Every check that a persona can ask for. A module in this folder declares its own."""

import importlib
import pkgutil

from rig.checks.declaration import DECLARED, CheckType, Form, Trait

# The name of a composed check spells its keys in this order, and stored reviews go by that name.
# A key that is not here comes after these.
_SPELLING = """
meta tools added changed removed unchanged requests says says_any affirms never_says never_claims
says_reference number no_numbers no_names grounded matches never_matches means never_means language
max_sentences max_seconds max_latency_ms max_gap_ms hangs_up stays_silent yields_within_ms
keeps_talking ignores_echo hears any_of not digit_by_digit in_order receipts_intact max_stage_ms
presses transfers max_answer_latency_ms
""".split()  # noqa: SIM905

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

CHECKS: dict[str, CheckType] = {key: DECLARED[key] for key in (*_SPELLING, *DECLARED)}


def keys_with(traits: Trait) -> tuple[str, ...]:
    """Any of them."""
    return tuple(key for key, kind in CHECKS.items() if kind.has(traits))


def keys_of(*forms: Form) -> tuple[str, ...]:
    return tuple(key for key, kind in CHECKS.items() if kind.value.form in forms)
