from tests.fix.projects import port  # noqa: F401
