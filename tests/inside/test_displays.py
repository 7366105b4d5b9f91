from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

import cogvsa
from cogvsa import Parameter, Theory, lab
from cogvsa.backends.resources.report import Resources, Usage
from cogvsa.lab.reports.reproduction import Entry
from cogvsa.lab.runs.example import Example
from cogvsa.tasks.episodes import Reminding, parse_episode
from cogvsa.tasks.matrices import digit_problem
from cogvsa.vectors import Match


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.text, self.images = "", []
        self.feed(shown._repr_html_())

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attrs):
        if tag == "img":
            self.images.append(dict(attrs)["src"][:15])


@pytest.fixture(scope="module")
def result():
    return lab.run("serial-recall", backend="ideal", subjects=1, trials=1, example=False, workers=1)


def test_users_text_stays_text(model, recording, result, odd):
    for shown, figures in [
        (model, 1),
        (cogvsa.describe(model), 0),
        (Example.of(recording, odd), 1),
        (Theory(odd, odd, [Parameter(odd, 1, 0, 2, odd)], {}), 0),
        (replace(result, model=odd, saturated=[odd]), 1),
        (lab.Reproduction(Path(), [Entry(result.experiment, r, odd) for r in (result, None)]), 0),
        (Resources({odd: Usage(1, 2, 3, 4)}, 1.0), 0),
        (replace(digit_problem("XOR"), name=odd), 1),
        (lab.Retrieval([Match(odd, 0.5)], Reminding(odd, 0.1)), 0),
    ]:
        page = Page(shown)
        assert odd in page.text
        assert page.images == ["data:image/png;"] * figures
    assert Page(parse_episode('likes("<img src=x>", b)')).images == []


def test_a_plot_shows_without_pyplot(recording):
    assert lab.plot_rules(recording)._repr_png_().startswith(b"\x89PNG")


def test_a_result_shows_its_figures_of_agreement(result):
    spc = result.measures["spc"]
    for shown in (result, spc):
        assert f"{round(spc.predicted.rmse, 3):g}" in Page(shown).text


def test_a_model_of_any_size_shows():
    m = cogvsa.Model()
    assert "0 parts" in Page(m).text
    last = m.input("part 0", ["a"])
    for i in range(1, 200):
        last, before = m.memory(f"part {i}"), last
        m.rule(f"rule {i}", before.present(), last.set(before))
    page = Page(m)
    assert "200 parts, 199 rules" in page.text
    assert page.images == []
