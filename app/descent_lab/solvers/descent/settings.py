"""What a user chooses for a descent run."""

from typing import Annotated, Literal

from pydantic import Field

from descent_lab.model import Input
from descent_lab.solvers.descent.rules import Kind, Method

Rule = Literal["gradient", "newton", "damped-newton", "momentum", "adam"]
Function = Annotated[str, Field(description="A formula in x, or in x and y.", examples=["x^4 - 2x^2"])]
Position = Annotated[list[float], Field(min_length=1, max_length=2, description="[x], or [x, y].")]


class RuleSettings(Input):
    rule: Rule = "gradient"
    step_size: Annotated[
        Annotated[float, Field(ge=1e-300, le=1e300)] | None,
        Field(
            description="h. Left out, it starts from the curvature and halves whenever f would rise. "
            "Newton's rules do not use it."
        ),
    ] = None
    line_search: Annotated[
        bool, Field(description="Halve each step until f falls enough. Newton's rules do not use it.")
    ] = False
    momentum: Annotated[
        float, Field(ge=0, lt=1, description="β: how much of the past momentum and Adam keep.")
    ] = 0.9

    def for_kernels(self) -> Method:
        kind = Kind[self.rule.upper().replace("-", "_")]
        return Method(kind.value, float(self.step_size or 0), self.line_search, float(self.momentum))


class DescentSettings(RuleSettings):
    function: Function


class DescentStart(Input):
    position: Annotated[
        Position | None, Field(description="Left out, a preset's own start, or a point in the domain.")
    ] = None
