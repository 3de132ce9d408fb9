from rig.report.figures import voice_rows
from rig.results import Call, Run


def run_of(*pairs):
    calls = [
        Call(id=f"p-{at}", persona=f"p{at}", verdict=verdict, voice=voice)
        for at, (voice, verdict) in enumerate(pairs)
    ]
    return Run(verdict="fail", calls=calls)


def test_each_voice_has_its_pass_rate_over_all_personas():
    run = run_of(("ann", "pass"), ("bo", "pass"), ("ann", "fail"), ("bo", "pass"))
    assert voice_rows(run) == [("ann", "2", "1", "50%"), ("bo", "2", "2", "100%")]


def test_one_voice_needs_no_table():
    assert voice_rows(run_of(("ann", "pass"), ("ann", "fail"))) == []
