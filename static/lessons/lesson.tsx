/** A lesson's page, and the way from scene to scene. */

import { useEffect, useRef, useState } from "preact/hooks";
import { reachable } from "../core/api.ts";
import { link, navigate } from "../core/router.ts";
import { useShortcuts } from "../core/shortcuts.ts";
import { Missing } from "../shell/run-page.tsx";
import { Button, Icon, useLoaded } from "../ui/index.ts";
import { fetchScene, isDone, markDone, type Outline, useOutlines } from "./library.ts";
import { SceneView } from "./scene.tsx";

/** The address counts scenes from 1. */
function sceneInAddress({ scenes }: Outline): number {
  const index = parseInt(new URLSearchParams(location.search).get("scene") ?? "") - 1;
  return index in scenes ? index : 0;
}

interface Place {
  lesson: Outline;
  number: number;
  index: number;
  go(index: number): void;
}

function Heading({ lesson, number, index, go }: Place) {
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => title.current!.focus({ preventScroll: true }), []);
  return (
    <header class="lesson-heading">
      <p class="eyebrow">
        <a {...link("/lessons")}>Lessons</a> / {number}
      </p>
      <h1 ref={title} tabIndex={-1}>{lesson.title}</h1>
      <nav aria-label="Scenes">
        {lesson.scenes.map((title, at) => (
          <button
            key={title}
            type="button"
            class={isDone(lesson.slug, at) ? "done" : ""}
            title={title}
            aria-label={`Scene ${at + 1}: ${title}`}
            aria-current={at === index ? "step" : undefined}
            onClick={() => go(at)}
          >
            {at + 1}
          </button>
        ))}
      </nav>
    </header>
  );
}

function Footer({ lesson, index, go, following }: Place & { following?: Outline }) {
  const last = index === lesson.scenes.length - 1;
  const back = () => index > 0 && go(index - 1);
  const onward = () => last ? navigate(following ? `/lessons/${following.slug}` : "/lessons") : go(index + 1);
  const name = !last ? `Next: ${lesson.scenes[index + 1]}` : following ? "Next lesson" : "All lessons";
  useShortcuts([
    { key: "N", label: "Next, previous scene", run: onward },
    { key: "P", label: "Next, previous scene", run: back },
  ]);
  return (
    <footer class="lesson-footer">
      <Button kind="quiet" icon="left" label="Previous scene (P)" disabled={index === 0} onClick={back} />
      <Button kind={isDone(lesson.slug, index) ? "primary" : "plain"} label="Onward (N)" onClick={onward}>
        <span>{name}</span> <Icon name="right" />
      </Button>
    </footer>
  );
}

function Lesson({ lesson, number, following }: { lesson: Outline; number: number; following?: Outline }) {
  const [wanted, setWanted] = useState(() => sceneInAddress(lesson));
  const { value, error } = useLoaded(
    async (signal) => ({ index: wanted, scene: await fetchScene(lesson.slug, wanted, signal) }),
    [wanted, reachable.value],
  );
  useEffect(() => {
    const usual = document.title;
    document.title = `${lesson.title} · ${usual}`;
    return () => document.title = usual;
  }, []);

  function go(index: number) {
    history.replaceState(null, "", `?scene=${index + 1}`);
    scrollTo(0, 0);
    setWanted(index);
  }

  if (error) return <Missing reason={error} />;
  if (!value) return <main aria-busy="true" />;
  const place = { lesson, number, index: value.index, go };
  return (
    <SceneView
      key={value.index}
      scene={value.scene}
      heading={<Heading {...place} />}
      footer={<Footer {...place} following={following} />}
      onFinish={() => markDone(lesson.slug, value.index)}
    />
  );
}

export function LessonPage({ params: [slug] }: { params: string[] }) {
  const { value: lessons, error } = useOutlines();
  if (!lessons) return error ? <Missing reason={error} /> : <main aria-busy="true" />;
  const at = lessons.findIndex((lesson) => lesson.slug === slug);
  if (at < 0) return <Missing reason="There is no lesson at this address. Choose one under Lessons." />;
  if (!lessons[at].scenes.length) return <Missing reason={lessons[at].summary} />;
  return <Lesson lesson={lessons[at]} number={at + 1} following={lessons[at + 1]} />;
}
