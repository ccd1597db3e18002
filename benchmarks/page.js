// Timings taken inside the page, in milliseconds. page.py calls them.
{
  const find = (id) => document.querySelector(`[data-testid=${id}]`);
  const frame = () => new Promise(requestAnimationFrame);
  const task = () => new Promise((resolve) => setTimeout(resolve));

  function centre() {
    const { x, y, width, height } = find("plot").getBoundingClientRect();
    return { clientX: x + width / 2, clientY: y + height / 2, bubbles: true, cancelable: true, view: window };
  }

  /** The mean frame rate while `act` is called once a frame. */
  async function rate(duration, act = () => {}) {
    const began = await frame();
    let [frames, now] = [0, began];
    while (now - began < duration) {
      act(frames++);
      now = await frame();
    }
    return 1000 * frames / (now - began);
  }

  globalThis.timings = {
    /** From the press until the frame with the new step has been rendered; then the rate of the glide. */
    async step() {
      const plot = find("plot");
      const next = `${Number(plot.dataset.step) + 1}`;
      const drawn = new Promise((resolve) =>
        new MutationObserver(() => plot.dataset.step === next && resolve()).observe(plot, { attributes: true })
      );
      const began = performance.now();
      find("step").click();
      await drawn;
      await task();
      return [performance.now() - began, await rate(280)];
    },

    async pan() {
      const at = centre();
      find("plot").dispatchEvent(new MouseEvent("mousedown", at));
      const move = (count) => new MouseEvent("mousemove", { ...at, clientX: at.clientX + 40 * Math.sin(count) });
      const frames = await rate(800, (count) => dispatchEvent(move(count)));
      dispatchEvent(new MouseEvent("mouseup", at));
      return frames;
    },

    zoom() {
      const wheel = (count) => new WheelEvent("wheel", { ...centre(), deltaY: count % 12 < 6 ? -60 : 60 });
      return rate(800, (count) => find("plot").dispatchEvent(wheel(count)));
    },

    /** The frames until a clicked point is on the canvas. */
    async click() {
      const plot = find("plot");
      const { x, y } = plot.getBoundingClientRect();
      const canvas = plot.querySelector("[data-sheet=front]");
      const at = 60 * devicePixelRatio;
      plot.dispatchEvent(new MouseEvent("click", { ...centre(), clientX: x + 60, clientY: y + 60 }));
      for (let frames = 1; frames <= 100; frames++) {
        await frame();
        if (canvas.getContext("2d").getImageData(at, at, 1, 1).data[3]) return frames;
      }
      throw new Error("The clicked point was never drawn.");
    },
  };
}
