"""Lowering of PES, BCM, Oja and Voja."""

from nengo.builder import Operator, Signal
from nengo.builder.learning_rules import SimBCM, SimOja, SimPES, SimVoja

from ..kernels.tables import Code, Rule
from .draft import At, Draft, Instruction
from .graph import Role

RULES = {SimPES: Rule.PES, SimBCM: Rule.BCM, SimOja: Rule.OJA, SimVoja: Rule.VOJA}

_PART = 16384  # weights in one instruction


def lower_rule(op: Operator, weights: Signal, draft: Draft) -> None:
    """Nengo applies the change from the previous step, so the rule's inputs are delayed."""

    def delayed(signal: Signal) -> range:
        state, drive = draft.graph.add_states(signal.size, 0.0, Role.PINNED_STATE)
        draft.graph.link(drive, draft.read(signal))
        return state

    rule, (rows, columns) = RULES[type(op)], weights.shape
    rate = op.learning_rate * draft.dt
    pre = delayed(op.pre_decoded if rule == Rule.VOJA else op.pre_filtered)
    post = third = delayed(op.error if rule == Rule.PES else op.post_filtered)
    if rule in (Rule.BCM, Rule.VOJA):
        third = delayed(op.theta if rule == Rule.BCM else op.learning_signal)
    height = max(_PART // columns, 1)
    for row in range(0, rows, height):
        count = min(height, rows - row)
        parameters = [-rate / columns if rule == Rule.PES else rate]
        if rule in (Rule.OJA, Rule.VOJA):
            parameters += [op.beta] if rule == Rule.OJA else list(op.scale[row : row + count])
        inputs = (At(pre[0]), At(post[row]), At(third[0 if rule == Rule.VOJA else row]))
        matrix = At(draft.stored[weights][row * columns])
        operands = (rule, matrix, count, columns, *inputs, draft.coefficients.add(parameters))
        cost = count * (2 + 0.15 * columns)
        draft.instructions.append(Instruction(code=Code.LEARN, operands=operands, cost=cost))
