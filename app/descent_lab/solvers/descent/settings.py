"""What a user chooses for a descent run."""

from typing import Annotated, Literal

from pydantic import Field

from descent_lab.model import Input
from descent_lab.solvers.descent.rules import RuleKind, Search, UpdateRule

Rule = Literal["gradient", "newton", "damped-newton", "momentum", "adam"]
Function = Annotated[str, Field(description="A formula in one or two variables.", examples=["x^4 - 2x^2"])]
Position = Annotated[
    list[float], Field(min_length=1, max_length=2, description="A number for each variable.")
]


class RuleSettings(Input):
    rule: Rule = "gradient"
    step_size: Annotated[
        Annotated[float, Field(ge=1e-300, le=1e300)] | None,
        Field(
            description="h. Left out, it starts from the curvature, halves whenever f would rise, and "
            "doubles where there is room. Newton's rules do not use it."
        ),
    ] = None
    line_search: Annotated[
        bool | Literal["exact"],
        Field(
            description="true halves each step until f falls enough; `exact` goes to the minimum along it. "
            "Newton's rules do not use it."
        ),
    ] = False
    momentum: Annotated[
        float, Field(ge=0, lt=1, description="β: how much of the past momentum and Adam keep.")
    ] = 0.9

    def for_kernels(self, rows: int = 0) -> UpdateRule:
        """`rows` is how many the objective has, if it is a loss over data."""
        kind = RuleKind[self.rule.upper().replace("-", "_")]
        search = Search.EXACT if self.line_search == "exact" else Search(self.line_search)
        return UpdateRule(kind.value, float(self.step_size or 0), search.value, float(self.momentum), 0)


class DescentSettings(RuleSettings):
    function: Function


class DescentStart(Input):
    position: Annotated[
        Position | None, Field(description="Left out, a preset's own start, or a point in the domain.")
    ] = None
