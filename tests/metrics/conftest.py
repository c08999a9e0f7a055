from tests.plugin.projects import project  # noqa: F401
