"""Times edits on the review page, from the key press to the frame that shows the result.

It needs Chromium on the PATH. It makes a set in the tree, and deletes it afterwards.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict

from playwright.sync_api import Page, sync_playwright

from context_aware import Project

TARGET_MS = 300
# Each of these changes the list, whatever mode the first item starts in.
EDITS = [("one line", "3"), ("skeleton", "2"), ("full", "1"), ("pin", "p"), ("drop", "x")]
UNDOS = [("undo", "u")] * len(EDITS)
STOPWATCH = """() => {
  window.elapsed = new Promise((resolve) => addEventListener("keydown", (key) => {
    const observer = new MutationObserver(() => {
      // A drop leaves the list at once, but is done only when it is saved.
      if (document.body.ariaBusy === "true") return;
      observer.disconnect();
      // A task that is queued in an animation frame runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - key.timeStamp)));
    });
    observer.observe(document.body, { attributeFilter: ["aria-busy"] });
  }, { once: true, capture: true }));
}"""


def measure(page: Page, rounds: int) -> dict[str, list[float]]:
    times = defaultdict(list)
    for name, key in (EDITS + UNDOS) * rounds:
        page.locator(".item").first.click()
        page.evaluate(STOPWATCH)
        page.keyboard.press(key)
        times[name].append(page.evaluate("window.elapsed"))
    return times


def report(times: dict[str, list[float]]) -> None:
    everything = [each for values in times.values() for each in values]
    for name, values in {**times, "all": everything}.items():
        print(f"{name:9} median {statistics.median(values):4.0f} ms  worst {max(values):4.0f} ms")
    within = sum(each <= TARGET_MS for each in everything)
    print(f"{within} of {len(everything)} edits showed within {TARGET_MS} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--task", default="Filtering on a sliced prefetch gives wrong results")
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    browser = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    project, name = Project(options.root), f"benchmark-{os.getpid()}"
    pack = project.discover(options.task, save=name)
    print(f"{len(pack.items)} items in {pack.tokens:,} tokens")
    command = [sys.executable, "-m", "context_aware", "review", name, "--no-browser"]
    server = subprocess.Popen([*command, "--root", options.root], stdout=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=browser).new_page()
            page.goto(server.stdout.readline().strip())
            page.get_by_role("tab", name="Graph").click()  # its links are the last to load
            page.locator("#graph .node").first.wait_for()
            page.get_by_text("Resolving links…").wait_for(state="detached")
            page.get_by_role("tab", name="Source").click()
            report(measure(page, options.rounds))
    finally:
        server.terminate()
        project.sets.delete(name)


if __name__ == "__main__":
    main()
