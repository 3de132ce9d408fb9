"""Which executor places a run's calls, and what a cluster cannot do."""

from collections.abc import Sequence
from pathlib import Path

from rig.persona.schema import Persona
from rig.results import Settings
from rig.runner.agents import DEMO, Agent
from rig.runner.executors.workers import Executor, InProcess, Pool
from rig.system.environment import expanded
from rig.system.errors import RigError, importing
from rig.system.secrets import without_secrets


def open_executor(settings: Settings, *, is_watched: bool) -> Executor:
    """Calls that are watched stay with the terminal."""
    if settings.text:
        return InProcess(is_text=True)
    if not settings.cluster:
        return InProcess() if settings.parallel == 1 or is_watched else Pool()
    if is_watched:
        raise RigError("--watch cannot follow a call on a cluster", "Leave one of the two out.")
    if without_secrets(settings.cluster) != settings.cluster:
        hint = "Write tcp://HOST:8786. Dask takes no password or token there, but a certificate."
        raise RigError(f"--cluster has more than {without_secrets(settings.cluster)}", hint)
    with importing("cluster", "--cluster"):
        from rig.runner.executors.cluster import Cluster
    return Cluster(settings.cluster)


def check_for_cluster(personas: Sequence[Persona], agent: Agent, settings: Settings) -> None:
    """Refuse all that needs this machine during a call."""
    if agent.address.startswith(DEMO):
        hint = "Give an address that they can reach."
        raise _out_of_reach(f"{agent.address} would listen on", hint)
    if agent.access.ca_file:
        raise _out_of_reach(f"{agent.access.ca_file} lies on", "Set SSL_CERT_FILE on each worker.")
    for persona in personas:
        name, ledger = persona.name, persona.ledger
        if ledger and expanded(ledger.url, "ledger.url").startswith("sqlite"):
            hint = "Use a database server or an HTTP address, or leave --cluster out."
            raise _out_of_reach(f"the ledger of {name} is an SQLite file on", hint)
        if persona.backend:
            raise _out_of_reach(f"the backend of {name} goes through a proxy on")
        if persona.steers and settings.model and Path(settings.model).is_dir():
            hint = "Give --model a name that they can download."
            raise _out_of_reach(f"{name} listens during the call, with a model on", hint)
        if persona.steers and settings.llm:
            raise _out_of_reach(f"{name} would speak the answers of --llm with a voice on")


def _out_of_reach(what: str, hint: str = "Leave --cluster out.") -> RigError:
    return RigError(f"{what} this machine, out of reach of a cluster's workers", hint)
