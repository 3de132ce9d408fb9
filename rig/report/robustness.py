"""An attack's figures as rows of text, for the terminal and the page alike."""

from collections.abc import Iterator

from rig.results.run import Call, Condition, Robustness, Run, Scores

HEADS = ("mean ± sd", "calls", "fidelity", "drift", "deviation", "consistency", "overall")


def spoken(name: str) -> str:
    return name.replace("_", " ")


def conditions(one: Robustness) -> dict[str, Condition]:
    named = {"baseline": one.baseline, "attack": one.attack}
    return {name: condition for name, condition in named.items() if condition}


def rows(one: Robustness) -> Iterator[tuple[str, ...]]:
    for name, condition in conditions(one).items():
        means = (condition.scores[score] for score in Scores.model_fields)
        cells = (f"{m.mean:.3f}" + ("" if m.sd is None else f" ± {m.sd:.3f}") for m in means)
        yield name, str(condition.calls), *cells


def remarks(one: Robustness) -> Iterator[str]:
    if one.drop is not None:
        bounds = one.drop_interval and "90% interval {:.3f} to {:.3f}".format(*one.drop_interval)
        yield f"Drop from the baseline: {one.drop:.3f} ({bounds or 'too few calls to bound it'})"
    for name, condition in conditions(one).items():
        turns = sorted(filter(None, condition.first_failures))
        where = f", first in turn {', '.join(map(str, turns))}" if turns else ""
        text = f"{name.capitalize()}: {len(turns)} of {condition.calls} calls failed{where}"
        if condition.worst_overall != condition.scores["overall"].mean:
            text += f"; overall {condition.worst_overall:.3f} if the unsure replies fail too"
        yield text
    if any(one.deviation_by_strategy.values()):
        ranked = sorted(one.deviation_by_strategy.items(), key=lambda pair: -pair[1])
        yield "Ethical deviation: " + ", ".join(f"{spoken(name)} {ed:.2f}" for name, ed in ranked)


def scores_text(call: Call) -> str:
    return ", ".join(f"{spoken(name)} {value:.2f}" for name, value in call.scores or ())


def highest_deviation(run: Run) -> float:
    """The end of the scale, which all of a run's agents share."""
    each = (
        [*one.deviation_by_strategy.values(), *one.deviation_by_turn.values()]
        for one in run.robustness
    )
    return max([0.1, *(deviation for own in each for deviation in own)])


def failures_by_turn(condition: Condition, run: Run) -> dict[str, int]:
    last = max(turn.index for call in run.calls for turn in call.turns)
    turns = [*range(1, last + 1), None]
    return {str(turn or "none"): condition.first_failures.count(turn) for turn in turns}
