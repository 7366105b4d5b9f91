import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import cogvsa
from cogvsa import Step, lab
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.lab.plots.layers import lay_out
from cogvsa.lab.runs.example import Example
from cogvsa.language.flow import links, roles
from cogvsa.tasks import Hanoi
from cogvsa.tasks.matrices import Matrices


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_a_raster_has_a_mark_for_each_spike(recording, odd):
    (axes,) = lab.plot_spikes(recording, odd).axes
    times, neurons = axes.lines[0].get_data()
    assert len(times) == recording.rasters[odd].sum() > 100
    for neuron, train in enumerate(recording.spikes[odd]):
        np.testing.assert_array_equal(times[neurons == neuron], train)


def test_similarity_names_what_was_held_in_order(recording, odd):
    figure = lab.plot_similarity(recording, odd)
    assert texts(figure) == ["red", odd]
    times, dots = figure.axes[0].lines[0].get_data()
    np.testing.assert_allclose(dots, recording.similarity(odd)["red"].loc[times])
    among = recording.model.space.symbols.subset(["red"])
    assert texts(lab.plot_similarity(recording, odd, among=among)) == ["red"]


def test_the_timeline_has_each_firing_and_the_rules_that_never_fired(recording, odd):
    (axes,) = lab.plot_rules(recording).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == [odd, "never"]
    fired, never = ([path.get_extents() for path in row.get_paths()] for row in axes.collections)
    expected = [(firing.start, firing.end) for firing in recording.firings]
    np.testing.assert_allclose([(bar.x0, bar.x1) for bar in fired], expected)
    assert (len(fired), never) == (1, [])


def test_plots_go_into_a_users_own_axes_and_keep_names_as_text(recording, odd):
    figure = Figure()
    top, middle, bottom = figure.subplots(3, sharex=True)
    assert lab.plot_spikes(recording, odd, ax=top) is figure
    lab.plot_similarity(recording, odd, ax=middle)
    lab.plot_rules(recording, ax=bottom)
    assert bottom.get_xlim() == pytest.approx((0, 0.6))
    # Matplotlib would fail on the name if it took it for mathematics.
    for each in (figure, lab.plot_trial(recording), lab.plot_model(recording.model)):
        each.savefig(io.BytesIO(), format="svg")


def test_an_example_is_drawn_like_its_recording(recording, odd):
    example = Example.of(recording, "")
    assert texts(lab.plot_similarity(example)) == texts(lab.plot_similarity(recording))
    assert [axes.get_title("left") for axes in lab.plot_spikes(example).axes] == [odd]


def test_a_binding_is_named_once():
    m = cogvsa.Model(128)
    colours, shapes = m.vocabulary(["red"]), m.vocabulary(["disc"])
    m.always(m.memory("scene").add(m.input("seen", colours * shapes)))
    m.input("colour", colours), m.input("shape", shapes)
    trial = [Step(0.3, seen="red * disc", colour="red", shape="disc")]
    assert texts(lab.plot_similarity(cogvsa.simulate(m, trial, "ideal"), "scene")) == ["red * disc"]


def test_mistakes_are_named(model, recording):
    with pytest.raises(MismatchError, match="spikes=True"):
        lab.plot_spikes(cogvsa.simulate(model, [Step(0.01)], "ideal", spikes=True))
    with pytest.raises(UnknownNameError, match="Did you mean 'word'"):
        lab.plot_similarity(recording, "wrod")
    with pytest.raises(MismatchError, match="holds one part, not 4"):
        lab.plot_similarity(recording, ax=Figure().subplots())
    with pytest.raises(MismatchError, match="not a list"):
        lab.plot_trial([recording])
    with pytest.raises(InvalidValueError, match="not 0"):
        lab.plot_model(cogvsa.Model())


def test_values_are_told_from_tests():
    m = cogvsa.Model()
    a, b, go = (m.input(name, ["x"]) for name in ("a", "b", "go"))
    held, out = m.memory("held"), m.cleanup("out", among=["x"])
    m.when(go.present(), held.set(held + a.only_if(b.present())))
    m.rule("say", b.present(), out.set(held))
    assert set(links(m)) == {
        ("a", "held", "value"),
        ("held", "held", "value"),
        ("b", "held", "test"),
        ("go", "held", "test"),
        ("held", "out", "value"),
    }
    assert roles(m.rules[0]) == {"tests": {"b"}, "reads": {"held"}, "writes": {"out"}}


@pytest.mark.parametrize("seed", range(5))
def test_a_layout_leads_rightwards_and_keeps_nodes_apart(seed):
    pairs = np.random.default_rng(seed).integers(12, size=(25, 2)).tolist()
    edges = list(dict.fromkeys((a, b) for a, b in pairs if a != b))
    layout = lay_out(range(15), edges)
    for edge, route in layout.routes.items():
        assert {route[0], route[-1]} == set(edge)
        assert set(np.diff([layout.places[station][0] for station in route])) == {1}
    places = sorted(layout.places[node] for node in range(15))
    assert (np.diff(places, axis=0).max(axis=1) > 0.999).all()


@pytest.mark.parametrize(("name", "task"), [("subgoals", Hanoi(3)), ("rule-induction", Matrices())])
def test_a_built_in_models_diagram_names_its_parts_and_rules_inside_the_figure(name, task):
    model = lab.models()[name].build(task)
    figure = lab.plot_model(model)
    # The eight counts of faults share the first one's box.
    merged = {f"faults of choice {i}" for i in range(1, 8)}
    assert {*model.parts, *(rule.name for rule in model.rules)} - merged <= set(texts(figure))
    assert not merged & set(texts(figure))
    figure.draw_without_rendering()
    for text in figure.axes[0].texts:
        assert all(figure.bbox.contains(*corner) for corner in text.get_window_extent().corners())
