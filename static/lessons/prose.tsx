/** A lesson's text, with its maths typeset. */

import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { Tex } from "../ui/index.ts";

// What a line must not break: a formula with the punctuation after it, and a name such as "k-means".
const UNBROKEN = /(\$\$[^$]+\$\$|\$[^$]+\$[.,;:?)]*|\b\w-[\w+]+)/;

/** For a screen reader, where it cannot be given typeset maths. */
export const spoken = (text: string) => text.replaceAll("$", "");

export function Maths({ children: text }: { children: string }) {
  return (
    <>
      {text.split(UNBROKEN).map((piece, index) => {
        if (index % 2 === 0) return piece;
        if (piece.startsWith("$$")) return <Tex key={piece} display>{piece.slice(2, -2)}</Tex>;
        if (!piece.startsWith("$")) return <span key={index} class="unbroken">{piece}</span>;
        const [, tex, punctuation] = piece.split("$");
        return (
          <span key={`${index} ${tex}`} class="unbroken">
            <Tex>{tex}</Tex>
            {punctuation}
          </span>
        );
      })}
    </>
  );
}

type Look = (step: number) => unknown;

function convert(node: Node, look: Look): ComponentChild {
  if (node instanceof Text) return <Maths>{node.data}</Maths>;
  if (!(node instanceof HTMLElement)) return null;
  const given = Object.fromEntries([...node.attributes].map(({ name, value }) => [name, value]));
  const step = node.dataset.look;
  const button = step && { type: "button", title: "Show this step", onClick: () => look(Number(step)) };
  return h(
    node.localName,
    { ...given, ...button },
    ...[...node.childNodes].map((child) => convert(child, look)),
  );
}

/** `html` comes from a lesson's template, which is part of the installation. */
export function Prose({ html, look }: { html: string; look: Look }) {
  const content = useMemo(() => {
    const { body } = new DOMParser().parseFromString(html, "text/html");
    return [...body.childNodes].map((node) => convert(node, look));
  }, [html]);
  return <div class="prose">{content}</div>;
}
