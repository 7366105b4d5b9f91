"""Range inference: the values that each expression can take.

The model's algebra is run on a sample of plausible inputs, with random writes to its stores, until
the stores' contents have settled. Unlike a bound, this is tight for long sums and chains of
bindings, and it notices correlated operands and vectors with one large component.
"""

import math

import numpy as np

from cogvsa.compiler.tunings import SPREADS
from cogvsa.compiler.writes import Writes
from cogvsa.errors import InvalidValueError
from cogvsa.language import Channel, Cleanup, Expression, Memory, Model, Noise, Part, Signal
from cogvsa.language import expressions as ex
from cogvsa.language.associations import Associations, Pairing, Recall
from cogvsa.language.decision import Accumulated
from cogvsa.language.mapping import Strength
from cogvsa.language.parts import Previous
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed

SAMPLES = 128
#: Rounds of random writes, where stores feed each other.
ROUNDS = 32
#: A memory that is added to, and declares no load, has room for this many pointers.
DEFAULT_LOAD = 4
#: Thresholds on a leaky memory are set for a symbol that has faded to this share.
_FADED = 0.7


class Ranges:
    """Samples of every expression's value, and the strength of one symbol within it."""

    def __init__(self, model: Model, writes: Writes) -> None:
        self.space, self.writes = model.space, writes
        parts = [*model.parts.values()]
        parts += [part.source for part in parts if isinstance(part, Cleanup)]  # type: ignore[misc]
        self._written = {p.name: p for p in parts if isinstance(p, Memory | Channel | Associations)}
        self._content = {name: np.zeros((SAMPLES, p.size)) for name, p in self._written.items()}
        self._samples: dict[str, Array] = {}
        self._round = 0
        self._settle()
        self._strengths = dict.fromkeys(self._written, math.inf)
        for _ in self._written:
            for name, part in self._written.items():
                if self._strengths[name] == math.inf:
                    self._strengths[name] = self._written_strength(part)

    def samples(self, term: Expression) -> Array:
        """Plausible values, of shape (SAMPLES, size). Rows of different terms go together."""
        if term.key not in self._samples:
            self._samples[term.key] = np.broadcast_to(self._evaluate(term), (SAMPLES, term.size))
        return self._samples[term.key]

    def length(self, term: Expression) -> float:
        """The greatest length of a pointer, or magnitude of a number."""
        return float(self._lengths(self.samples(term)).max())

    def typical(self, term: Expression) -> float:
        """The RMS length, while it is not empty."""
        return _rms(self._lengths(self.samples(term)))

    def strength(self, term: Expression) -> float:
        """The dot product of a pointer with the weakest symbol that it holds."""
        return min(self._strength(term), self.length(term)) or 1.0

    def fades(self, term: Expression) -> bool:
        """Whether it follows a leaky memory."""
        parts = self.writes.reads(term).values()
        leaky = (isinstance(p, Memory | Associations) and p.decay for p in parts)
        return not term.discrete and any(leaky)

    def faintest(self, term: Expression) -> float:
        """The strength that thresholds are set for."""
        return self.strength(term) * (_FADED if self.fades(term) else 1.0)

    def is_clean(self, term: Expression) -> bool:
        """Whether it holds one symbol at a time, with little else."""
        return self.typical(term) < 1.2 * self.strength(term)

    def _lengths(self, rows: Array) -> Array:
        unit = self.space.unit if rows.shape[1] > 1 else 1.0
        return np.asarray(np.linalg.norm(rows, axis=1) / unit)

    def _rng(self, term: Expression) -> np.random.Generator:
        return np.random.default_rng(derive_seed(term.key, self._round))

    def _pick(self, term: Expression, rows: Array) -> Array:
        """Rows in random order, each about as often as any other."""
        return np.asarray(
            rows[self._rng(term).permutation(max(SAMPLES, len(rows)))[:SAMPLES] % len(rows)]
        )

    def _evaluate(self, term: Expression) -> Array:
        of, algebra, unit = self.samples, self.space.algebra, self.space.unit
        match term:
            case ex.Constant():
                return term.value
            case ex.Sum():
                return sum(map(of, term.terms), np.zeros(term.size))
            case ex.Scaled():
                return term.factor * of(term.source)
            case ex.Inverse():
                return algebra.inverse(of(term.source))
            case ex.Mapped() if term.discrete:
                return term.of(of(term.source))
            case ex.Mapped():
                return np.asarray(of(term.source) @ term.matrix.T)
            case ex.Bind():
                return algebra.bind(of(term.left), of(term.right))
            case ex.Product():
                return np.asarray(of(term.factor) * of(term.source))
            case ex.Dot():
                dots = (of(term.left) * of(term.right)).sum(axis=1, keepdims=True) / unit**2
                # Matches are rare in a sample, but they are what a comparison is for.
                match = self.typical(term.left) * self.typical(term.right)
                dots[:16] = match
                dots[:8] = match if term.left.key == term.right.key else -match
                return self._pick(term, dots)
            case ex.Members():
                return self._subsets(term)
            case ex.Normalised():
                return algebra.normalise(of(term.source), term.size)
            case ex.Applied():
                return term.of(np.clip(of(term.source), *self.domain(term)))
            case ex.Relayed() | Signal():
                return of(term.source)
            case Strength():
                # Noise adds to it, since only its upward swings are passed on.
                return self._pick(term, np.linspace(0, 1.1 + term.mapping.noise, 16)[:, None])
            case Accumulated():
                # It runs on past the bound until the race is called off.
                return self._pick(term, np.linspace(0, 1.5, 16)[:, None])
            case Previous():
                return of(term.store)
            case Cleanup():
                return self._pick(term, term.outputs)
            case Noise() if not term.scalar:
                return self._rng(term).normal(0, term.sd * unit, (SAMPLES, term.size))
            case Pairing():
                return self.typical(term.cue) * of(term.target)
            case Recall():
                return self.typical(term.cue) * self._pick(term, of(term.links))
            case Memory() | Channel() | Associations() if not term.scalar:
                return self._content[term.name]
        assert isinstance(term, Part)
        return self._declared(term)

    def span(self, term: Expression) -> tuple[float, float]:
        """The least and greatest value of a number; a trial starts with it at zero."""
        values = self.samples(term)
        return min(0.0, float(values.min())), max(0.0, float(values.max()))

    def _subsets(self, term: ex.Members) -> Array:
        """Sets of every size, most of them small."""
        rng, count = self._rng(term), len(term.among)
        sizes = count ** (self._pick(term, np.linspace(0, 1, SAMPLES)[:, None]) ** 2)
        ranks = rng.random((SAMPLES, count)).argsort(axis=1)
        return np.asarray((ranks < sizes.round()) @ term.among.vectors.astype(float))

    def domain(self, term: ex.Applied) -> tuple[float, float]:
        """The span of a function's argument, on all of which it must be finite."""
        low, high = self.span(term.source)
        if not np.isfinite(term.of(np.linspace(low, high, 1001))).all():
            raise InvalidValueError(
                f"`{term}` is not finite for every value that `{term.source}` can take, "
                f"{low:.3g} to {high:.3g} (every number starts at 0). Clip its argument."
            )
        return low, high

    def _declared(self, part: Part) -> Array:
        extent, rng = part.extent, self._rng(part)
        if extent.range is not None:
            # Sums and products are greatest where their operands are at their ends together.
            shares = self._pick(part, np.linspace(-1, 2, 16).clip(0, 1))
            shares[:2] = 0, 1
            return np.interp(shares, (0, 1), extent.range)[:, None]
        if extent.among is None:
            rows = rng.standard_normal((SAMPLES, part.size))
            rows = self.space.algebra.normalise(rows, part.size)
        else:
            rows = self._pick(part, extent.among.vectors.astype(float))
        return self._to_length(self._loaded(rows, extent.load or 1, rng), extent.length)

    def _loaded(self, rows: Array, load: int, rng: np.random.Generator) -> Array:
        """Sums of `load` rows. A symbol is held once, so the signs keep repeats from piling up."""
        if load == 1:
            return rows
        mixing = rng.standard_normal((SAMPLES, SAMPLES))
        return self._to_length(mixing @ rows, math.sqrt(load) * _rms(self._lengths(rows)))

    def _to_length(self, rows: Array, length: float | None) -> Array:
        if length is None:
            return rows
        return np.asarray(self.space.algebra.normalise(rows, rows.shape[1]) * length)

    def _settle(self) -> None:
        pointers = {name: part for name, part in self._written.items() if not part.scalar}
        coupled = any(
            pointers.keys() & self.writes.reads(write.effect.source).keys()
            for name in pointers
            for write in self.writes.to[name]
        )
        history: dict[str, list[Array]] = {name: [] for name in pointers}
        for self._round in range(ROUNDS if coupled else 1):
            self._samples = {}
            for name, part in pointers.items():
                history[name].append(self._write_once(part))
            self._content.update({name: rounds[-1] for name, rounds in history.items()})
        self._round, self._samples = ROUNDS, {}
        for name, rounds in history.items():
            self._content[name] = self._settled(pointers[name], np.array(rounds))

    def _write_once(self, part: Part) -> Array:
        writes, rng = self.writes.to[part.name], self._rng(part)
        if not writes:
            return self._content[part.name]
        writer = rng.permutation(max(SAMPLES, len(writes)))[:SAMPLES] % len(writes)
        rows = np.zeros((SAMPLES, part.size))
        for i, write in enumerate(writes):
            values = self.samples(write.effect.source)
            if write.effect.mode != "set":
                values = self._loaded(values, part.extent.load or DEFAULT_LOAD, rng)
            rows[writer == i] = values[writer == i]
        lengths = self._lengths(rows)
        most = self._declared_length(part) or 1e30
        return np.asarray(rows * (most / np.maximum(lengths, most))[:, None])

    def _declared_length(self, part: Part) -> float | None:
        if part.extent.length or not part.extent.load:
            return part.extent.length
        accumulates = any(write.effect.mode != "set" for write in self.writes.to[part.name])
        return None if accumulates else math.sqrt(part.extent.load)

    def _settled(self, part: Part, rounds: Array) -> Array:
        declared = self._declared_length(part)
        sizes = [_rms(self._lengths(rows)) for rows in rounds]
        middle = len(sizes) // 2
        if not declared and middle and max(sizes[-4:]) > 1.25 * max(sizes[:middle]) > 0:
            raise InvalidValueError(
                f"The content of {part.name!r} grows without bound as it is written again and "
                "again. Give the memory a load or a length, or let its old content fade."
            )
        when = self._rng(part).integers(len(rounds), size=SAMPLES)
        rows = rounds[np.maximum(when, when[::-1]), np.arange(SAMPLES)]
        if not rows.any():
            return self._declared(part)
        return self._to_length(rows, declared)

    def _written_strength(self, part: Part) -> float:
        sources = [write.effect.source for write in self.writes.to[part.name]]
        return min(map(self._strength, sources), default=1.0)

    def _strength(self, term: Expression) -> float:
        """Infinite where it is empty, is noise, or is not known yet."""
        match term:
            case ex.Sum():
                return min(map(self._strength, term.terms))
            case ex.Scaled():
                return abs(term.factor) * self._strength(term.source) if term.factor else math.inf
            case ex.Bind():
                return self._strength(term.left) * self._strength(term.right)
            case ex.Product():
                return (self.length(term.factor) or math.inf) * self._strength(term.source)
            case ex.Normalised():
                return min(1.0, self._strength(term.source) / (self.typical(term.source) or 1.0))
            case ex.Relayed() | ex.Inverse() | Signal():
                return self._strength(term.source)
            case Previous():
                return self._strength(term.store)
            case Pairing():
                return self._strength(term.cue) * self._strength(term.target)
            case Recall():
                return self._strength(term.cue) * self._strength(term.links)
            case Memory() | Channel() | Associations():
                return self._strengths[term.name]
            case Noise():
                return math.inf
            case ex.Members():
                return _rms(self._lengths(term.among.vectors))
        load = term.extent.load if isinstance(term, Part) else None
        return self.typical(term) / math.sqrt(load or 1) or math.inf


def _rms(lengths: Array) -> float:
    filled = lengths[lengths > 1e-9]
    return float(np.sqrt(np.mean(filled**2))) if len(filled) else 0.0


def radii(rows: Array) -> Array:
    """For each column of `rows`, a radius that holds nearly all of its values."""
    if rows.shape[1] == 1:
        return np.array([1.1 * np.abs(rows).max() or 1.0])
    sizes = np.sqrt(np.mean(rows**2, axis=1))
    # The second term is for a long value that is rare, the third for heavy tails.
    common = max(SPREADS * _rms(sizes), 2.4 * sizes.max(), np.quantile(np.abs(rows), 0.997))
    return np.asarray(np.maximum(common or 1.0, np.quantile(np.abs(rows), 0.97, axis=0)))


def limit(rows: Array) -> float:
    """The RMS over units past which inputs like `rows`, in radii, have left their range."""
    if rows.shape[1] == 1:
        return 1.0
    # The margin is for spike noise, which is large against the mean of a few units.
    largest = float(np.sqrt(np.mean(rows**2, axis=1)).max())
    return (1.3 + 2 / len(rows.T)) * max(1 / SPREADS, largest)
