"""Numbers with more to them: a currency, a unit, a limit of measurement, or a length of time."""

import re
import statistics
from collections.abc import Iterable
from typing import NamedTuple

_ISO_CODES = (
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP "
    "BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD GBP GEL "
    "GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR "
    "KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN "
    "MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR "
    "SBD SCR SDG SEK SGD SLE SOS SRD SSP SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD "
    "UYU UZS VES VND VUV WST XAF XCD XOF XPF YER ZAR ZMW"
)
_WORDS = "kr Kr zł Kč Ft Rs Rp RM lei лв руб грн дин din Fr SFr TL KSh Ksh Gs Bs S/ R 円 元 원 đ"
_SYMBOL = r"[A-Z]{0,3}[$¢-¥֏؋৳฿៛₠-⃀﷼＄￠￡￥￦]"
_NAME = rf"(?:{'|'.join([*_ISO_CODES.split(), *_WORDS.split()])})\.?"
_FIGURE = r"[0-9](?:[0-9.,'’\s]{0,40}[0-9])?|[.,][0-9]{1,20}"
# Letters straight before a whole number, as in CAD001, make a code.
_AMOUNT = re.compile(
    rf"(?P<open>\(?[+−-]?)\s?(?P<before>{_SYMBOL}|{_NAME}(?=\s|[1-9][0-9]*[.,'’][0-9]))?\s?"
    rf"(?P<figure>[−-]?(?:{_FIGURE}))(?:[.,][-–—]{{1,2}})?\s?(?P<after>{_SYMBOL}|{_NAME})?"
    r"(?P<close>-?\)?)"
)
_SAME_CURRENCY = {
    **{"USD": "$", "US$": "$", "＄": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "￥": "¥", "円": "¥"},
    **{"BRL": "R$", "INR": "₹", "Rs": "₹", "PLN": "zł", "CZK": "Kč", "Kr": "kr", "Fr": "CHF"},
}
_LIMIT = re.compile(r"(<=|>=|[<>≤≥＜＞])\s?(.+)")
_UNDETECTED = re.compile(r"<\s?(L?LO[DQ]|M?DL|RL|BG|NG|L[DQ])|BDL|BLO?Q", re.IGNORECASE)
_SIDES = {"＜": "<", "＞": ">", "<=": "≤", ">=": "≥"}

_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_][^\s0-9$€£¥₹₽()]*+(?![0-9])")
_DASHES = re.compile("[-–—−]+")
CENTS = re.compile(r"[0-9][.,][0-9]{2}(?![0-9])")

SHORT_CLOCK, LONG_CLOCK = "0:00", "0:00:00"
_PART = r"[0-9]{1,9}(?:[.,][0-9]{1,9})?"
_CLOCK = re.compile(
    r"(?:([0-9]{1,6}) ?(?:days?|d),? )?([0-9]{1,6})[:h]([0-5][0-9](?:[.,][0-9]{1,9})?)"
    r"(?::([0-5][0-9](?:[.,][0-9]{1,9})?))? ?(?:([ap])\.? ?m\.?|h|hrs|uhr)?",
    re.IGNORECASE,
)
_SPANS = (
    ("d|days?|tage?|jours?|j|d[ií]as?", 86_400),
    ("h|hrs?|hours?|std|stunden?|heures?|horas?", 3_600),
    ("m|mins?|mn|minut(?:es?|en|os?)", 60),
    ("s|se[ckg]s?|seconde?s?|sekunden?|segundos?", 1),
)
_IN_WORDS = re.compile(
    "P?" + "".join(rf"T?(?:({_PART}) ?(?:{names})\.?,? ?)?" for names, _ in _SPANS), re.IGNORECASE
)


class Amount(NamedTuple):
    """`side` is one of "<≤≥>" at a limit, and "=" for a result too small to measure.

    `word` is any other beside the figure, such as a unit.
    """

    figure: str
    currency: str = ""
    side: str = ""
    word: str = ""


def split_amount(text: str) -> Amount:
    """Any other text is left as it is."""
    if _UNDETECTED.fullmatch(text):
        return Amount("0", "", "=")
    side = ""
    if limit := _LIMIT.fullmatch(text):
        side, text = _SIDES.get(limit[1], limit[1]), limit[2]
    elif text.endswith("+") and not text[0].isalpha():
        # After cents, it is a ledger's sign.
        side, text = "" if CENTS.search(text) else ">", text[:-1].rstrip()
    if parts := _AMOUNT.fullmatch(text):
        return _amount(parts, side)
    if not any(map(str.isdigit, text)):
        # The accounting format writes 0 as a dash beside the currency.
        zero = _AMOUNT.fullmatch(_DASHES.sub("0", " ".join(text.split())))
        if zero and (zero["before"] or zero["after"]):
            return _amount(zero, side)._replace(figure="0")
    elif len(words := list(_WORD.finditer(text))) <= 2:
        # A word before a whole number, as in "K 12", makes a code.
        for word in (word for word in words if word.start() or CENTS.search(text)):
            rest = " ".join(f"{text[: word.start()]} {text[word.end() :]}".split())
            if parts := _AMOUNT.fullmatch(rest.replace(" )", ")")):
                return _amount(parts, side)._replace(word=word[0].removesuffix("."))
    return Amount(text, "", side)


def _amount(parts: re.Match[str], side: str) -> Amount:
    signs = [sign.removesuffix(".") for sign in (parts["after"], parts["before"]) if sign]
    currency = _SAME_CURRENCY.get(signs[0], signs[0]) if signs else ""
    return Amount(parts["open"] + parts["figure"] + parts["close"], currency, side)


def amounts_in(currency: str) -> str:
    """The level of a column's amounts in another currency than its own."""
    return f"an amount in {currency}"


def beyond(limit: float, side: str) -> float:
    """Half of a lower limit, as laboratories take it, and otherwise just past the limit."""
    if side == "<" and limit > 0:
        return limit / 2
    return limit + (abs(limit) or 1) / 100 * {"<": -1, ">": 1}.get(side, 0)


def time_of(text: str) -> tuple[float, str] | None:
    """Seconds, and the way in which they were written. Both h:mm and m:ss give 80 for 1:20."""
    if clock := _CLOCK.fullmatch(text):
        days, first, second, third = (_value(part) for part in clock.groups()[:4])
        if clock[5]:
            first = first % 12 + 12 * (clock[5].lower() == "p")
        if clock[4] is None and clock[1] is None:
            return 60 * first + second, SHORT_CLOCK
        return 86_400 * days + 3_600 * first + 60 * second + third, LONG_CLOCK
    if (words := _IN_WORDS.fullmatch(text)) and any(words.groups()):
        parts = zip(words.groups(), _SPANS, strict=True)
        return sum(_value(part) * seconds for part, (_, seconds) in parts), LONG_CLOCK
    return None


def clock_step(texts: Iterable[str]) -> float:
    """60 where the times with three parts show that 6:07 has hours and minutes, and else 1."""
    times = [*filter(None, map(time_of, texts))]
    long, short = ([t for t, form in times if form == each] for each in (LONG_CLOCK, SHORT_CLOCK))
    if not long:
        return 1
    of_day = max(short, default=0) <= 24 * 60 and statistics.median(long) >= 2 * 3_600
    return 60 if of_day or not any(time % 60 for time in long) else 1


def _value(part: str | None) -> float:
    return float(part.replace(",", ".")) if part else 0.0
