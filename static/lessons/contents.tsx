/** The list of lessons. */

import { plural } from "../core/format.ts";
import { link } from "../core/router.ts";
import { Missing } from "../shell/run-page.tsx";
import { Icon, Tex } from "../ui/index.ts";
import { Cover } from "./cover.tsx";
import { isDone, type Outline, useOutlines } from "./library.ts";
import { Maths } from "./prose.tsx";

const scenesDone = ({ slug, scenes }: Outline) => scenes.filter((_, index) => isDone(slug, index)).length;

function Card({ lesson, number }: { lesson: Outline; number: number }) {
  const [done, all] = [scenesDone(lesson), lesson.scenes.length];
  return (
    <li class="panel lesson-card">
      <Cover lesson={lesson} />
      <div>
        <h2>
          <a {...link(`/lessons/${lesson.slug}`)}>
            <span class="lesson-number">{number}</span> {lesson.title}
          </a>
        </h2>
        <p class="muted">
          <Maths>{lesson.summary}</Maths>
        </p>
        <footer>
          <Tex>{lesson.formula}</Tex>
          <span class={`chip ${done && done === all ? "good" : ""}`}>
            {!done ? plural(all, "scene") : done < all ? `${done} of ${all}` : "Done"}
          </span>
        </footer>
      </div>
    </li>
  );
}

export function Contents() {
  const { value: lessons, error } = useOutlines();
  if (!lessons) return error ? <Missing reason={error} /> : <main aria-busy="true" />;
  const next = lessons.find((lesson) => scenesDone(lesson) < lesson.scenes.length);
  const scene = next?.scenes.findIndex((_, index) => !isDone(next.slug, index)) ?? 0;
  return (
    <main class="lessons">
      <header>
        <div>
          <h1>One idea, four methods</h1>
          <p class="muted">
            Replace a hard objective with an easy one, jump to its minimum, and repeat. In each scene you
            predict, run it for real, and read what the numbers say.
          </p>
        </div>
        <a class="button" {...link("/exercises")}>
          <Icon name="edit" />
          Exercises
        </a>
        {next && (
          <a class="button primary" {...link(`/lessons/${next.slug}?scene=${scene + 1}`)}>
            <Icon name="play" />
            {lessons.some(scenesDone) ? "Continue" : "Start"} with lesson {lessons.indexOf(next) + 1}
          </a>
        )}
      </header>
      <ol>
        {lessons.map((lesson, index) => <Card key={lesson.slug} lesson={lesson} number={index + 1} />)}
      </ol>
    </main>
  );
}
