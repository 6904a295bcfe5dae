"""The leading effects of a network, as SVG."""

from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np

from credal_engine.analysis.explaining.effect_picture import EffectPicture, how_to_read
from credal_engine.models.effect import Effect
from credal_engine.models.graphs.drawing import Drawing, EffectList
from credal_engine.models.settings.values import Settings
from credal_engine.output.report.markup import hint, path_through, picture, section, tag, text_width

_MOST_EFFECTS, _MOST_OF_SEVERAL, _MOST_BARS = 6, 2, 12
_SIZE = (410.0, 250.0)
_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def effects_section(drawing: Drawing, settings: Settings) -> Element | None:
    most, figures = _MOST_OF_SEVERAL if drawing.only_targets else _MOST_EFFECTS, []
    for target in sorted(drawing.targets):
        if isinstance(found := drawing.detail(target, settings), EffectList):
            lead = f"{target}: " * drawing.only_targets
            figures += [_figure(lead, effect, found) for effect in found.effects[:most]]
    if not figures:
        return None
    about = (
        "The strongest effects, with all other columns held the same: ×2 doubles the odds, and ÷2 "
        "halves them. They show how the model predicts, and no cause."
    )
    return section("What the model learned", hint(about), tag("div", *figures, class_="effects"))


def _figure(lead: str, effect: Effect, among: EffectList) -> Element:
    title, (axis, *others) = lead + effect.name, effect.axes
    place, alpha = among.shown_class(effect), among.alpha
    if isinstance(axis, tuple) and not others and len(axis) > _MOST_BARS:
        title += f" (the {_MOST_BARS} commonest of {len(axis):,} values)"
        kept = np.sort(np.argsort(-effect.shares, kind="stable")[:_MOST_BARS])
        arrays = {name: getattr(effect, name)[kept] for name in ("scores", "errors", "shares")}
        effect = replace(effect, axes=(tuple(axis[k] for k in kept),), gap=None, **arrays)
    drawn = EffectPicture(effect, place, alpha, _SIZE, text_width)
    parts = [
        tag(
            "path",
            d=path_through(s.points),
            class_=f"{s.ink} {'line' if s.width else 'area'}",
            opacity=s.opacity,
            stroke_width=s.width,
        )
        for s in drawn.shapes
        if s.opacity
    ]
    for text, x, y, anchor, turned in drawn.captions:
        moved = f"translate({x:.1f} {y:.1f}) rotate({-90 * turned})"
        parts.append(tag("text", text, y=4, transform=moved, text_anchor=_ANCHORS[anchor]))
    svg = picture(title, (0, 0, drawn.width, drawn.height), *parts)
    return tag("figure", tag("figcaption", title), hint(how_to_read(effect, place, alpha)), svg)
