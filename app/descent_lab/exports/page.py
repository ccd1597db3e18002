"""One HTML file that replays a run with no server."""

import base64
import gzip
from collections.abc import Sequence
from html import escape

from jinja2 import Environment, FileSystemLoader

from descent_lab.assets import DIST, TEMPLATES
from descent_lab.exports.recording import Look, record
from descent_lab.exports.still import still_svg
from descent_lab.model import Progress, no_progress, to_json
from descent_lab.runs.snapshot import RunSnapshot

templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)


def packed(recording: object) -> str:
    """Base64 holds no markup, so nothing that a user wrote can end the element that it stands in."""
    return base64.b64encode(gzip.compress(to_json(recording), 6, mtime=0)).decode()


def page_html(
    snapshots: Sequence[RunSnapshot],
    progress: Progress = no_progress,
    x: str | None = None,
    y: str | None = None,
) -> str:
    """Consecutive steps of one run on the same rows. The page opens on the last."""
    return templates.get_template("player.html").render(
        title=snapshots[-1].run.name,
        recording=packed({"runs": {"run": record(snapshots, "run", Look(x, y), progress)}, "answers": {}}),
        still=still_svg(snapshots),
        script=(DIST / "player.js").read_text("utf-8"),
        styles=(DIST / "player.css").read_text("utf-8"),
        licences=(DIST / "third-party-licences.txt").read_text("utf-8"),
    )


def notebook_html(snapshots: Sequence[RunSnapshot]) -> str:
    """The page in its own frame. An untrusted notebook drops frames and styles, and shows the picture."""
    still = base64.b64encode(still_svg(snapshots).encode()).decode()
    return (
        "<style>.descent-lab + img { display: none }</style>"
        f'<iframe class="descent-lab" title="Descent Lab" sandbox="allow-scripts" width="100%" height="520" '
        f'style="border: 0" srcdoc="{escape(page_html(snapshots))}"></iframe>'
        f'<img alt="The last step of the run" src="data:image/svg+xml;base64,{still}">'
    )
