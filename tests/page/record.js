// Notes what each canvas is told to draw since it was last cleared, in CSS pixels.
{
  const context = CanvasRenderingContext2D.prototype;
  const watch = (name, note) => {
    const original = context[name];
    context[name] = function (...given) {
      note(this, ...given);
      return original.apply(this, given);
    };
  };
  watch("reset", ({ canvas }) => canvas.drawn = { texts: [], fills: 0, strokes: 0 });
  watch("fill", ({ canvas }) => canvas.drawn && canvas.drawn.fills++);
  watch("stroke", ({ canvas }) => canvas.drawn && canvas.drawn.strokes++);
  watch("fillText", (drawing, text) => {
    const { canvas, textAlign: align } = drawing;
    const { e, f } = drawing.getTransform();
    const [x, y] = [e * canvas.clientWidth / canvas.width, f * canvas.clientHeight / canvas.height];
    canvas.drawn?.texts.push({ text, x, y, align });
  });
}
