"""The built-in functions, and the built-in data to fit."""

from typing import Literal

from pydantic import BaseModel

from descent_lab.solvers.descent.settings import Rule
from descent_lab.solvers.descent.window import Window


class Preset(BaseModel):
    """A function, with a start and settings that show its character."""

    name: str
    title: str
    description: str
    function: str
    position: list[float]
    window: Window
    rule: Rule = "gradient"
    step_size: float | None = None


PRESETS = (
    Preset(
        name="double-well",
        title="Double well",
        description="Two minima, one of them lower. The start decides which one is found.",
        function="x^4/4 - x^2 + x/4",
        position=[2.2],
        window=Window(x=[-2.4, 2.5]),
        step_size=0.09,
    ),
    Preset(
        name="hilltop",
        title="Hilltop",
        description="Newton seeks a zero slope, so from here it climbs to the maximum.",
        function="x^4 - 2x^2",
        position=[0.4],
        window=Window(x=[-1.6, 1.6]),
        rule="newton",
    ),
    Preset(
        name="cliff",
        title="Cliff",
        description="Defined only for x > 0. Newton's first hop lands outside.",
        function="x - ln(x)",
        position=[3],
        window=Window(x=[-4, 7]),
        rule="newton",
    ),
    Preset(
        name="bowl",
        title="Convex bowl",
        description="One minimum, reached from everywhere. Newton needs a single step.",
        function="x^2 + xy + 2y^2",
        position=[-2.6, 1.9],
        window=Window(x=[-3.5, 3.5], y=[-2.6, 2.6]),
        step_size=0.15,
    ),
    Preset(
        name="valley",
        title="Narrow valley",
        description="The steep walls limit the step, so gradient descent zigzags along the floor.",
        function="x^2 + 12y^2",
        position=[-3, 1],
        window=Window(x=[-3.8, 2.2], y=[-1.8, 1.8]),
        step_size=0.075,
    ),
    Preset(
        name="saddle",
        title="Saddle",
        description="From exactly y = 0 the path ends on the pass between two minima.",
        function="x^2 + (y^2 - 1)^2",
        position=[1.6, 0],
        window=Window(x=[-2.2, 2.2], y=[-1.6, 1.6]),
        step_size=0.15,
    ),
    Preset(
        name="rosenbrock",
        title="Rosenbrock",
        description="A curved valley: thousands of gradient steps, or a handful of Newton's.",
        function="(1 - x)^2 + 100(y - x^2)^2",
        position=[-1.2, 1],
        window=Window(x=[-2, 2], y=[-1, 2.2]),
        rule="damped-newton",
    ),
    Preset(
        name="himmelblau",
        title="Himmelblau",
        description="Four equally low minima around one maximum.",
        function="(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        position=[-0.6, 0.4],
        window=Window(x=[-5.5, 5.5], y=[-5, 5]),
        step_size=0.01,
    ),
    Preset(
        name="egg-box",
        title="Egg box",
        description="A bowl full of dents. Momentum rolls past some that would trap gradient descent.",
        function="(x^2 + y^2)/5 - cos(2x) - cos(2y)",
        position=[-4.4, 3.9],
        window=Window(x=[-5.5, 5.5], y=[-5, 5]),
        rule="momentum",
        step_size=0.15,
    ),
)


class FitPreset(BaseModel):
    """Made-up points for a regression run."""

    name: str
    title: str
    description: str
    loss: Literal["squares", "logistic"]
    points: list[tuple[float, float]]


FIT_PRESETS = (
    FitPreset(
        name="line",
        title="Fit a line",
        description="Least squares on points that you can add and remove. Each position is a line.",
        loss="squares",
        points=[
            *[(0.5, 2.7), (1, 2.3), (1.3, 3.4), (1.8, 3), (2.1, 4), (2.5, 3.5)],
            *[(2.9, 4.5), (3.2, 3.9), (3.6, 5), (4, 4.4), (4.4, 5.4), (4.7, 5.1)],
        ],
    ),
    FitPreset(
        name="logistic",
        title="Fit a curve",
        description="Logistic regression: the chance of class 1, from points of two classes.",
        loss="logistic",
        points=[
            *[(x, 0) for x in (0.3, 0.7, 1, 1.4, 1.7, 2.2, 3)],
            *[(x, 1) for x in (1.6, 2.5, 2.8, 3.4, 3.8, 4.2, 4.7)],
        ],
    ),
)


def preset_for(function: str) -> Preset | None:
    return next((preset for preset in PRESETS if preset.function == function), None)
