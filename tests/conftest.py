import pytest


@pytest.fixture(autouse=True)
def in_a_cache_of_its_own(tmp_path_factory, monkeypatch, request):
    """No test reads or writes the user's cache, or another test's."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / f"cache-{id(request.node)}"))
