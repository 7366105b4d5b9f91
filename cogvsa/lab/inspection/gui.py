"""Opens a model in nengo-gui, to drive it by hand and watch it run."""

import math
import sys
import tempfile
import threading
import warnings
import webbrowser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogvsa.compiler.lesions import Lesions
from cogvsa.errors import InvalidValueError
from cogvsa.extras import import_extra
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.inspection.specimens import ModelLike, find_specimen
from cogvsa.lab.plots.diagram import chosen_parts
from cogvsa.language import Model
from cogvsa.language.model import RULES
from cogvsa.tasks import Parameters

if TYPE_CHECKING:
    from cogvsa.lab.inspection.bench import Bench

#: nengo-gui runs whatever Python its visitor sends, so it listens to this machine alone.
HOST = "127.0.0.1"
#: Read-outs that are open at the start, unless the user chooses. Each slows the simulation.
OPEN = 12
#: A pointer with more symbols than this is shown as a cloud of words, not as curves.
CURVES = 6
#: The share of the window's width that the network takes, beside the read-outs.
NETWORK = 0.28
#: The share of its height that the time controls leave free.
FREE = 0.86


def open_gui(
    model: ModelLike,
    parts: Iterable[str] | None = None,
    *,
    experiment: str | Experiment[Any] | None = None,
    parameters: Parameters | None = None,
    seed: int = 0,
    lesions: Lesions | None = None,
    port: int = 0,
    browser: bool = True,
) -> None:
    """Show a model's neurons in nengo-gui, until its page is closed or Python is interrupted.

    Each input gets a control, each other part a read-out, and cogvsa's engine runs them.

    Parameters
    ----------
    model
        A `Model`; or a theory, a built-in model's or experiment's name or a Python file.
    parts
        Those whose read-outs are open at the start; by default the last 12.
    experiment, parameters
        For a theory: whose task it is built for, and values in place of the fitted ones.
    seed, lesions
        As for `compile`.
    port
        On this machine; 0 takes any that is free.
    browser
        Whether to open the page. Its address is printed in any case.
    """
    one = find_specimen(model, experiment, parameters, seed)
    with serving(one.model, parts, seed=one.seed, lesions=lesions, port=port) as (server, thread):
        print(f"nengo-gui is at {server.get_url()}", file=sys.stderr, flush=True)
        if browser:
            # Other users can read a command line, so this address works only once.
            webbrowser.open(str(server.get_url(token="one-time")))
        with suppress(KeyboardInterrupt):
            while thread.is_alive():
                thread.join(0.2)


@contextmanager
def serving(
    model: Model,
    parts: Iterable[str] | None = None,
    *,
    seed: int = 0,
    lesions: Lesions | None = None,
    port: int = 0,
) -> Iterator[tuple[Any, threading.Thread]]:
    """nengo-gui's server for a model, and the thread in which it runs."""
    from cogvsa.lab.inspection.bench import Bench

    if not 0 <= port < 2**16:
        raise InvalidValueError(f"There is no port {port}. Give 1 to 65535, or 0 for any.")
    gui = import_extra("nengo_gui", "gui")
    bench = Bench(model, seed, lesions)
    others = [name for name in bench.ports if name not in model.inputs]
    shown = others[-OPEN:] if parts is None else chosen_parts(parts, list(bench.ports), "part")
    controls = [name for name in model.inputs if name in bench.ports]
    # nengo-gui resets sys.stdout after a build, which would cut a notebook off from its output.
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stdout):
        layout = Path(folder, "layout.cfg")
        lines = _layout(bench, controls, list(dict.fromkeys(controls + shown)))
        layout.write_text("\n".join(lines), encoding="utf-8")
        names = {f"port{i}": each for i, each in enumerate(bench.ports.values())}
        names |= {"model": bench.network, "neurons": bench.neurons}
        try:
            with warnings.catch_warnings(action="ignore"):
                server = gui.guibackend.GuiServer(
                    gui.guibackend.ModelContext(locals=names),
                    gui.guibackend.GuiServerSettings((HOST, port)),
                    gui.page.PageSettings(str(layout), "cogvsa", gui.components.NoEditor),
                )
        except (RuntimeError, PermissionError):
            raise InvalidValueError(f"Port {port} is taken. Give another, or 0 for any.") from None
        thread = threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield server, thread
        finally:
            server.shutdown()
            for page in list(server.pages):
                page.finished, page.sim = True, None
            thread.join()
            server.wait_for_shutdown(1)
            for binding in server.bindings:
                binding.socket.close()


def _layout(bench: "Bench", controls: list[str], shown: list[str]) -> Iterator[str]:
    """The lines of nengo-gui's layout file. It runs them as Python, so they hold no user's text."""
    uids = {name: f"port{i}" for i, name in enumerate(bench.ports)}
    yield "_viz_config[model].has_layout = True"
    yield from _configured("neurons", pos=(NETWORK / 2, 0.5), size=(NETWORK / 9, 0.1))
    for x, names in ((0.14, controls), (0.86, [name for name in uids if name not in controls])):
        for i, name in enumerate(names):
            size = NETWORK / 12, min(0.03, 0.2 / len(names))
            yield from _configured(uids[name], pos=(x * NETWORK, (i + 0.4) / len(names)), size=size)
    across = math.ceil(math.sqrt(0.75 * len(shown))) or 1
    width, height = (1 - NETWORK) / across, FREE / (math.ceil(len(shown) / across) or 1)
    for i, name in enumerate(shown):
        view, share = f"_viz_{i}", 0.8
        if name == RULES:
            yield f"{view} = nengo_gui.components.HTMLView({uids[name]})"
        elif name in bench.spans:
            kind = "Slider" if name in controls else "Value"
            low, high = map(float, bench.spans[name])
            yield f"{view} = nengo_gui.components.{kind}({uids[name]})"
            yield from _configured(view, min_value=round(low, 2), max_value=round(high, 2))
        elif name in controls or len(bench.ports[name].outputs["default"][1]) > CURVES:
            yield f"{view} = nengo_gui.components.Pointer({uids[name]}, args='default')"
            yield from _configured(view, max_size=28)
        else:
            # Its legend hangs outside it, on the right.
            share = 0.6
            yield f"{view} = nengo_gui.components.SpaSimilarity({uids[name]}, args='default')"
            yield from _configured(view, min_value=-0.5, max_value=1.5)
        row, column = divmod(i, across)
        x, y = NETWORK + (column + share / 2) * width, (row + 0.5) * height
        yield from _configured(view, x=x, y=y, width=share * width / 2, height=0.42 * height)


def _configured(uid: str, **settings: float | tuple[float, float]) -> Iterator[str]:
    return (f"_viz_config[{uid}].{name} = {value}" for name, value in settings.items())
