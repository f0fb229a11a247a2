"""What can go wrong."""


class BmodError(Exception):
    """A fault in a model, its data or a request. A part of its place that is not known is None."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file, self.line, self.column, self.row = file, line, column, row


class BmodWarning(UserWarning):
    """A reason to doubt a result."""
