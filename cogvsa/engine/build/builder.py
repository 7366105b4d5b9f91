import contextlib
from nengo.builder import Model


def quiet_machine():
    return contextlib.nullcontext()


def build_model(network, dt, model, progress_bar, threads):
    model = model or Model(dt=float(dt))
    if network is not None:
        model.build(network)
    return model
