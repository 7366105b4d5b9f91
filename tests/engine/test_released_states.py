import hashlib

import nengo
import pytest

import cogvsa


def learning(rules):
    with nengo.Network(seed=1) as network:
        given, a, b = nengo.Node(0.5), nengo.Ensemble(20, 1), nengo.Ensemble(20, 1)
        nengo.Connection(given, a)
        learned = nengo.Connection(
            a,
            b,
            solver=nengo.solvers.LstsqL2(weights=len(rules) > 1),
            learning_rule_type=[getattr(nengo, rule)() for rule in rules],
        )
        if rules[0] == "PES":
            nengo.Connection(b, learned.learning_rule[0])
        nengo.Probe(b, synapse=0.01)
    return network


# A saved state is restored only into the plan that made it. The rest of its digest is of weights,
# which are rounded differently on other processors.
@pytest.mark.parametrize(
    ("rules", "released"),
    [
        (["PES"], "8cb4a4"),
        (["Voja"], "5274a5"),
        (["PES", "BCM"], "756913"),
        (["BCM", "Oja"], "e56f5f"),
    ],
)
def test_plans_are_those_of_the_first_release_so_that_its_states_are_restored(rules, released):
    with cogvsa.Simulator(learning(rules), progress_bar=False) as simulator:
        assert hashlib.md5(simulator._plan.instructions.data).hexdigest().startswith(released)
