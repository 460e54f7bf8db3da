from itertools import count

import pytest


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text or bytes to a new file. Its name has no ending, since content decides."""
    folder, numbers = tmp_path_factory.mktemp("inputs"), count()

    def write(content):
        path = folder / f"input{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
