from tests.fix.projects import port  # noqa: F401
from tests.recordings.projects import project  # noqa: F401
