import pytest

from support.editor import Editor


@pytest.fixture
def start(home):
    """Starts servers. Each has to end cleanly, without having reported an error of its own."""
    started = []

    def start(*flags, **options):
        started.append(Editor(*flags, **options))
        return started[-1]

    yield start
    for editor in started:
        assert (editor.quit(), editor.errors) == (0, [])


@pytest.fixture
def editor(start, home):
    (home / "work/.git").mkdir()
    return start()
