"""The seven algebras, found by name."""

from types import MappingProxyType

from cogvsa.errors import UnknownNameError
from cogvsa.vectors.algebras.base import Algebra, Array, Products
from cogvsa.vectors.algebras.binary import BscAlgebra
from cogvsa.vectors.algebras.block import BlockAlgebra
from cogvsa.vectors.algebras.componentwise import FhrrAlgebra, MapAlgebra
from cogvsa.vectors.algebras.hrr import HrrAlgebra
from cogvsa.vectors.algebras.matrix import TvtbAlgebra, VtbAlgebra

__all__ = ["ALGEBRAS", "Algebra", "Array", "BlockAlgebra", "Products", "get_algebra"]

#: The built-in algebras, by name.
ALGEBRAS = MappingProxyType(
    {
        algebra.name: algebra
        for algebra in (
            HrrAlgebra(),
            FhrrAlgebra(),
            MapAlgebra(),
            BscAlgebra(),
            VtbAlgebra(),
            TvtbAlgebra(),
            BlockAlgebra(),
        )
    }
)


def get_algebra(algebra: str | Algebra) -> Algebra:
    """The algebra of this name, in any letter case; an `Algebra` is returned as it is."""
    if isinstance(algebra, Algebra):
        return algebra
    if str(algebra).lower() not in ALGEBRAS:
        raise UnknownNameError.among("algebra", algebra, ALGEBRAS)
    return ALGEBRAS[algebra.lower()]
