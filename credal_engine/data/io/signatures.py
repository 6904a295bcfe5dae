"""Telling what a file really is from its first bytes, whatever it is called."""

import re
from typing import Literal

from credal_engine.core.errors import InputError

Signature = Literal["xlsx", "xls", "parquet", "spss", "stata", "sas", "text"]

_READ: dict[Signature, bytes] = {
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x1f]",
    "spss": rb"\$FL[23]@\(#\)",
    "stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas": rb"\x00{12}\xc2\xea\x81\x60",
}
_IN_A_SPREADSHEET = "open it in a spreadsheet program and save it as xlsx or CSV"
_REFUSED = {
    rb"PK\x03\x04.{26}mimetype.*opendocument": f"an OpenDocument file; {_IN_A_SPREADSHEET}",
    rb"%PDF-": "a PDF document; export its table as CSV",
    rb"SQLite format 3\x00": "an SQLite database; export one table as CSV",
    rb"ARROW1\x00|FEA1\x00": "a Feather file; save it as Parquet or CSV",
    rb"RD[XA][23]\n|X\n\x00\x00\x00": "an R data file; save it from R with write.csv",
    rb"HEADER RECORD\*{7}": "a SAS transport file; save it as sas7bdat or CSV",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an archive; unpack it first",
}
_MARKUP = re.compile(
    r"\s*(<(\?xml|!doctype|!--|html|head|body|meta|style|div|table|workbook)\b|mime-version:)",
    re.IGNORECASE,
)


def signature_of(name: str, start: bytes) -> Signature:
    for pattern, advice in _REFUSED.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"{name}: is {advice}")
    return next((kind for kind, pattern in _READ.items() if re.match(pattern, start)), "text")


def refuse_markup(name: str, start: str) -> None:
    """Many web sites name such files .xls."""
    if _MARKUP.match(start):
        xml = start.lstrip().startswith("<?xml") and "<html" not in start.lower()
        kind = "an XML document" if xml else "a web page (HTML)"
        raise InputError(f"{name}: is really {kind}; {_IN_A_SPREADSHEET}")
