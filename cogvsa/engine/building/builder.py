"""A builder that takes short cuts for the common objects and hands all others to Nengo's."""

import contextlib
import functools
import gc
from collections.abc import Iterator
from typing import Any

import nengo
import numpy as np
import threadpoolctl
from nengo.builder import Builder, Model
from nengo.cache import NoDecoderCache, get_default_decoder_cache
from nengo.solvers import LstsqL2, NoSolver
from nengo.transforms import Dense, NoTransform

from ..plan.linear import is_linear_filter
from ..plan.neuron_models import COMPILED_TYPES
from ..progress import reporting
from .connections import Connections
from .decoders import Decoders, is_plain
from .ensembles import Ensembles

_BYPASSED = (nengo.Ensemble, nengo.Connection, LstsqL2, Dense, NoTransform, *COMPILED_TYPES)


def _has_stock_builder(kind: type) -> bool:
    function = next((Builder.builders[c] for c in kind.__mro__ if c in Builder.builders), None)
    return str(getattr(function, "__module__", None)).startswith("nengo.builder.") and (
        ".tests." not in function.__module__
    )


class _QuickBuilder:
    """Stands in for `nengo.builder.Builder` while one model is built."""

    def __init__(self, model: Model, threads: int) -> None:
        self._ensembles, self.decoders = Ensembles(model), Decoders(model, threads)
        self.connections = Connections(model, self.decoders)
        self._stock: dict[type, bool] = {}
        self._inside_users = 0

    def build(self, model: Model, obj: Any, *arguments: Any, **options: Any) -> Any:
        kind = type(obj)
        if kind not in self._stock:
            self._stock[kind] = _has_stock_builder(kind)
        if not self._stock[kind]:
            # A user's builder may look at any weights built so far, or at those it asks for.
            self.connections.finish()
            self._inside_users += 1
            result = Builder.build(model, obj, *arguments, **options)
            self._inside_users -= 1
            return result
        if kind is nengo.Connection:
            if not self._inside_users and obj not in model.params and self.connections.build(obj):
                return None
        elif kind is nengo.Ensemble:
            if obj not in model.params and self._ensembles.build(obj):
                return None
        elif len(arguments) == 1 and options == {"mode": "update"} and is_linear_filter(obj):
            return self.connections.build_filter(obj, *arguments)
        elif len(arguments) == 2 and is_plain(obj) and obj is arguments[0].solver:
            solution = self.decoders.request(*arguments)
            self.decoders.finish()
            return solution.points, solution.decoders.copy(), solution.info
        result = Builder.build(model, obj, *arguments, **options)
        if isinstance(obj, nengo.Network):  # by now, most functions of its ensembles are known
            self.decoders.dispatch()
        return result


@functools.cache
def _thread_pools() -> Any:
    """Finding the loaded libraries takes as long as a tiny build, so it is done once."""
    return threadpoolctl.ThreadpoolController()


@contextlib.contextmanager
def quiet_machine() -> Iterator[None]:
    """Hold off what slows a build: collecting among its many live objects, and BLAS's threads.

    With one BLAS thread the weights are also the same, bit for bit, on any number of cores.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        if collecting:
            gc.enable()


def build_model(
    network: nengo.Network | None, dt: float, model: Model | None, progress_bar: Any, threads: int
) -> Model:
    """Build `network`, if any. A model that is given keeps its own builder and decoder cache."""
    quick = None
    if model is None:
        # Solving with the default solver is about as quick as reading Nengo's cache.
        solvers = (
            ()
            if network is None
            else {id(c.solver): c.solver for c in network.all_connections}.values()
        )
        slow = not all(is_plain(solver) or type(solver) is NoSolver for solver in solvers)
        cache = get_default_decoder_cache() if slow else NoDecoderCache()
        model = Model(dt=float(dt), label=f"{network}, dt={dt:f}", decoder_cache=cache)
        if nengo.rc.float_dtype == np.float64 and all(map(_has_stock_builder, _BYPASSED)):
            quick = model.builder = _QuickBuilder(model, threads)
    if network is not None:
        total = len(network.all_objects) + 1 if progress_bar else 1
        with reporting(progress_bar, "Building", "Build", total) as report:
            if report is not None:
                members = tuple(network.objects)
                model.build_callback = lambda obj: isinstance(obj, members) and report(1)
            with contextlib.closing(quick.decoders) if quick else contextlib.nullcontext():
                model.build(network)
                if quick is not None:
                    quick.connections.finish()
    if quick is not None:
        model.builder = Builder()
    return model
