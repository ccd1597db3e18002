import { useLayoutEffect, useRef } from "preact/hooks";

export function Canvas({ label, image }: { label: string; image: ImageData }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current!.getContext("2d")!.putImageData(image, 0, 0), [image]);
  return <canvas ref={canvas} role="img" aria-label={label} width={image.width} height={image.height} />;
}
