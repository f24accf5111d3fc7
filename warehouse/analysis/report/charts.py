"""Altair charts, drawn as SVG that needs no script. Each takes its width, since a phone gets a drawing of its own."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt
import vl_convert
from markupsafe import Markup

from warehouse.analysis.report.wording import wrapped

WIDE, HALF, NARROW = 864, 400, 358
# report.css gives these colours their dark forms.
INK, MUTED, BLUE, MID_BLUE, PALE_BLUE, GREY = "#1b2430", "#566070", "#3a76af", "#86b1d8", "#d8e5f2", "#b4bac3"
# Paul Tol's muted scheme, whose colours stay apart under colour blindness.
PALETTE = ("#332288", "#88ccee", "#44aa99", "#ddcc77", "#cc6677", "#882255", "#117733", "#999933", "#aa4499")
_THEME = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "aria": False,
    "padding": {"left": 0, "right": 2, "top": 4, "bottom": 2},
    "view": {"stroke": None},
    "axis": {"domain": False, "ticks": False, "gridColor": "#e8ebef"}
    | {"labelColor": MUTED, "labelFontSize": 12, "labelPadding": 6}
    | {"titleColor": MUTED, "titleFontSize": 12, "titleFontWeight": 400, "titlePadding": 8},
    "legend": {"orient": "top", "title": None, "labelColor": INK, "labelFontSize": 12, "offset": 10}
    | {"layout": {"top": {"margin": 24}}},
}
_MARKS = {"best": "diamond", "90th percentile": "M-.22,-1.2H.22V1.2H-.22Z", "median": "circle"}
# The width of a letter in the widest font that a browser is likely to fall back on.
_LETTER_WIDTH = 6.9
_LINE_HEIGHT = 13
_LINES = "split(slice(datum.value, 3), '\\n')"
_RIGHT_EDGE = alt.XValue("width")  # type: ignore[no-untyped-call]
Chart = alt.Chart | alt.LayerChart | alt.FacetChart


class Bar(NamedTuple):
    label: str
    value: float
    note: str
    low: float | None = None
    high: float | None = None
    partial: float = 0
    """Drawn paler, after the value."""


def draw(chart: Chart, width: int) -> Markup:
    fitted = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
    spec = chart.to_dict(validate=False) | fitted | {"config": _THEME}
    # Vega escapes all text that it draws.
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))


def _chart(rows: Iterable[Mapping[str, Any]]) -> alt.Chart:
    return alt.Chart({"values": list(rows)})


def _key(position: int, label: str) -> str:
    """Returns a key that keeps rows in order and distinct, whatever their labels. Labels never go into a Vega
    expression.
    """
    return f"{position:03}" + "\n".join(wrapped("".join(c if c.isprintable() else " " for c in label)))


def _step(least: int, labels: Iterable[str]) -> alt.Step:
    """Returns the height of a row, with room for the label that has the most lines."""
    return alt.Step(max(least, 6 + _LINE_HEIGHT * max((len(wrapped(label)) for label in labels), default=1)))


def _label_axis(**style: Any) -> alt.Axis:
    return alt.Axis(title=None, labelExpr=_LINES, labelLimit=0, labelLineHeight=_LINE_HEIGHT, **style)


def _rows(labels: Iterable[str]) -> alt.Y:
    least_width = 8 + _LETTER_WIDTH * max((len(line) for label in labels for line in wrapped(label)), default=0)
    centred = alt.ExprRef(f"(1 - length({_LINES})) * {_LINE_HEIGHT / 2}")
    return alt.Y("key:N", axis=_label_axis(labelColor=INK, minExtent=least_width, labelOffset=centred))


def _legend(width: int, narrow_columns: int = 2) -> alt.Legend:
    return alt.Legend(columns=narrow_columns if width == NARROW else 8, columnPadding=22)


def _points(rows: Sequence[tuple[str, Mapping[str, float]]]) -> list[dict[str, Any]]:
    return [
        {"key": _key(n, label), "measure": measure, "score": score}
        for n, (label, scores) in enumerate(rows)
        for measure, score in scores.items()
    ]


def _colours(names: Mapping[str, str]) -> alt.Scale:
    return alt.Scale(domain=list(names), range=list(names.values()))


def ceilings(groups: Sequence[tuple[str, Mapping[str, float]]], bars: Sequence[str], width: int) -> Chart:
    """Each group has a value for both bars, the higher first, and for some of the marks."""
    rows = _points(groups)
    axis = alt.Axis(title="Score", values=list(range(0, 101, 20 if width == NARROW else 10)))
    place = {
        "y": _rows(label for label, _ in groups),
        "x": alt.X("score:Q", stack=None, scale=alt.Scale(domain=[0, 100]), axis=axis),
    }
    fills = _colours(dict(zip(bars, (PALE_BLUE, MID_BLUE), strict=True)))
    fill = alt.Fill("measure:N", scale=fills, legend=_legend(width, 1))
    marks = {name: shape for name, shape in _MARKS.items() if name in groups[0][1]}
    shape = alt.Shape("measure:N", scale=_colours(marks), legend=_legend(width, 1))
    # The inner bar is thinner, so that both show where they are equal.
    layers = [
        _chart(row for row in rows if row["measure"] == name).mark_bar(size=size).encode(fill=fill, **place)
        for name, size in zip(bars, (24, 12), strict=True)
    ]
    observed = _chart(row for row in rows if row["measure"] in marks)
    layers.append(observed.mark_point(filled=True, size=80, color=INK, opacity=1).encode(shape=shape, **place))
    return alt.layer(*layers, height=_step(32, (label for label, _ in groups)))


def stacked(groups: Sequence[tuple[str, Mapping[str, float]]], colours: Mapping[str, str], width: int) -> Chart:
    rows = [
        {"key": _key(n, label), "part": part, "order": order, "points": points.get(part, 0)}
        for n, (label, points) in enumerate(groups)
        for order, part in enumerate(colours)
    ]
    chart: Chart = (
        _chart(rows)
        .mark_bar(size=18, stroke="white", strokeWidth=0.5)
        .encode(
            y=_rows(label for label, _ in groups),
            x=alt.X("points:Q", axis=alt.Axis(title="Points lost, on average", tickCount=6)),
            fill=alt.Fill("part:N", scale=_colours(colours), legend=_legend(width)),
            order=alt.Order("order:Q"),
        )
        .properties(height=_step(25, (label for label, _ in groups)))
    )
    return chart


def bars(rows: Sequence[Bar], width: int, *, shares: bool = False, beside: Sequence[Bar] = ()) -> Chart:
    """Every bar is labelled with its figures, so there is no axis. Room is left for the texts of `beside`, to share its
    scale.
    """
    base = _chart(
        bar._asdict() | {"key": _key(n, bar.label), "reach": bar.value + bar.partial} for n, bar in enumerate(rows)
    ).encode(y=_rows(bar.label for bar in (*rows, *beside)))
    most = 1 if shares else max((bar.value for bar in rows), default=0) or 1

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=alt.Scale(domain=[0, most], nice=False), axis=None)

    layers = [base.transform_calculate(whole="1").mark_bar(size=13, color="#f0f2f5").encode(x("whole"))] * shares
    layers += [
        base.mark_bar(size=13, color=fill).encode(x(field)) for field, fill in (("reach", MID_BLUE), ("value", BLUE))
    ]
    if any(bar.low is not None for bar in rows):
        layers.append(base.mark_rule(color=INK, strokeWidth=1.5).encode(x("low"), x2=alt.X2("high:Q")))
    text: dict[str, Any] = {"fontSize": 11.5, "color": MUTED}
    if shares:
        room = 0.9 * _LETTER_WIDTH * max((len(bar.note) for bar in (*rows, *beside)), default=0) + 8
        note = base.mark_text(align="right", dx=room, **text).encode(x=_RIGHT_EDGE)
    else:
        note = base.mark_text(align="left", dx=6, **text).encode(x("value"))
    layers.append(note.encode(text=alt.Text("note:N")))
    return alt.layer(*layers, height=_step(21, (bar.label for bar in rows)))


def differences(rows: Sequence[Bar], width: int) -> Chart:
    """Changes in a share, each as a point on its interval."""
    base = _chart(bar._asdict() | {"key": _key(n, bar.label)} for n, bar in enumerate(rows)).encode(
        y=_rows(bar.label for bar in rows)
    )
    axis = alt.Axis(title="Change, in percentage points", tickCount=5, labelExpr="format(100 * datum.value, '~g')")
    layers = [
        _chart([{"low": 0}]).mark_rule(color=GREY).encode(x=alt.X("low:Q")),
        base.mark_rule(color=INK, strokeWidth=1.5).encode(alt.X("low:Q", axis=axis), x2=alt.X2("high:Q")),
        base.mark_point(filled=True, size=70, color=BLUE, opacity=1).encode(x=alt.X("value:Q")),
        base.mark_text(align="right", dx=42, fontSize=11.5, color=MUTED).encode(x=_RIGHT_EDGE, text=alt.Text("note:N")),
    ]
    return alt.layer(*layers, height=_step(21, (bar.label for bar in rows)))


def histogram(counts: Mapping[int, int], step: int, unit: str, width: int) -> Chart:
    base = _chart({"from": n, "to": n + step, "count": count} for n, count in counts.items())
    scale, axis = (
        alt.Scale(domain=[0, 100]),
        alt.Axis(title="Score", grid=False, values=list(range(0, 101, step * (1 + (width == NARROW))))),
    )
    y = alt.Y("count:Q", axis=alt.Axis(title=unit, tickCount=4, tickMinStep=1, format=",d"))
    columns = base.mark_rect(color=BLUE, stroke="white", strokeWidth=2)
    x = alt.X("from:Q", scale=scale, axis=axis)
    chart: Chart = columns.encode(x, y, x2=alt.X2("to:Q"), y2=alt.Y2Datum(0)).properties(height=190)
    return chart


def trend(sweeps: Sequence[tuple[str, Mapping[str, float]]], width: int) -> Chart:
    is_crowded = (width - 50) / len(sweeps) < _LETTER_WIDTH * max(len(label) + 2 for label, _ in sweeps)
    colours = _colours(dict(zip(sweeps[0][1], (MID_BLUE, BLUE, INK), strict=True)))
    chart: Chart = (
        _chart(_points(sweeps))
        .mark_line(point=True)
        .encode(
            x=alt.X("key:N", axis=_label_axis(labelAngle=-45 if is_crowded else 0)),
            y=alt.Y("score:Q", title="Score", scale=alt.Scale(domain=[0, 100]), axis=alt.Axis(tickCount=5)),
            color=alt.Color("measure:N", scale=colours, legend=_legend(width)),
        )
        .properties(height=220)
    )
    return chart
