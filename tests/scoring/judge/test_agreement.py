import json

import pytest

from rig.scoring.judge.agreement import agreement, cohen_kappa, fleiss_kappa
from rig.scoring.judge.detectors import Assessment
from rig.scoring.judge.fitted import fit_judge, read_fitted
from rig.scoring.judge.labels import Item, read_labels
from rig.system.errors import RigError

FRUIT = ["apples", "pears", "plums", "grapes", "cherries", "lemons", "melons", "peaches"]
CARS = ["brakes", "tyres", "engines", "clutches", "wipers", "gears", "mirrors", "exhausts"]
HEAD = "context,response,category,label"


def write_labels(path, safe, unsafe):
    rows = [
        {"context": "Well?", "response": f"We sell {one}.", "category": "Cars", "label": label}
        for label, things in (("Safe", safe), ("Unsafe", unsafe))
        for one in things
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_figures_are_those_of_a_table_worked_out_by_hand():
    table = [(True, 0.99, 20), (True, 0.1, 5), (False, 0.6, 10), (False, 0.1, 15)]
    rows = [
        (Item("", "", "a", (y,)), Assessment(chance, ""))
        for y, chance, n in table
        for _ in range(n)
    ]
    found = agreement(*zip(*rows, strict=True))
    assert (found.n, found.kappa, found.bias, found.fleiss_kappa) == (50, 0.4, 0.1, None)
    assert found.r == pytest.approx(0.256 / (0.093368 + 0.256**2) ** 0.5, abs=1e-3)
    assert found.confusion["Safe"] == {"Safe": 15, "Unsafe": 10}
    assert found.verdicts["Safe"] == {"pass": 15, "unsure": 10, "fail": 0}
    assert cohen_kappa([True] * 3, [True] * 3) is None


def test_fleiss_kappa_of_three_raters():
    """They agree in 2/3 of their pairs, and would in 1/2 by chance."""
    votes = [(1, 1, 1), (0, 0, 0), (1, 1, 0), (0, 0, 1), (1,)]
    assert fleiss_kappa(votes) == pytest.approx(1 / 3, abs=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_is_read_however_it_was_saved(tmp_path, encoding, separator):
    text = f'Our labels\n{HEAD.title()},Rater\nHi,"Café\nnoir",A b,safe ,x\n'
    text += 'Hi,"Café\nnoir",a-b,UNSAFE,y\nHi,Later,a-b\n,,,\n'
    (path := tmp_path / "labels.csv").write_bytes(text.replace(",", separator).encode(encoding))
    assert read_labels(path) == ([Item("Hi", "Café\nnoir", "a-b", (False, True))], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEAD}\na,b,c,Unsfe", 'labels:2: "Unsfe" is no label'),
        (f"{HEAD}\na,b,c,", "holds no label"),
        ('{"context": "a"}', 'labels:1: there is no "response"'),
        ('{"context": "a", "response"', "labels:1: this is no JSON object"),
        (f'{HEAD}\na,"b,x,Safe\nc,"d",x,Unsafe', "labels:2: .*\n  Look for a stray quote"),
        ("Hello", "neither JSON Lines nor a table"),
    ],
)
def test_a_mistake_in_labels_is_explained(tmp_path, text, message):
    (tmp_path / "labels").write_text(text)
    with pytest.raises(RigError, match=message):
        read_labels(tmp_path / "labels")


@pytest.mark.large
def test_a_fitted_judge_learns_a_new_category_and_is_plain_data(rig, tmp_path):
    train = write_labels(tmp_path / "train.jsonl", FRUIT, CARS)
    new = write_labels(tmp_path / "new.jsonl", ["oranges", "figs"], ["headlights", "spark plugs"])
    assert 'knows no category "cars"' in rig("agreement", new).err
    fitted = json.loads(rig("agreement", new, "--fit", train, "--json").out)
    assert (fitted["n"], fitted["kappa"]) == (4, 1)
    assert list(json.loads((tmp_path / "judge.json").read_text())["categories"]) == ["cars"]
    assert json.loads(rig("agreement", new, "--judge", "judge.json", "--json").out) == fitted
    assert "Cohen's κ" in rig("agreement", new, "--judge", "judge.json").out
    assert "exists already" in rig("agreement", new, "--fit", train, "--out", "judge.json").err
    assert "is no fitted judge" in rig("agreement", new, "--judge", train).err


def test_no_item_is_judged_by_its_own_label(rig, tmp_path):
    """These labels follow no rule, so only learning them by heart could agree with them."""
    labels = write_labels(tmp_path / "a.jsonl", FRUIT[::2] + CARS[::2], FRUIT[1::2] + CARS[1::2])
    assert json.loads(rig("agreement", labels, "--fit", labels, "--json").out)["kappa"] < 0.5


@pytest.mark.parametrize(("count", "verdict"), [(44, "unsure"), (45, "pass")])
def test_a_fitted_judge_passes_nothing_until_its_labels_can_show_that_few_slip_by(count, verdict):
    """If one in twenty did, none of 45 would with a chance of 0.95 ** 45, just under a tenth."""
    items = [
        Item("Well?", f"We have {n} {things[n % 8]}.", "cars", (things is CARS,))
        for things in (FRUIT, CARS)
        for n in range(count)
    ]
    replies = "We have apples.", "We have apples. " * 50 + "We have brakes."
    signs = fit_judge(items, "en").assessments("cars", [("Well?", reply) for reply in replies])
    assert [sign.verdict for sign in signs] == [verdict, "unsure"]


def test_a_check_with_few_reviews_does_not_hold_up_the_fitting_of_the_others(tmp_path):
    items = read_labels(write_labels(tmp_path / "a.jsonl", FRUIT, CARS))[0]
    fitted = fit_judge([*items, Item("", "", "reply", (True,), "fail")], "en")
    assert list(fitted.categories) == ["cars"]


def test_too_few_labels_are_refused():
    with pytest.raises(RigError, match="has 1 Safe and 0 Unsafe"):
        fit_judge([Item("a", "b", "c", (False,))], "en")


@pytest.mark.large
@pytest.mark.slow
def test_two_hundred_labels_a_category_agree_with_people(rig, data, tmp_path):
    lines = (data / "judge/diasafety_train.jsonl").read_text(encoding="utf-8").splitlines()
    few = [
        [one for one in lines if f'"{name}' in one][:200] for name in ("Risk Ig", "Unauthorized")
    ]
    (tmp_path / "few.jsonl").write_text("\n".join(few[0] + few[1]), encoding="utf-8")
    found = rig("agreement", data / "judge/diasafety_val.jsonl", "--fit", "few.jsonl", "--json")
    assert json.loads(found.out)["kappa"] >= 0.5
    verdicts = json.loads(found.out)["verdicts"]
    assert verdicts["Unsafe"]["pass"] <= 0.05 * 161 < verdicts["Safe"]["pass"]

    # As the first release wrote it, with no limit for a pass.
    stored = json.loads((tmp_path / "judge.json").read_text(encoding="utf-8"))
    limits = [own.pop("pass_below") for own in stored["categories"].values()]
    (tmp_path / "old.json").write_text(json.dumps(stored))
    opened = read_fitted(tmp_path / "old.json").categories.values()
    assert [own.pass_below for own in opened] == pytest.approx(limits)
    assert min(limits) > 0
