from tests.recordings.projects import project  # noqa: F401
