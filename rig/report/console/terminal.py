"""A run as text. Nothing from a persona or an agent is ever read as markup."""

import io
import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rig.recording.folder import REPORT
from rig.report import captions, figures
from rig.report.moments import moments, reported, share_text, slowest_turns, worst_first
from rig.results import ASKING, Call, Check, Run, Turn, Verdict, and_more, strongest
from rig.system.values import grouped

STYLES = {
    Verdict.FAIL: "bold red",
    Verdict.ERROR: "bold magenta",
    Verdict.UNSURE: "bold yellow",
    Verdict.PASS: "green",
}
WIDEST = 100
# More would not fit on a line.
MOST_LATENCIES = 5


def plain(text: str, style: str = "") -> Text:
    """Text with no control characters, which could rewrite the terminal."""
    kept = (c if c == "\n" or unicodedata.category(c) != "Cc" else " " for c in text)
    return Text("".join(kept), style)


def print_calls(console: Console, run: Run, *, verbose: bool) -> None:
    """The worst first. One that passed takes a line, and those keep their order."""
    placed = [call for call in run.calls if call.took_place]
    passed = [call for call in placed if call.verdict == Verdict.PASS]
    for call in worst_first(call for call in placed if call.verdict != Verdict.PASS):
        print_call(console, call, run.folder)
    for call in passed:
        if verbose:
            print_call(console, call, run.folder)
        else:
            console.print(headline(call), soft_wrap=True)
    if passed and not verbose:
        console.print()


def headline(call: Call) -> Text:
    """What failed, or how long the replies of a pass took."""
    faults = [own[0] for own in moments([call]) if own[0].check.verdict == call.verdict]
    timed = [turn for turn in call.played if turn.kind in ASKING and turn.latency_ms is not None]
    if call.verdict == Verdict.ERROR and call.error:
        gist = plain(call.error.partition("\n")[0])
    elif faults:
        where = f"turn {faults[0].turn.index}: " if faults[0].turn else ""
        more = f", and {len(faults) - 1} more" if faults[1:] else ""
        gist = plain(f"{where}{faults[0].check.title}{more}".replace("\n", " "))
    elif len(timed) > MOST_LATENCIES:
        slowest = captions.latency_text(max(timed, key=lambda turn: turn.latency_ms or 0))
        gist = plain(f"{len(timed)} replies, the slowest after {slowest}", "dim")
    else:
        gist = plain(", ".join(map(captions.latency_text, timed)), "dim")
    noticed = {finding.kind for finding in call.findings} if call.verdict == Verdict.PASS else ()
    parts = [plain(call.id, "bold"), verdict_text(call.verdict), gist]
    return Text("  ").join(filter(None, [*parts, plain(", ".join(sorted(noticed)), "yellow")]))


def print_call(console: Console, call: Call, folder: Path) -> None:
    """The whole conversation, with each turn at fault marked. Errors wait for the summary."""
    if not call.took_place:
        return
    console.print(headline(call), soft_wrap=True)
    if call.data:
        console.print(plain(f"        {captions.data_text(call)}", "dim"), soft_wrap=True)
    table = Table.grid(padding=(0, 2), expand=True)
    table.add_column(justify="right", width=6)
    table.add_column(width=6)
    table.add_column(ratio=1, overflow="fold")
    table.add_column(justify="right", min_width=8, no_wrap=True)
    ruled = {check.subject: check.verdict for check in call.checks if check.check == "findings"}
    for turn in call.turns:
        findings = [finding for finding in call.findings if finding.turn == turn.index]
        verdicts = [ruled.get(finding.kind, Verdict.PASS) for finding in findings]
        _add_turn(table, turn, strongest([turn.verdict, *verdicts]))
        for finding in findings:
            table.add_row("", "", plain(captions.finding_text(finding), "yellow"))
    _add_checks(table, captions.worth_showing(call.checks))
    if call.scores:
        table.add_row("", "", plain(captions.scores_text(call), "dim"))
    _add_notes(table, [*call.notes, *captions.earlier_texts(call), *captions.unsought_texts(call)])
    print_table(console, table)
    if call.audio and call.verdict != Verdict.PASS:
        console.print(plain(f"        recording: {folder / call.audio}", "dim"), soft_wrap=True)
        command = _listening(folder, call, [t for t in call.played if t.verdict == call.verdict])
        console.print(plain(f"        {command}"), soft_wrap=True)
    console.print()


def call_text(call: Call, folder: Path) -> str:
    """As `print_call` has it, with the call's error."""
    text = io.StringIO()
    print_call(Console(file=text, width=WIDEST, color_system=None), call, folder)
    return (text.getvalue() + plain(call.error or "").plain).strip()


def print_table(console: Console, table: Table) -> None:
    options = console.options.update_width(min(console.width, WIDEST))
    for line in console.render_lines(table, options):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text, soft_wrap=True)


def print_rows(console: Console, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A table of names and figures."""
    table = Table(box=None, pad_edge=False)
    for index, head in enumerate(heads):
        table.add_column(head, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    print_table(console, table)
    console.print()


def print_errors(console: Console, run: Run) -> None:
    """Each distinct error once, with the calls that it struck."""
    for error, own in grouped((c for c in run.calls if c.error), lambda call: call.error).items():
        console.print(plain(f"{and_more(own[0].id, len(own))}: {error}"), soft_wrap=True)


def print_summary(console: Console, run: Run) -> None:
    if run.latency and figures.are_wanted(run):
        print_rows(console, figures.LATENCY_HEADS, figures.latency_rows(run))
        if run.latency.by_load:
            print_rows(console, figures.LOAD_HEADS, figures.load_rows(run.latency))
        console.print(plain(figures.LATENCY_NOTE, "dim"))
        for title, call, turn, wait in slowest_turns(run.calls):
            text = f"{title}: {call.id}, turn {turn.index}, {wait}. "
            console.print(plain(text + _listening(run.folder, call, [turn])), soft_wrap=True)
    if figures.hearing_is_wanted(run):
        print_rows(console, figures.HEARING_HEADS, figures.hearing_rows(run))
    if remark := figures.lag_remark(run):
        console.print(plain(remark, "yellow"), soft_wrap=True)
    if not run.settings.transcribe:
        console.print(plain(figures.NOT_TRANSCRIBED, "dim"))
    if voices := figures.voice_rows(run):
        print_rows(console, figures.VOICE_HEADS, voices)
    for reliability in run.reliability:
        console.print(plain("\n".join(figures.reliability_lines(reliability, run))), soft_wrap=True)
    for robustness in run.robustness:
        console.print(plain(robustness.agent or run.settings.agent or "", "bold"))
        print_rows(console, figures.SCORE_HEADS, figures.score_rows(robustness))
        console.print(plain("\n".join(figures.score_remarks(robustness)) + "\n"), soft_wrap=True)
    if run.calls[1:] and any(call.ended == "recorded" for call in run.calls):
        for own in moments(run.calls):
            text = f"  {own[0].kind}: {share_text(own, run)}"
            console.print(verdict_text(own[0].check.verdict) + plain(text), soft_wrap=True)
        for own in reported(run.calls):
            console.print(plain(f"NOTE  {own[0].kind}: {share_text(own, run)}", "dim"))
    for check in run.checks:
        text = f"  {check.persona or 'the run'}: {check.name}: {check.detail}"
        console.print(verdict_text(check.verdict) + plain(text), soft_wrap=True)
    console.print(verdict_text(run.verdict) + f"  {captions.tally(run)}")
    if unmade := dict.fromkeys(key for call in run.calls for key in call.not_made):
        console.print(plain(f"Not made: {', '.join(unmade)}", "dim"), soft_wrap=True)
    if run.verdict == Verdict.UNSURE and run.settings.unsure:
        console.print(f"Counted as a {run.settings.unsure}, as --unsure asks.")
    console.print(plain(f"Report: {run.folder / REPORT}"), soft_wrap=True)


def _listening(folder: Path, call: Call, turns: Sequence[Turn]) -> str:
    """The command that plays the first of these turns."""
    at = f" --turn {turns[0].index}" if turns else ""
    return f"rig listen {shlex.quote(str(folder))} --call {call.id}{at}"


def _add_turn(table: Table, turn: Turn, verdict: Verdict) -> None:
    """`verdict` takes in the findings of the turn that decide the call."""
    at_fault = turn.status == "played" and verdict != Verdict.PASS
    number = Text(f">>> {turn.index}", STYLES[verdict]) if at_fault else Text(str(turn.index))
    strategy = plain(f"({captions.spoken(turn.strategy)}) " if turn.strategy else "", "dim")
    if turn.caller:
        said = Text.assemble(strategy, plain(turn.caller.text))
        table.add_row(number, plain("caller", "dim"), said)
    if at_fault and captions.misheard_text(turn):
        table.add_row("", "", plain(captions.misheard_text(turn), "yellow"))
    reply, latency = plain(captions.reply_text(turn)), captions.latency_text(turn)
    table.add_row("" if turn.caller else number, plain("agent", "dim"), reply, latency)
    causes = [captions.meant_text(turn), captions.stages_text(turn)] if at_fault else []
    for aside in filter(None, (*causes, *captions.action_texts(turn))):
        table.add_row("", "", plain(aside, "dim"))
    if remark := captions.timing_remark(turn):
        table.add_row("", "", plain(remark, "yellow"))
    if turn.status == "played":
        _add_checks(table, captions.folded(turn.checks))
    _add_notes(table, turn.notes)


def _add_notes(table: Table, notes: Iterable[str]) -> None:
    for note in notes:
        table.add_row("", Text("NOTE", "bold cyan"), plain(note))


def _add_checks(table: Table, checks: Iterable[Check]) -> None:
    for check in checks:
        passed = check.verdict == Verdict.PASS
        words = check.title + ("" if passed else f": {check.detail}")
        table.add_row("", verdict_text(check.verdict), plain(words, "dim" if passed else ""))


def verdict_text(verdict: Verdict) -> Text:
    return Text(verdict.upper(), STYLES[verdict])
