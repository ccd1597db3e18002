"""Running descent in this process."""

from descent_lab.solvers import driver
from descent_lab.solvers.descent.formula import read_formula
from descent_lab.solvers.descent.objective import evaluate
from descent_lab.solvers.descent.settings import DescentSettings, DescentStart
from descent_lab.solvers.descent.solver import Descent
from descent_lab.solvers.scaling import Scaling

RULES = ["gradient", "newton", "damped-newton", "momentum", "adam"]
DESCENDING = [rule for rule in RULES if rule != "newton"]
ROSENBROCK = "(1 - x)^2 + 100(y - x^2)^2"


def jet(function, x, y=0.0):
    return evaluate(read_formula(function).objective(), float(x), float(y))


class Walk:
    """A whole run through the driver."""

    def __init__(self, function, position, iterations=1000, **settings):
        self.settings = DescentSettings(function=function, **settings)
        solver = Descent(self.settings)
        first = driver.begin(solver, DescentStart(position=position))
        self.states = [first, *driver.iterate(solver, first, iterations)]
        last = self.states[-1]
        self.status, self.iterations = last.status, last.iteration
        self.position = self.report(-1)["position"]
        self.sentence = " ".join(note.message for note in last.notes)

    def report(self, step):
        return Descent.report(self.settings, self.states[step], Scaling.identity(0))

    @property
    def path(self):
        return [self.report(step)["position"] for step in range(0, len(self.states), 2)]
