import pytest

from cogvsa.vectors import ALGEBRAS


@pytest.fixture(params=ALGEBRAS)
def algebra(request):
    return ALGEBRAS[request.param]
