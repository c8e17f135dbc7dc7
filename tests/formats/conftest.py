import pytest

import somsd_jax as somsd


@pytest.fixture
def folder(tmp_path):
    """Writes files, given as {relative path: text or bytes}, and returns the folder that holds them."""

    def folder(files):
        for name, content in files.items():
            path = tmp_path / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "data"

    return folder


@pytest.fixture
def load(folder):
    return lambda name, content, **options: somsd.read(folder({name: content}) / name, **options)
