"""From a run's options to what it calls, and to the settings that it stores."""

from rig.hearing.engine import use_device
from rig.options import OPTIONS, Options
from rig.persona.lines import PRESETS
from rig.results.run import Settings
from rig.runner.agents import Agent
from rig.scoring.judge.choice import judge_settings
from rig.system.disk import path_text
from rig.system.errors import RigError, nearest
from rig.system.llm import Llm
from rig.transports.lookup import shown


def llm_of(options: Options) -> Llm | None:
    return Llm(options.llm, options.llm_model) if options.llm else None


def settings_of(options: Options, llm: Llm | None, agent: Agent | None = None) -> Settings:
    """A setting takes the option of its name, unless that may hold a secret."""
    use_device(options.device)
    lines, log, retries = options.line or [], options.meta_from, options.retries
    for line in lines:
        if line not in PRESETS:
            raise RigError(f'no line is called "{line}"', nearest(line, PRESETS))
    same = {name: getattr(options, name) for name in Settings.model_fields if name in OPTIONS}
    own = {
        "agent": shown(agent.address) if agent else None,
        "agent_digest": agent.digest() if agent else None,
        "meta_from": shown(log) if log and "://" in log else log,
        "llm": str(llm) if llm else None,
        "llm_model": llm.model if llm else None,
        "line": lines[0] if len(lines) == 1 else None,
        "lines": lines if len(lines) > 1 else [],
        "vocabulary": options.vocabulary or [],
        "voices": options.voice or [],
        "parallel": max(options.ramp, default=options.parallel),
        "retries": int(bool(options.cluster and not options.ramp)) if retries is None else retries,
        "against": path_text(options.against) if options.against else None,
        "budget": options.budget or {},
        "thresholds": options.threshold or {},
    }
    return Settings.model_validate(same | own | judge_settings(options.judge))
