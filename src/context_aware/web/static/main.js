// Starts the parts of the page, and opens the first set.

import { call } from "./api.js";
import { startBackground } from "./background.js";
import { startBudget } from "./budget.js";
import { startDetail } from "./detail.js";
import { $ } from "./dom.js";
import { startGraph } from "./graph.js";
import { startHeader } from "./header.js";
import { startImpact } from "./impact.js";
import { startItems } from "./items.js";
import { startKeys } from "./keys.js";
import { startMessages } from "./messages.js";
import { loadNotes, startNotes } from "./notes.js";
import { startOffers } from "./offers.js";
import { startPreferences } from "./preferences.js";
import { open } from "./queue.js";
import { startSaving } from "./saving.js";
import { holdDrawingDuringClicks, report, state, update, watch } from "./state.js";
import { startTask } from "./task.js";

function startTabs(list, field) {
  const tabs = [...$(list).children];
  const draw = () => {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab.dataset.tab === state[field]);
      $(tab.dataset.tab).hidden = tab.dataset.tab !== state[field];
    }
  };
  for (const tab of tabs) tab.onclick = () => update({ [field]: tab.dataset.tab });
  watch([field], draw);
  draw();
}

async function start() {
  const about = await call("about");
  update({ about });
  const opened = open(new URLSearchParams(location.search).get("set") ?? about.name);
  startBackground();
  await opened;
  if (!state.view?.items.length && document.activeElement === document.body) $("task").focus();
  if (state.view) await loadNotes();
}

/** After these buttons, another item takes the place under the pointer. */
function ignoreDoubleClicks() {
  const ignore = (event) =>
    event.detail === 2 && event.target.closest(".once") && event.stopPropagation();
  document.addEventListener("click", ignore, { capture: true });
}

holdDrawingDuringClicks();
ignoreDoubleClicks();
startTabs("detail-tabs", "detailTab"); // before the graph, which measures its panel
startTabs("side-tabs", "sideTab");
startPreferences();
startHeader();
startSaving();
startMessages();
startTask();
startBudget();
startDetail();
startGraph();
startOffers();
startImpact();
startNotes();
startItems(); // after the others, since it takes the focus that their redrawing has lost
startKeys();
start().catch(report);
