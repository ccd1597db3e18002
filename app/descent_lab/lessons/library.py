"""Finding the lesson templates, and reading their scenes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from traceback import extract_tb
from typing import Annotated, Any, Literal

from jinja2 import Environment, StrictUndefined, TemplateError
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from descent_lab.errors import BadInput, NotFound, OutOfTurn
from descent_lab.lessons import helpers
from descent_lab.lessons.precompute import Played

_FILE = re.compile(r"lessons/(?:(?P<place>\d+)-)?(?P<slug>[a-z0-9][a-z0-9-]*)\.html")
# What `predict` leaves in a scene's text, between what is said before the run and after it.
_BREAK = "\0"
_MISTAKES = (
    *(TemplateError, BadInput, NotFound, OutOfTurn),
    *(ArithmeticError, AttributeError, LookupError, SyntaxError, TypeError, ValueError),
)

Setup = Mapping[str, Any]


class Cover(BaseModel):
    """Which picture stands for a lesson. Scenes and runs count from 1; by default the step is the last."""

    scene: PositiveInt = 1
    run: PositiveInt = 1
    step: PositiveInt | None = None


class Outline(BaseModel):
    slug: str
    title: str
    summary: str = ""
    formula: str = Field(default="", description="TeX.")
    cover: Cover = Cover()
    scenes: list[str] = Field(description="Their titles.")


class Staging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    panel: Literal["variance", "slice", "dial", "tangent"] | None = Field(
        default=None, description="A closer look at the first run."
    )
    speed: Literal[1, 2, 4, 16] = Field(default=1, description="How many times the usual pace it plays at.")
    window: dict[Literal["x", "y"], Annotated[list[float], Field(min_length=2, max_length=2)]] = Field(
        default_factory=dict, description="What the plots show at first, where the default will not do."
    )
    mark: NonNegativeInt | None = Field(default=None, description="The row that the text is about.")
    turn: bool = Field(
        default=False, description="Whether the reader may take the first run's steps by hand."
    )


class Scene(Staging):
    """Its texts are HTML, with TeX between dollar signs. The question and the choices have no tags."""

    runs: list[str] = Field(description="The ids of frozen runs, each played to its end.")
    names: list[str] = Field(description="A heading for each run.")
    introduction: str
    question: str
    choices: list[str]
    answer: int = Field(description="The index of the choice that the runs bear out.")
    explanation: str


@dataclass
class _Prediction:
    asked: list[tuple[str, Mapping[str, object]]] = field(default_factory=list)

    def __call__(self, question: str, choices: Mapping[str, object]) -> str:
        self.asked.append((question, choices))
        return _BREAK

    def settled(self) -> dict[str, Any]:
        if len(self.asked) != 1:
            raise ValueError(f"a scene must call predict once, not {len(self.asked)} times")
        [(question, choices)] = self.asked
        true = [index for index, holds in enumerate(choices.values()) if holds]
        if len(true) != 1:
            raise ValueError(f"exactly one choice must come true, but {len(true)} do")
        return {"question": question, "choices": list(choices), "answer": true[0]}


@dataclass(frozen=True)
class SceneRunner:
    """What plays a lesson's set-ups: `stage` gives a stored run's id and the run, for the text to quote."""

    stage: Callable[[Setup], tuple[str, Played]]
    trials: Callable[[Setup, int], object]


class Library:
    """The files are looked up on every call, so a new or edited lesson needs no restart."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment.overlay(finalize=helpers.written, undefined=StrictUndefined)
        self._environment.filters = {**environment.filters, **helpers.FILTERS}

    def outlines(self) -> list[Outline]:
        return [self._outline(slug, name) for slug, name in self._files().items()]

    def scene(self, slug: str, index: int, runner: SceneRunner) -> Scene:
        name = self._files().get(slug)
        if name is None:
            raise NotFound(f"No lesson is called {slug[:40]!r}; choose one from the list of lessons.")
        predict = _Prediction()
        scenes: list[Scene | None] = []

        def scene(title: str, *setups: Setup, caller: Callable[..., str], **options: object) -> str:
            if len(scenes) != index:
                scenes.append(None)
                return ""
            staging = Staging.model_validate({"title": title, **options})
            if not 1 <= len(setups) <= 3:
                raise ValueError("a scene must set up one, two or three runs")
            runs, played = zip(*map(runner.stage, setups), strict=True)
            if staging.panel and staging.panel not in played[0].panels:
                raise ValueError(f"the panel {staging.panel} cannot show the scene's first run")
            before, _, after = str(caller(*played)).partition(_BREAK)
            text = {"introduction": before.strip(), "explanation": after.strip(), **predict.settled()}
            names = [run.start["name"] or f"Run {place}" for place, run in enumerate(played, 1)]
            scenes.append(Scene(**dict(staging), runs=list(runs), names=names, **text))
            return ""

        with _blaming(name):
            self._read(name, scene=scene, predict=predict, trials=runner.trials)
        if found := next(filter(None, scenes), None):
            return found
        raise NotFound(f"This lesson has no scene {index}; it has {len(scenes)}, counted from 0.")

    def _files(self) -> dict[str, str]:
        found = filter(None, map(_FILE.fullmatch, self._environment.list_templates()))
        ordered = sorted(found, key=lambda file: (float(file["place"] or "inf"), file["slug"]))
        return {file["slug"]: file[0] for file in ordered}

    def _read(self, name: str, **context: object) -> Any:
        template = self._environment.get_template(name)
        try:
            return template.make_module({**helpers.GLOBALS, **context})
        except _MISTAKES:
            # Raises it again, with the template's own line numbers.
            self._environment.handle_exception()

    def _outline(self, slug: str, name: str) -> Outline:
        titles: list[str] = []

        def scene(title: str, *setups: Setup, **options: object) -> str:
            titles.append(title)
            return ""

        try:
            with _blaming(name):
                lesson = self._read(name, scene=scene)
                if not (hasattr(lesson, "title") and titles):
                    raise ValueError("a lesson needs a title and at least one scene")
                return Outline.model_validate(vars(lesson) | {"slug": slug, "scenes": titles})
        except BadInput as mistake:
            # One broken file must not take the other lessons with it.
            return Outline(slug=slug, title=slug, summary=mistake.detail, scenes=[])


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turns an author's mistake into a refusal that says where it is."""
    try:
        yield
    except _MISTAKES as error:
        file = name.rpartition("/")[2]
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename.endswith(file)]
        place = f" near line {lines[-1]}" if lines else ""
        cause = str(error).rstrip(".")
        raise BadInput(f"The lesson {file} has a mistake{place}: {cause}. Mend it and reload.") from error
