"""Findings on standard error."""

from collections.abc import Iterable, Sequence

from credal_engine.analysis.findings.finding import Finding, notes_beside
from credal_engine.cli.console import say
from credal_engine.output.shell import command_line


def tell(findings: Sequence[Finding], notes: Iterable[str], prefix: str = "") -> None:
    """The notes come first, so that the findings stand beside the results."""
    say(prefix + note for note in notes_beside(findings, notes))
    for finding in findings:
        remedy = finding.remedy
        flags = f" {remedy.label}: {command_line(remedy.flags)}" if remedy else ""
        say([f"{prefix}{finding.text}{flags}"], finding.severity)


def status_after(findings: Sequence[Finding], strict: bool) -> int:
    """Give the exit status, with which --strict stops a script after a serious finding."""
    return 3 if strict and any(each.severity == "serious" for each in findings) else 0
