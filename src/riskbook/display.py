"""Notebook output that looks the same in JupyterLab, on the site and in print."""

import base64
import html
import io
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from riskbook.plotting import subplots

Curves = Mapping[str, tuple[Any, Any]]

MOST_VECTOR_POINTS = 500

# A native range input needs no kernel and no library, and the keyboard reaches it.
SLIDER = """<div class="riskbook-slider" style="max-width: 560px">
<img src="{image}" alt="{alt}" style="width: 100%">
<label style="display: flex; flex-wrap: wrap; column-gap: 1em; align-items: center">
<span style="min-width: 7em">{text}</span>
<input type="range" min="0" max="{last}" value="{initial}" aria-valuetext="{text}"
 style="flex: 1 1 14em; height: 2em" autocomplete="off" data-lm-suppress-shortcuts
 data-frames="{frames}" oninput="const [text, image] = JSON.parse(this.dataset.frames)[this.value];
 this.ariaValueText = this.previousElementSibling.textContent = text;
 this.parentNode.previousElementSibling.src = image"></label></div>"""


def _display(content: dict[str, Any], **options: Any) -> None:
    from IPython.display import display

    display(content, raw=True, **options)


def say(text: str) -> None:
    """Show computed prose, written in Markdown."""
    _display({"text/markdown": text})


def show_table(table: pd.DataFrame) -> None:
    """Show a small table without its index. Cells may hold Markdown and maths."""

    def line(cells: Collection[Any]) -> str:
        texts = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "| " + " | ".join(text.replace("|", r"\|") for text in texts) + " |"

    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    say("\n".join(map(line, rows)))


def _save(figure: Figure, kind: str, dpi: int, **options: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=dpi, facecolor="white", **options)
    return file.getvalue()


def _base64(picture: bytes) -> str:
    return base64.b64encode(picture).decode()


def _as_vector(figure: Figure, **options: Any) -> bytes:
    """Lines and text as SVG. A dense cloud of points stays in pixels, which weigh far less."""
    for ax in figure.axes:
        for cloud in ax.collections:
            if len(np.asarray(cloud.get_offsets())) > MOST_VECTOR_POINTS:
                cloud.set_rasterized(True)
        for line in ax.lines:
            if line.get_marker() != "None" and np.size(line.get_xdata()) > MOST_VECTOR_POINTS:
                line.set_rasterized(True)
    return _save(figure, "svg", 240, metadata={"Date": None}, **options)


def _show(figure: Figure, caption: str, alt: str, name: str | None, live: dict[str, str]) -> None:
    extent = {"bbox_inches": "tight" if live else None}
    pictures = {
        "image/png": _base64(_save(figure, "png", 200, **extent)),  # for the PDF
        "image/svg+xml": _as_vector(figure, **extent).decode(),
    }
    look = {"width": round(105 * figure.get_figwidth()), "alt": alt}
    _display(pictures | live, metadata=dict.fromkeys(pictures, look))
    # The site's build joins this comment, the image and the caption into one figure.
    marker = f"figure {name}" if name else "figure"
    say(f"<!-- {marker}: {' '.join(alt.replace('-->', '→').split())} -->\n\n{caption}")


def show(figure: Figure, *, caption: str, alt: str, name: str | None = None) -> None:
    """Show a figure with a caption that states its point, and a description for screen readers.

    ``name``, such as ``"utility-figure-3"``, is the figure's anchor and label in the book.
    """
    _show(figure, caption, alt, name, {})


def _readable(value: Any) -> str:
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def show_frames(
    draw: Callable[[Any], Figure],
    *,
    values: Iterable[Any],
    variable: str,
    caption: str,
    alt: str,
    initial: int = 0,
    name: str | None = None,
) -> None:
    """Show pictures that follow a slider with no kernel running, and a still image in print.

    ``draw(value)`` returns the figure for one of ``values``, and the slider reads
    "``variable`` = value". It starts at ``values[initial]``, which the still image shows.
    Updating one figure and returning it each time is faster than drawing anew.
    """
    values, frames = list(values), []
    initial = range(len(values))[initial]
    for value in values:
        image = f"data:image/svg+xml;base64,{_base64(_as_vector(draw(value)))}"
        frames.append((f"{variable} = {_readable(value)}", image))
    text, image = frames[initial]
    fields = {"text": text, "image": image, "alt": alt, "frames": json.dumps(frames)}
    escaped = {key: html.escape(field) for key, field in fields.items()}
    slider = SLIDER.format(last=len(values) - 1, initial=initial, **escaped)
    still = draw(values[initial])
    still.text(0.5, 0, text, ha="center", va="top")  # under the figure: the still grows to fit
    _show(still, caption, alt, name, {"text/html": slider})


def show_slider(
    curves: Callable[[Any], Curves],
    *,
    values: Sequence[Any],
    name: str,
    xlabel: str,
    ylabel: str,
    caption: str,
    alt: str,
    initial: int = 0,
    logx: bool = False,
    logy: bool = False,
    dashed: Collection[str] = (),
    figure_name: str | None = None,
) -> None:
    """Like :func:`show_frames`, for curves on fixed axes.

    ``curves(value)`` maps each label to its ``(x, y)``, with the same labels for every value.
    ``name`` is the slider's variable, and ``figure_name`` the figure's anchor in the book.
    """
    frames = {
        value: {label: np.array(xy, float).reshape(2, -1) for label, xy in curves(value).items()}
        for value in values
    }
    figure, ax = subplots()
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set(xscale="log" if logx else "linear", yscale="log" if logy else "linear")
    lines = {}
    for label in frames[values[initial]]:
        # Drawn first through every frame, so that the curves move and the scale does not.
        x, y = np.hstack([frame[label] for frame in frames.values()])
        style = "o" if len(x) == len(frames) else "--" if label in dashed else "-"
        (lines[label],) = ax.plot(x, y, style, label=label, linewidth=2, markersize=8)
    figure.legend(loc="outside upper center", ncols=2)
    figure.draw_without_rendering()
    ax.set_autoscale_on(False)
    figure.set_layout_engine(None)

    def draw(value: Any) -> Figure:
        for label, xy in frames[value].items():
            lines[label].set_data(*xy)
        return figure

    words: dict[str, Any] = {"variable": name, "caption": caption, "alt": alt, "name": figure_name}
    show_frames(draw, values=values, initial=initial, **words)
