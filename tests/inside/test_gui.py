"""nengo-gui's own server and components, sent the messages that its page sends."""

import html
import socket
import struct
import time
import urllib.request

import numpy as np
import pytest

import cogvsa
from cogvsa.cli import main
from cogvsa.lab.inspection.bench import Bench, harmless
from cogvsa.lab.inspection.gui import HOST, serving


def run_until(page, seconds):
    control = page.components[0]
    control.message("continue")
    while control.time < seconds:
        assert page.error is None, page.error["trace"]
        time.sleep(0.01)
    control.message("pause")


def test_inputs_are_driven_and_parts_are_read(model, odd):
    with serving(model) as (server, thread):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(str(server.get_url())) as response:
            assert "<img src=x" not in response.read().decode()
        (page,) = server.pages
        views = {each.label: each for each in page.components if hasattr(each, "label")}
        word, held = views["word"], views[harmless(odd)]

        for text, verdict in [("ice cream", "good"), ("rde", "bad"), ("3 * red", "bad")]:
            word.message(f":check only:{text}")
            assert word.data.pop() == f"{verdict}_pointer"
        word.message("ice cream")
        run_until(page, 0.01)
        views["level"].message("0,0.7")
        run_until(page, page.components[0].time + 0.25)

        assert isinstance(page.sim, cogvsa.Simulator)
        shown = {item[4:]: float(item[:4]) for item in word.data[-1].split(" ")[1].split(";")}
        assert shown[harmless("ice cream")] == pytest.approx(1, abs=0.1)
        dots = np.mean([[*map(float, held.data[-i][:-1].split(",")[2:])] for i in range(1, 30)], 0)
        assert dots.argmax() == 1
        assert dots[1] == pytest.approx(1, abs=0.2)
        assert struct.unpack("<2f", views["twice"].data[-1])[1] == pytest.approx(1.4, abs=0.02)
        assert html.escape(odd) in views["rules"].data[-1]
    assert not thread.is_alive()


def test_the_names_in_another_algebra_are_on_the_same_scale():
    m = cogvsa.Model(64, algebra="map")
    m.signal("both", m.input("word", ["a", "b"]) * "b")
    symbols = Bench(m).ports["both"].outputs["default"][1]
    assert np.linalg.norm([*symbols.vectors, symbols.parse("a*b").v], axis=1) == pytest.approx(1)


def test_the_command_refuses_a_port_in_use(capsys):
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SystemExit, match="2"):
            main(["gui", "subgoals", "--set", "dimensions=32", "--port", str(port), "--no-browser"])
    assert f"Port {port} is taken" in capsys.readouterr().err
