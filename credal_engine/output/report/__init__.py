"""A run as one self-contained HTML page."""

from credal_engine.output.report.page import write_report

__all__ = ["write_report"]
