"""The page is built as a tree, so that users' text can never become markup."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from xml.etree.ElementTree import Element

Content = Element | str | None


def tag(name: str, /, *children: Content, **attributes: str | float) -> Element:
    """In an attribute's name, "_" stands for "-", and a last one is dropped."""
    element = Element(name)
    for key, value in attributes.items():
        text = value if isinstance(value, str) else f"{value:.6g}"
        element.set(key.rstrip("_").replace("_", "-"), text)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def section(title: str, *children: Content) -> Element:
    return tag("section", tag("h2", title), *children)


def hint(text: str) -> Element:
    return tag("p", text, class_="hint")


def bullets(texts: Iterable[str], class_: str = "notes") -> Element | None:
    items = [tag("li", text) for text in texts]
    return tag("ul", *items, class_=class_) if items else None


def table(
    head: Sequence[Content], rows: Iterable[Sequence[Content]], numbers: Collection[int] = ()
) -> Element:
    """The columns at the places in `numbers` are set to the right."""

    def line(name: str, cells: Sequence[Content]) -> Element:
        made = [c if isinstance(c, Element) and c.tag == name else tag(name, c) for c in cells]
        for place in numbers:
            made[place].set("class", "number")
        return tag("tr", *made)

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", head)), body), class_="scroll")


def picture(label: str, box: Sequence[float], *children: Content) -> Element:
    """An SVG of the stretch `box` (left, top, width, height) that shrinks to fit the page."""
    view = " ".join(f"{edge:.1f}" for edge in box)
    return tag("svg", *children, viewBox=view, width=box[2], role="img", aria_label=label)


def text_width(text: str) -> float:
    """Estimate a label's width, since the reader's browser picks the font."""
    wide = (c.isupper() or unicodedata.east_asian_width(c) in "WF" for c in text)
    return sum(11.0 if is_wide else 6.8 for is_wide in wide)


def path_through(points: Iterable[Sequence[float]]) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
