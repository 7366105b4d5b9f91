"""What only Loihi has. The models that it shares with the other backends are in conformance/."""

import json
import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import sparse

import cogvsa
from cogvsa import CogvsaError, Model, Step, Subject
from cogvsa.backends.loihi import ChipLimitError, HostSignal, HostWarning, boards, layout
from cogvsa.backends.traces import SpikingTraces
from cogvsa.cli import main
from cogvsa.lab.runs.plans import plan
from cogvsa.vectors.traces import TraceMemory, unit_rows

emulator = pytest.mark.skipif(not find_spec("nengo_loihi"), reason="needs the extra 'loihi'")
TRIAL = [Step(0.06, word="a", key="b"), Step(0.04, key="b")]


def mixed(dimensions=16):
    """Neurons, relays, filters and noise, with several synapses on one population."""
    m = Model(dimensions)
    words = m.vocabulary(["a", "b", "c"])
    word, key, held = m.input("word", words), m.input("key", words), m.memory("held")
    m.when(word.present(), held.set(word * key))
    m.cleanup("answer", held * ~key + m.noise("noise", 0.05), among=words, repeats=False)
    return m


def learner():
    m = Model(16)
    cue, word = m.input("cue", ["a", "b"]), m.input("word", ["a", "b"])
    links = m.associations("links", ["a", "b"], among=["a", "b"])
    m.when(word.present(), links.learn(cue, word))
    m.cleanup("answer", links.recall(cue), among=["a", "b"])
    return m


def loaded_model(subject):
    subject.run([[Step(0.005)]])
    return subject._machine._board.loaded.model


def test_without_the_extra_the_message_gives_the_command(monkeypatch, capsys):
    monkeypatch.setattr(boards, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="2"):
        main(["hanoi", "0", "2", "--backend", "loihi"])
    assert 'pip install ".[loihi]"' in capsys.readouterr().err


def test_numpy_2_is_refused_with_the_same_command(monkeypatch):
    m = mixed()
    monkeypatch.setattr(boards, "find_spec", lambda name: True)
    monkeypatch.setattr(np, "__version__", "2.1.0")
    with pytest.raises(CogvsaError, match=r"NumPy 1.26, not 2.1.0.*\[loihi\]"):
        Subject(m, "loihi")


def test_only_inputs_and_readouts_pass_through_the_host():
    placed = layout(mixed(), watch=["answer"])
    assert placed.host == [
        HostSignal("word", "input", 16, 0),
        HostSignal("key", "input", 16, 0),
        HostSignal("answer", "readout", 0, 16),
    ]
    assert "readout 'answer': 16 from the chip" in repr(placed)
    assert sum(placed.cores_by_part.values()) == pytest.approx(placed.cores)


def test_learning_is_reported_as_the_hosts_work():
    computed = [signal for signal in layout(learner()).host if signal.computed]
    assert computed == [HostSignal("links", "learning", 16, 48)]


@pytest.mark.parametrize(
    ("words", "limit"),
    [(4200, "4,200 input axons, and a core has 4,096"), (3500, "synapse memory")],
)
def test_a_unit_that_outgrows_a_core_is_refused_by_part_and_limit(words, limit):
    m = Model(16)
    symbols = m.vocabulary([f"word {number}" for number in range(words)])
    m.signal("any", m.input("go", range=(0, 1)).only_if(m.input("word").members(symbols).present()))
    with pytest.raises(ChipLimitError, match=f"'any'.*{limit}"):
        layout(m)


@pytest.mark.parametrize(("dimensions", "needs"), [(320, "neurons"), (208, "at 1,024 to a core")])
def test_a_model_that_outgrows_the_chips_is_refused(monkeypatch, dimensions, needs):
    monkeypatch.setattr(cogvsa.backends.loihi.layouts, "MOST_CHIPS", 1)
    with pytest.raises(ChipLimitError, match=f"1 chips? of 128 cores.*{needs}"):
        layout(mixed(dimensions))


@emulator
def test_every_spike_is_that_of_the_stock_emulator(monkeypatch):
    with Subject(mixed(), "loihi", spikes=1000) as subject:
        (ours,) = subject.run([TRIAL], [5])
        from nengo_loihi.emulator import EmulatorInterface

        def stock(board, seed):
            with np.errstate(invalid="ignore"):
                return EmulatorInterface(board.loaded.model, seed)

        monkeypatch.setattr(boards.Emulation, "_connect", stock)
        (theirs,) = subject.run([TRIAL], [5])
    for name in "held", "answer":
        assert ours.rasters[name].sum() > 1000
        assert np.array_equal(ours.rasters[name], theirs.rasters[name])
    for name in ours.parts:
        assert np.array_equal(ours[name], theirs[name])


@emulator
def test_the_layout_is_what_nengo_loihi_allocates_and_the_chip_can_hold():
    m = mixed(64)
    planned, subject = layout(m), Subject(m, "loihi")
    model = loaded_model(subject)
    from nengo_loihi.builder.discretize import bias_to_manexp
    from nengo_loihi.hardware import allocators, nxsdk_objects, validate

    board = allocators.GreedyInterchip()(model, n_chips=planned.chips)
    validate.validate_board(board)
    cores = [core for chip in board.chips for core in chip.cores]
    assert (board.n_chips, len(cores)) == (planned.chips, planned.cores)
    assert sum(core.n_synapses for core in cores) == planned.synapses
    assert max(len(core.vth_cfgs) for core in cores) < nxsdk_objects.MAX_VTH_CFGS
    for block, core in zip(model.blocks, planned.placed, strict=True):
        assert [used for used, _ in block.utilization().values()] == [*core.used.values()][:4]
        mantissas, exponents = bias_to_manexp(block.compartment.bias)
        assert np.array_equal(mantissas << exponents, block.compartment.bias)
        assert not (block.compartment.vth % 64).any()
        for synapse in block.synapses:
            weights = np.hstack(synapse.weights) / synapse.synapse_cfg.scale
            assert np.abs(weights).max() < 256
            assert not (weights % 2**synapse.synapse_cfg.shift_bits).any()


@emulator
def test_a_board_is_loaded_connected_run_and_closed(monkeypatch):
    m = mixed()
    expected = cogvsa.simulate(m, TRIAL, "loihi")
    from nengo_loihi import hardware
    from nengo_loihi.emulator import EmulatorInterface

    monkeypatch.setattr(hardware, "HAS_NXSDK", False)
    with pytest.raises(CogvsaError, match="NxSDK"):
        Subject(m, "loihi-chip")
    made = []

    class StandIn(EmulatorInterface):
        def __init__(self, model, use_snips, seed, n_chips):
            with np.errstate(invalid="ignore"):
                super().__init__(model, seed)
            self.connected, self.settings = False, (use_snips, n_chips)
            made.append(self)

        def connect(self):
            self.connected = True

        def host2chip(self, spikes, errors):
            times = [time for _, time, _ in spikes]
            assert self.connected
            assert times == sorted(times)
            super().host2chip(spikes, errors)

    monkeypatch.setattr(hardware, "HAS_NXSDK", True)
    monkeypatch.setattr(hardware, "HardwareInterface", StandIn)
    assert np.array_equal(cogvsa.simulate(m, TRIAL, "loihi-chip")["held"], expected["held"])
    assert [(board.settings, board.closed) for board in made] == [((False, 1), True)]


@emulator
def test_the_hosts_work_is_warned_of_and_nothing_else():
    with pytest.warns(HostWarning, match="learning of 'links'"):
        Subject(learner(), "loihi")
    with warnings.catch_warnings(action="error", category=UserWarning):
        cogvsa.simulate(mixed(), TRIAL, "loihi")


@emulator
def test_a_memory_holds_and_fades_slowly_despite_coarse_rates():
    m = Model(16)
    word = m.input("word", ["a", "b"])
    held, fading = m.memory("held", ["a", "b"]), m.memory("fading", ["a", "b"], decay=20)
    m.when(word.present(), held.set(word), fading.set(word))
    recording = cogvsa.simulate(m, [Step(0.3, word="a"), Step(5)], "loihi")
    left = [recording.similarity(name)["a"].iloc[-20:].mean() for name in ("held", "fading")]
    assert left == pytest.approx([1, np.exp(-5 / 20)], abs=0.06)


@emulator
def test_a_rule_that_keeps_winning_is_not_interrupted():
    m = Model(16)
    state = m.buffer("state", ["first", "second"], initial="first")
    m.rule("step", state.matches("first"), state.set("second"))
    m.rule("route", state.matches("second"), m.channel("out", ["a"]).set(m.input("word", ["a"])))
    for seed in range(3):
        firings = cogvsa.simulate(m, [Step(1.5, word="a")], "loihi", seed, watch=[]).firings
        assert [firing.rule for firing in firings] == ["step", "route"]
        assert firings[-1].end == 1.5


@emulator
def test_a_filter_slower_than_the_chips_decays_is_kept_or_refused():
    m = Model(16)
    x = m.input("x", range=(0, 1))
    for seconds in 2.7, 10:
        m.signal(str(seconds), x.filtered(seconds))
    recording = cogvsa.simulate(m, [Step(4, x=1)], "loihi")
    for seconds in 2.7, 10:
        reached = recording[str(seconds)][-20:].mean()
        assert reached == pytest.approx(1 - np.exp(-3.94 / seconds), abs=0.015)
    m.signal("slowest", x.filtered(100))
    with pytest.raises(ChipLimitError, match=r"'slowest'.*100 s.*30 s at most"):
        Subject(m, "loihi")


@emulator
def test_a_sum_that_wraps_round_is_an_error_and_not_a_result():
    m = Model(16)
    total = m.memory("total", ["a"], load=1)
    m.always(total.integrate(m.input("word", ["a"]), over=0.02))
    with pytest.raises(ChipLimitError, match="23 bits"):
        cogvsa.simulate(m, [Step(3, word="1.25 * a")], "loihi")


@emulator
def test_a_model_with_no_neurons_runs():
    m = Model(16)
    m.signal("double", 2 * m.input("x", range=(0, 1)))
    assert cogvsa.simulate(m, [Step(0.1, x=0.4)], "loihi").value("double") == pytest.approx(
        0.8, 0.01
    )


@emulator
@pytest.mark.parametrize("cues", [1, 2, 4])
def test_a_semantic_memory_gives_its_echo_and_nothing_when_silenced(cues):
    items = np.random.default_rng(cues).random((400, 12)) < 0.3
    memory = TraceMemory(sparse.csr_array(items), threshold=0.12)
    probes = np.eye(12).reshape(-1, cues, 12)
    echoes = SpikingTraces(memory, backend="loihi").echo(probes)
    assert (unit_rows(echoes) * unit_rows(memory.echo(probes))).sum(axis=1).min() > 0.97
    assert not SpikingTraces(memory, backend="loihi", silenced=1).echo(probes).any()


@emulator
def test_a_trace_follows_the_power_and_needs_all_of_its_cues():
    traces = SpikingTraces(TraceMemory(np.eye(2), threshold=0.12), backend="loihi")
    levels = np.array([0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95])
    echoes = traces.echo(np.c_[levels, np.sqrt(1 - levels**2)])[:, 0]
    assert echoes == pytest.approx(levels**3 * (levels > 0.12), rel=0.35)
    assert not traces.echo([np.eye(2)]).any()


@emulator
def test_the_command_solves_a_tower_and_reports_the_host(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["hanoi", "00", "22", "--backend", "loihi", "--json"])
    shown = capsys.readouterr()
    assert [(move["disk"], move["to"]) for move in json.loads(shown.out)["moves"]] == [
        (1, 1),
        (2, 2),
        (1, 2),
    ]
    assert "input 'disk': 64 to the chip" in shown.err
    assert "readout 'lift': 64 from the chip" in shown.err


@emulator
def test_a_plain_run_takes_a_design_that_the_emulator_can_finish():
    recall, towers = (plan(name, backend="loihi") for name in ("serial-recall", "hanoi"))
    assert (recall.subjects, recall.cohort.trials, len(recall.cohort.conditions)) == (6, 2, 1)
    assert (towers.subjects, towers.cohort.trials) == (1, 1)
