// What the current diff breaks, may have forgotten, affects and should be tested with.

import { call } from "./api.js";
import { $, counted, fill, h } from "./dom.js";
import { parsed, title } from "./naming.js";
import { hint, section } from "./offers.js";
import { state, watch } from "./state.js";

const LINES_AROUND = 5;

let found = null; // the findings, or the `error` that stands for them
let turns = 0;

/** Outside any definition, the lines around a finding stand for it, since a file can be long. */
function placeOf({ id, line }) {
  if (!id.startsWith("file:") || !line) return id;
  return `${id}:${Math.max(line - LINES_AROUND, 1)}-${line + LINES_AROUND}`;
}

function group(heading, findings, about) {
  const offer = (each) => ({
    id: placeOf(each),
    is_guess: each.confidence === "likely",
    about: about(each),
  });
  return findings.length > 0 && section(heading, findings.map(offer), { redraw: draw });
}

const withLine = ({ reason, text }) => (text ? `${reason}: \`${text}\`` : reason);

const chain = ({ entry, chain, others }) =>
  [
    entry,
    chain.length > 0 && `uses ${chain.map(({ id }) => `\`${title(parsed(id))}\``).join(" → ")}`,
    others > 0 && `with ${counted(others, "other user")}`,
  ]
    .filter(Boolean)
    .join(", ");

function draw() {
  if (!found || found.error) return fill($("impact"), hint(found?.error ?? "Reading the diff…"));
  const { changed, broken, related, affected, tests, commands, notices } = found;
  fill(
    $("impact"),
    hint(`The current diff has ${counted(changed.length, "changed place")}.`),
    group("Broken", broken, withLine),
    group("May need the change too", related, withLine),
    group("Affected", affected, chain),
    group("Tests to run", tests, (each) => each.reason),
    commands.map((each) => h("p", {}, h("code", { class: "command" }, each))),
    notices.map(hint),
  );
}

async function refresh() {
  if (state.sideTab !== "impact") return;
  const turn = (turns += 1);
  const base = $("base").hidden ? "" : $("base").value.trim();
  draw();
  const answer = await call("impact", { base }).catch((error) => ({ error: error.message }));
  if (turn !== turns) return;
  found = answer;
  draw();
}

export function startImpact() {
  watch(["sideTab"], refresh);
  watch(["view"], draw);
  addEventListener("focus", refresh);
  for (const id of ["base", "diff"]) $(id).addEventListener("change", refresh);
}
