/** A rule for `deno lint`: a folder imports only from those on later lines of layers.json. */

/// <reference lib="deno.unstable" />

import layers from "./layers.json" with { type: "json" };

const depthOf = (folder: string) => layers.findIndex((layer) => layer.includes(folder));

export default {
  name: "layers",
  rules: {
    downwards: {
      create(context) {
        const own = context.filename.split(/[/\\]/).at(-2)!;
        function check(node: Deno.lint.Node & { source: Deno.lint.Node | null }) {
          const path = node.source?.type === "Literal" ? `${node.source.value}` : "";
          const other = /^\.\.\/([^/]+)/.exec(path)?.[1];
          if (!other || (depthOf(own) >= 0 && depthOf(other) > depthOf(own))) return;
          context.report({ node, message: `layers.json does not put ${own}/ above ${other}/.` });
        }
        return {
          ImportDeclaration: check,
          ImportExpression: check,
          ExportAllDeclaration: check,
          ExportNamedDeclaration: check,
        };
      },
    },
  },
} satisfies Deno.lint.Plugin;
