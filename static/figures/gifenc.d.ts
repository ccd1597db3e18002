/** The part of gifenc that is used here; it comes without types. */

type Palette = number[][];

interface FrameOptions {
  palette: Palette;
  delay: number;
  transparent: boolean;
  transparentIndex: number;
  dispose: number;
}

export function GIFEncoder(): {
  writeFrame(indices: Uint8Array, width: number, height: number, options: FrameOptions): void;
  finish(): void;
  bytesView(): Uint8Array<ArrayBuffer>;
};

export function quantize(rgba: Uint8Array, colours: number, options: { format: "rgb444" }): Palette;

export function nearestColorIndex(palette: Palette, colour: number[]): number;
