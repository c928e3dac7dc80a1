"""The functions give what the command gives."""

import inspect
import io
import json
import pickle
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evobayes
from evobayes import _native

pytestmark = pytest.mark.filterwarnings("ignore::evobayes.EvoWarning")
VERBS = sorted(set(_native.verbs()) - {"completions", "example"})


@pytest.mark.parametrize("verb", VERBS)
def test_every_flag_of_every_verb_is_a_keyword(evo, verb):
    flags = set(re.findall(r"^ +(?:-\w, )?--([a-z-]+)", evo(f"{verb} -h"), re.MULTILINE)) - {"format", "help"}
    parameters = inspect.signature(getattr(evobayes, verb.replace(" ", "_"))).parameters
    assert flags and flags <= {keyword.rstrip("_").replace("_", "-") for keyword in parameters}


@pytest.mark.parametrize(
    ("verb", "example", "flags", "keywords"),
    [
        ("fit hmm", "nile", "", {}),
        (
            "fit hmm",
            "nile",
            "-k 1..3 --no-accelerate --seed 3",
            {"states": range(1, 4), "no_accelerate": True, "seed": 3},
        ),
        (
            "fit mixture",
            "penguins",
            "-k 2 --columns body_mass_g,island:categorical --where species=Adelie --where species=Gentoo",
            {
                "components": 2,
                "columns": {"body_mass_g": None, "island": "categorical"},
                "where": {"species": ["Adelie", "Gentoo"]},
            },
        ),
        ("fit selection", "simulated-variants", "--generation-time 4.8", {"generation_time": 4.8}),
        (
            "price",
            "simulated-finches",
            "--fitness fate=survived --traits beak,wing --standardize",
            {"fitness": {"fate": "survived"}, "traits": ["beak", "wing"], "standardize": True},
        ),
    ],
)
def test_a_frame_and_a_path_give_the_json_of_the_command(evo, verb, example, flags, keywords):
    Path("data.csv").write_text(evo(f"example {example}"))
    expected = json.loads(evo(f"{verb} data.csv {flags} --format json"))
    function = getattr(evobayes, verb.replace(" ", "_"))
    assert function(Path("data.csv"), **keywords).to_dict() == expected
    assert function(evobayes.example(example), **keywords).to_dict() == expected


def test_models_pass_both_ways(evo):
    Path("nile.csv").write_text(evo("example nile"))
    nile = evobayes.example("nile")
    model = evobayes.fit_hmm(nile, states=2)
    model.save("ours.json")
    evo("fit hmm nile.csv -k 2 -o theirs.json")
    assert Path("ours.json").read_bytes() == Path("theirs.json").read_bytes()
    score = json.loads(evo("score ours.json nile.csv --format json"))["log_likelihood"]
    for same in (
        model,
        evobayes.load("theirs.json"),
        evobayes.load(model.to_dict()),
        pickle.loads(pickle.dumps(model)),
    ):
        assert same.score(nile) == score
    assert evobayes.fit_hmm(nile, init=model).score(nile) == pytest.approx(score)


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("infer model.json nile.csv", lambda model: model.infer("nile.csv")),
        ("forecast model.json nile.csv --horizon 3", lambda model: model.forecast("nile.csv", horizon=3)),
        (
            "sample model.json --rows 9 --hidden --seed 2",
            lambda model: model.sample(rows=9, hidden=True, seed=2),
        ),
    ],
)
def test_tables_are_the_csv_of_the_command(evo, line, call):
    Path("nile.csv").write_text(evo("example nile"))
    model = evobayes.fit_hmm("nile.csv", states=2, output="model.json")
    expected = pd.read_csv(io.StringIO(evo(f"{line} --format csv")))
    pd.testing.assert_frame_equal(call(model), expected, check_exact=True)


def test_a_hierarchy_is_found_in_its_own_sample():
    pupils = evobayes.example("schools").sample(rows=500)
    model = evobayes.fit_hierarchy(pupils, group="school", collectives=2, types=2, columns="score")
    assert model.kind == "hierarchy"
    assert model.score(pupils) == pytest.approx(model.to_dict()["fit"]["log_likelihood"])


def test_a_scenario_is_a_path_a_text_or_a_dict(evo):
    tomllib = pytest.importorskip("tomllib")
    text = evobayes.example("hawk-dove")
    Path("game.toml").write_text(text)
    expected = json.loads(evo("simulate game.toml --every 10 --format json"))
    for scenario in "game.toml", text, tomllib.loads(text):
        assert evobayes.simulate(scenario, every=10).to_dict() == expected


def test_a_dict_sets_and_sweeps_the_keys_of_a_scenario(evo):
    Path("goods.toml").write_text(evobayes.example("public-goods"))
    key = "fitness.public_goods.multiplier"
    expected = json.loads(evo(f"simulate goods.toml --set generations=5 --sweep {key}=2.0,3.5 --format json"))
    result = evobayes.simulate("goods.toml", set={"generations": 5}, sweep={key: np.array([2.0, 3.5])})
    assert result.to_dict() == expected and len(result.table) == 2


@pytest.mark.parametrize(
    ("line", "example"),
    [
        ("simulate input", "hawk-dove"),
        ("simulate input", "drift"),
        ("fit selection input", "simulated-variants"),
        ("infer model.json input", "nile"),
        ("forecast model.json input --horizon 5", "nile"),
    ],
)
def test_forms_that_are_made_later_are_the_commands_though_the_file_is_gone(evo, line, example):
    Path("input").write_text(evo(f"example {example}"))
    evobayes.fit_hmm(evobayes.example("nile"), states=2, output="model.json")
    evo(f"{line} --plot theirs.svg -o theirs.json")
    evo(f"{line} -o theirs.csv")
    start, *flags = line.replace("fit ", "fit_").split(" --")
    verb, *inputs = start.split()
    first, second = (getattr(evobayes, verb)(*inputs, **dict(map(str.split, flags))) for _ in range(2))
    Path("input").write_text("")
    for result, forms in (first, "csv svg json"), (pickle.loads(pickle.dumps(second)), "json csv svg"):
        for form in forms.split():
            result.save(f"ours.{form}")
            assert Path(f"ours.{form}").read_bytes() == Path(f"theirs.{form}").read_bytes()


def test_a_frame_may_change_after_the_call():
    nile = evobayes.example("nile")
    model = evobayes.fit_hmm(nile, states=2)
    flows = np.array(nile.iloc[:, 1], dtype=float)
    expected, result = (evobayes.infer(model, {nile.columns[1]: one}) for one in (flows.copy(), flows))
    flows[:] = 0
    assert result.to_dict() == expected.to_dict()


def test_a_result_shows_and_saves_its_report():
    frame = evobayes.example("nile").set_axis(["year", "<script>"], axis=1)
    model = evobayes.fit_hmm(frame, states=2, plot="regimes.svg", report=True)
    page = Path("report.html").read_text()
    assert "Hidden Markov model with 2 states" in repr(model)
    assert Path("regimes.svg").read_text().startswith("<svg")
    assert "<svg" in page and "evobayes.fit_hmm(data, states=2" in page and "<script>" not in page
    assert model._repr_html_().startswith("<iframe") and "&lt;svg" in model._repr_html_()


def test_notes_are_warnings_at_the_line_of_the_call():
    with pytest.warns(evobayes.EvoWarning) as heard:
        evobayes.fit_hmm(evobayes.example("nile"), states=3, max_iter=2)
    assert any("`max_iter`" in str(one.message) and one.filename == __file__ for one in heard)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert evobayes.fit_hmm(evobayes.example("nile"), states=3, max_iter=2, quiet=True).notes


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"state": 2}, "no keyword `state`; did you mean `states`"),
        ({"states": 0}, "'0' for `states`: give a number from 1"),
        ({"states": range(1, 9, 2)}, "`states` is range"),
        ({"max_iter": -1}, "`max_iter`"),
        ({"covariance": "round"}, "`covariance`.*full"),
        ({"no_accelerate": "no"}, "`no_accelerate`.*True or False"),
        ({"freeze": "means"}, "`init`"),
        ({"columns": ["volme"]}, "volme.*volume"),
        ({"init": {"x": [1.0]}}, "`init` must be a model"),
        ({"plot": "regimes.png"}, "`plot`.*svg"),
        ({"output": "nowhere/model.json"}, "`output`.*folder"),
    ],
)
def test_a_bad_keyword_is_named(keywords, message):
    with pytest.raises(ValueError, match=message) as caught:
        evobayes.fit_hmm(evobayes.example("nile"), **keywords)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1.0, 5.0, np.inf, 2.0]}, "row 2, column `x`: `inf` is infinite"),
        ({"x": [1.0, 2.0], "y": [1.0]}, "column `y`"),
        ({"x": [[1.0], [2.0]]}, "column `x`"),
        ({}, "no rows"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (7, "of type int"),
        (None, "of type NoneType"),
    ],
)
def test_bad_data_are_named(data, message):
    with pytest.raises(ValueError, match=message):
        evobayes.fit_mixture(data)


def test_an_input_is_never_written_over(evo):
    Path("nile.csv").write_text(evo("example nile"))
    with pytest.raises(ValueError, match="also an input"):
        evobayes.fit_hmm("nile.csv", states=2).infer("nile.csv", output="./nile.csv")
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        evobayes.fit_hmm("absent.csv")
