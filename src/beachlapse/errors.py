"""The one error that is shown to users without a traceback."""


class StudyError(Exception):
    """A mistake in a study's input. The message names the file or key, and what to do."""
