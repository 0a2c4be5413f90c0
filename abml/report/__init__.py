"""What a report says, and its formats."""

from abml.report.writing import write_report

__all__ = ["write_report"]
