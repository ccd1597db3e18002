"""What the methods that work on the rows of a table have in common, whether or not they cluster them."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import Field

from descent_lab.limits import MAX_COLUMNS
from descent_lab.model import Input
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import ParamsT, Solver, StartT
from descent_lab.solvers.scaling import Scaling


class RowSettings(Input):
    columns: Annotated[
        Annotated[list[str], Field(min_length=1, max_length=MAX_COLUMNS)] | None,
        Field(description="The columns to use; by default those that the dataset marks."),
    ] = None

    @property
    def standardizes(self) -> bool:
        """Whether the solver wants its points standardised."""
        return False

    @property
    def units_matter(self) -> bool:
        """Whether rescaling one column can change the answer."""
        return False

    def rescaled(self, old: Scaling, new: Scaling) -> dict[str, Any]:
        """The settings that are in the solver's units, as they must change when those units do."""
        return {}

    @property
    def fewest_points(self) -> int:
        """How many distinct points a start needs."""
        return 0


RowSettingsT = TypeVar("RowSettingsT", bound=RowSettings)


class RowSolver(Solver[RowSettingsT, StartT, ParamsT]):
    def __init__(self, settings: RowSettingsT, points: Points) -> None:
        super().__init__(settings)
        self.points = points

    def with_settings(self, **changes: Any) -> Self:
        """A new solver on the same points."""
        return type(self)(self.settings.model_copy(update=changes), self.points)
