// The theme and the editor. They are cookies, which unlike other storage outlive a change of port.

import { $, fill, h } from "./dom.js";
import { state, update } from "./state.js";

const YEAR_IN_SECONDS = 365 * 24 * 3600;

const segments = (file) => file.replace(/^\/?/, "/").split("/").map(encodeURIComponent);
const byPath = (scheme) => (file, line) =>
  `${scheme}://file${segments(file).join("/").replace(/^\/(\w)%3A/, "/$1:")}:${line}`;
const byQuery = (scheme) => (file, line) =>
  `${scheme}://open?file=${encodeURIComponent(file)}&line=${line}`;

const EDITORS = {
  "VS Code": byPath("vscode"),
  VSCodium: byPath("vscodium"),
  Cursor: byPath("cursor"),
  Windsurf: byPath("windsurf"),
  Zed: byPath("zed"),
  "IntelliJ IDEA": byQuery("idea"),
  PyCharm: byQuery("pycharm"),
  PhpStorm: byQuery("phpstorm"),
};

export const editorLink = (file, line) => EDITORS[state.editor](file.replaceAll("\\", "/"), line);

function remember(name, value) {
  const cookie = `context_aware_${name}=${encodeURIComponent(value)}`;
  document.cookie = `${cookie}; path=/; max-age=${YEAR_IN_SECONDS}; samesite=strict`;
}

function recalled(name, choices) {
  const cookies = document.cookie.split("; ");
  return choices.find((each) =>
    cookies.includes(`context_aware_${name}=${encodeURIComponent(each)}`),
  );
}

export function toggleTheme() {
  const isDark = getComputedStyle(document.documentElement).colorScheme === "dark";
  remember("theme", (document.documentElement.dataset.theme = isDark ? "light" : "dark"));
}

export function startPreferences() {
  const [theme, names] = [recalled("theme", ["light", "dark"]), Object.keys(EDITORS)];
  if (theme) document.documentElement.dataset.theme = theme;
  $("theme").onclick = toggleTheme;
  fill(
    $("editor"),
    names.map((name) => h("option", {}, name)),
  );
  update({ editor: ($("editor").value = recalled("editor", names) ?? names[0]) });
  $("editor").onchange = () => {
    remember("editor", $("editor").value);
    update({ editor: $("editor").value });
  };
}
