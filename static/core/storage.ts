/** The browser's storage, or null in a frame that is denied it. */
export const storage = (() => {
  try {
    return globalThis.localStorage;
  } catch {
    return null;
  }
})();
