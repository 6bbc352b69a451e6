// The ways out of the page: copying the set, and saving it under a name.

import { CONFLICT, call } from "./api.js";
import { $, counted, fill, prose } from "./dom.js";
import { saveAs } from "./editing.js";
import { reload } from "./queue.js";
import { flash, state } from "./state.js";
import { saveForm } from "./task.js";

const PLAIN = "text/plain";

/** The clipboard is asked at once and given the text later: a click's permission soon runs out. */
export async function copy(format) {
  saveForm();
  const loaded = reload(); // the code may have changed while this window kept the focus
  const text = loaded.then(() => (state.view?.items.length ? state.view[format] : ""));
  const blob = text.then((all) => (all ? new Blob([all], { type: PLAIN }) : Promise.reject()));
  blob.catch(() => {}); // an empty set leaves the clipboard as it is
  try {
    await navigator.clipboard.write([new ClipboardItem({ [PLAIN]: blob })]);
    const name = format === "xml" ? "XML" : "Markdown";
    flash(`Copied ${counted(state.view.tokens, "token")} as ${name}`);
  } catch {
    if (!(await text)) return;
    $("copy-text").value = await text;
    $("copy-dialog").showModal();
    $("copy-text").select();
  }
}

let replaced = null; // the set that the person has been asked about

/** Replace is a button of its own, so that a second click or Enter cannot answer the question. */
function offerToSave(hint, other = null) {
  replaced = other;
  fill($("save-hint"), prose(hint));
  $("save-replace").hidden = !other;
  $("save-submit").disabled = Boolean(other);
}

const resetSaving = () => offerToSave("`context_aware context show NAME` then prints it.");

export function askForName() {
  if (!state.view?.revision) return;
  $("save-form").reset();
  resetSaving();
  $("save-dialog").showModal();
}

async function askToReplace(name) {
  const other = await call("open", { name });
  const size = counted(other.items.length + other.gone.length, "item");
  offerToSave(`${other.name} exists already, with ${size}.`, other);
}

async function save(replaces) {
  const name = $("save-name").value.trim().toLowerCase().normalize();
  $("save-submit").disabled = $("save-replace").hidden = true;
  $("save-name").focus();
  saveForm();
  try {
    if (name !== state.name) await saveAs(name, replaces);
    $("save-dialog").close();
    flash(`Saved as ${state.name}`);
  } catch (error) {
    const explain = ({ message }) => offerToSave(message);
    await (error.status === CONFLICT ? askToReplace(name).catch(explain) : explain(error));
  }
}

export function startSaving() {
  $("save").onclick = askForName;
  $("save-form").onsubmit = (event) => {
    event.preventDefault();
    save(null);
  };
  $("save-replace").onclick = () => save(replaced);
  $("save-name").oninput = resetSaving;
  $("save-cancel").onclick = () => $("save-dialog").close();
  $("copy-xml").onclick = () => copy("xml");
  $("copy-markdown").onclick = () => copy("markdown");
}
