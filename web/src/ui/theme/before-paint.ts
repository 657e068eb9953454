/** Runs before the first paint, so that a dark page does not flash white. `useApplyTheme` takes over from it. */
export const applyThemeBeforePaint = `try {
  const theme = JSON.parse(localStorage.getItem("deskhand:theme"));
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.classList.toggle("dark", dark);
} catch {}`;
