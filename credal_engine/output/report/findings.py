"""What to know before believing the figures."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from credal_engine.analysis.findings.finding import Finding
from credal_engine.output.report.markup import section, tag
from credal_engine.output.shell import command_line


def findings_section(findings: Sequence[Finding]) -> Element | None:
    items = [_item(finding) for finding in findings]
    return section("Findings", tag("ul", *items, class_="findings")) if items else None


def _item(finding: Finding) -> Element:
    advice = None
    if remedy := finding.remedy:
        advice = tag("small", f" {remedy.label}: ", tag("code", command_line(remedy.flags)))
    word = tag("strong", f"{finding.severity.capitalize()}. ")
    return tag("li", word, finding.text, advice, class_=f"is-{finding.severity}")
