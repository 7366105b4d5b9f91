import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cogvsa.experiments.homonym_priming import orders, priming, taxonomy
from scipy import stats

from cogvsa import lab
from cogvsa.cli import main
from cogvsa.errors import CogvsaError

NORMS = Path(__file__).parents[3] / "shared/studies/analogy/raw/norms"
QUIET = {"example": False, "workers": 1}
PAIRS = (
    "My norms\nWord 1;Word 2;Rating\nCat;dog;3,5\nloan;money;3\nriver;bank;2\ncat;money;0,5\n"
    "cat;zebra;2\nloan;money;2,5\n"
)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return json.loads(out) if ended.value.code == 0 else (ended.value.code, err)

    return call


def test_a_users_corpus_and_norms_in_spikes(command, text_file):
    Path("pairs.csv").write_text(PAIRS)
    options = ["--corpus", text_file, "--human", "pairs.csv", "--workers", 1, "--out", "out"]
    record = command("run", "word-similarity", *options, "--json")
    summary = pd.read_csv("out/summary.csv")
    assert summary["model"].isna().tolist() == [False, False, False, False, True, False]
    assert (record["neurons"], record["measures"]["similarity"]["missing"]) == (48, 1)
    score, spread = record["measures"]["similarity"], summary.dropna(subset="model")["human"]
    assert score["rmse"] == pytest.approx(spread.std(ddof=0) * (1 - score["r"] ** 2) ** 0.5)
    own, *others = record["findings"]["rank_correlations"]
    rho = stats.spearmanr(summary["model"], summary["human"], nan_policy="omit")[0]
    assert (own["rho"], own["covered"], own["pairs"]) == (pytest.approx(rho), 5, 6)
    assert summary["model"][0] > 0.5 > summary["model"][3]
    assert {"beagle", "random-indexing", "instances-exact"} < {row["model"] for row in others}
    assert "zebra" in Path("out/report.html").read_text(encoding="utf-8")


def test_silenced_neurons_cover_no_pair(text_file, tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text(PAIRS)
    result = lab.run("word-similarity", corpus=text_file, human=pairs, lesions={"all": 1}, **QUIET)
    assert result.to_dict()["findings"]["rank_correlations"][0]["covered"] == 0
    assert lab.main_figure(result).axes


@pytest.mark.parametrize(
    ("content", "cause"),
    [("cat,dog,3\n", "no column 'word1'"), ("word1,word2,rating\n=1+1,dog,3\n", "line 2")],
)
def test_bad_norms(tmp_path, content, cause):
    (tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(CogvsaError, match=cause):
        lab.read_human(lab.find_experiment("word-similarity"), tmp_path / "pairs.csv")


def test_other_experiments_refuse_a_corpus(text_file):
    with pytest.raises(CogvsaError, match="reads no corpus"):
        lab.run("homonym-priming", corpus=text_file)


def test_the_commands(command, text_file):
    assert command("remember", text_file, "saved", "--json")["sentences"] == 8
    found = command("neighbours", "bank", "--context", "river", "--memory", "saved", "--json")
    assert (found["backend"], found["neighbours"][0]["word"]) == ("spiking", "muddy")
    found = command("neighbours", "cat", "--corpus", text_file, "--model", "beagle", "--json")
    assert (found["backend"], found["neighbours"][0]["word"]) == ("ideal", "dog")
    Path("stops").write_text("cat\n")
    found = command("neighbours", "the", "--corpus", text_file, "--stop-words", "stops", "--json")
    assert "cat" not in {each["word"] for each in found["neighbours"]}
    status, message = command("neighbours", "bnak", "--memory", "saved")
    assert (status, "Did you mean 'bank'" in message) == (2, True)


@pytest.mark.parametrize(
    ("norms", "least"),
    [(None, 0.80), ("finkelstein2002_ws353.csv", 0.63), ("hill2015_simlex999.csv", 0.36)],
)
def test_the_exact_model_on_wordnet(wordnet, norms, least):
    if norms and not NORMS.exists():
        pytest.skip("The norms are not here")
    options = {"corpus": wordnet, "human": norms and NORMS / norms, "backend": "ideal"}
    summary = lab.run("word-similarity", "instances-exact", **options, **QUIET).summary.dropna(
        subset="model"
    )
    assert stats.spearmanr(summary["model"], summary["human"])[0] > least


def test_spikes_order_both_senses_and_prototypes_only_the_rare():
    design = {"subjects": 2, "trials": 2, **QUIET}
    result = lab.run("homonym-priming", **design)
    assert result.summary["human"].isna().all()
    assert priming.ordering(result)["ordered"].tolist() == [1, 1]
    rival = lab.run("homonym-priming", "random-indexing", backend="ideal", **design)
    assert priming.ordering(rival)["ordered"].tolist() == [0, 1]


def test_categories_cluster_in_spikes():
    cosines = taxonomy.similarities("instances", "spiking", 1, {})
    shuffle = np.random.default_rng(0).permutation(len(cosines))
    assert taxonomy.clustered(cosines) >= 27
    assert taxonomy.clustered(cosines[shuffle][:, shuffle]) == 0


def test_subtraction_moves_the_best_fit_to_the_first_order():
    best = orders.fits(seed=1, sentences=1500).set_index(["weight", "subtraction"])["best"]
    assert (set(best[0]), set(best[0.4])) == ({"second"}, {"first"})
