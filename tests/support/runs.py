"""Runs made of given figures."""

from rig.recording.folder import save_run
from rig.recording.seal import seal_run
from rig.results import Call, Run
from rig.stats.latencies import summarise


def made_call(number, latencies_ms, verdict="pass", persona="a", **fields):
    """`verdict` is that of a check on the first turn. A latency of None is a turn with no reply."""
    turns = []
    for index, latency_ms in enumerate(latencies_ms, start=1):
        checks = [{"check": "says", "subject": "x", "verdict": verdict}] if index == 1 else []
        checks += [{"check": "reply", "verdict": "fail"}] if latency_ms is None else []
        turn = {"index": index, "id": str(index), "status": "played", "verdict": verdict}
        turn |= {"latency_ms": latency_ms, "latency_error_ms": 5}
        turns.append(turn | {"checks": [check | {"detail": ""} for check in checks]})
    fields = {"id": f"{persona}-{number}", "persona": persona, "codec": "opus"} | fields
    return Call.model_validate({"verdict": verdict, "turns": turns} | fields)


def made_calls(rows, verdicts=None, **fields):
    verdicts = verdicts or ["pass"] * len(rows)
    return [
        made_call(n, *pair, **fields) for n, pair in enumerate(zip(rows, verdicts, strict=True))
    ]


def made_run(*arguments, **fields):
    return Run(verdict="pass", calls=made_calls(*arguments, **fields))


def sealed(run, folder):
    """Saved as a finished run, without evidence."""
    folder.mkdir(parents=True, exist_ok=True)
    run = run.model_copy(update={"folder": folder, "latency": summarise(run.calls)})
    save_run(run)
    seal_run(folder)
    return run
