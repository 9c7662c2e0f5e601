"""Draws a report's plots."""

import base64
import threading
import warnings
from io import BytesIO

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from vizir.evaluation.reports.outline import Plot
from vizir.paths import shown

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLORS = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000", "#8c8c8c"
_WIDTH = 9
_drawing = threading.Lock()  # Matplotlib's settings belong to the whole process.


def address_of(plot: Plot) -> str:
    """A data: URL. As an image, an SVG can run no script."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg_of(plot)).decode()}"


def svg_of(plot: Plot) -> bytes:
    with _drawing, matplotlib.rc_context(), warnings.catch_warnings():
        # The browser sets the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        _set_style()
        figure = Figure((_WIDTH, plot.height), layout="constrained")
        plot.draw(figure)
        _escape_names(figure)
        figure.savefig(stream := BytesIO(), format="svg", dpi=144, metadata={"Date": None})
    return stream.getvalue()


def _escape_names(figure: Figure) -> None:
    """Neither a font nor XML can take control characters, or bytes that are not UTF-8."""

    def escaped(text: Text) -> str:
        return "\n".join(map(shown, text.get_text().split("\n")))

    for axis in figure.findobj(Axis):  # It writes its labels afresh whenever it is drawn.
        labels = axis.get_majorticklabels()
        if any(escaped(label) != label.get_text() for label in labels):
            axis.set_ticks(axis.get_majorticklocs(), list(map(escaped, labels)))
    for text in figure.findobj(Text):
        text.set_text(escaped(text))


def _set_style() -> None:
    matplotlib.rc("axes", prop_cycle=cycler(color=COLORS), axisbelow=True, edgecolor="#9b9eb3", titlesize=10)
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("font", size=9)
    matplotlib.rc("grid", color="#ececf1")
    matplotlib.rc("legend", frameon=False)
    matplotlib.rc("svg", fonttype="none", hashsalt="vizir")
    matplotlib.rc("text", parse_math=False)  # Names may hold dollar signs.
