// Live figures, a rule's preview as it is typed, and an early word about oversized uploads.
// Every page also works without this script.

const BUSY_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 3000;
const TYPING_MILLISECONDS = 300;

async function fetchPage(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Only what has changed is replaced, so that focus, scrolling and typed text stay.
const served = new Map([...document.querySelectorAll("[data-live]")].map((e) => [e.id, e.outerHTML]));
let pressing = false;
addEventListener("pointerdown", () => (pressing = true));
for (const ending of ["pointerup", "pointercancel"]) addEventListener(ending, () => (pressing = false));

function update(page) {
  for (const [id, before] of served) {
    const [shown, fresh] = [document, page].map((root) => root.getElementById(id));
    if (!fresh || fresh.outerHTML === before) continue;
    served.set(id, fresh.outerHTML);
    const stops = (region) => [...region.querySelectorAll("a, button, pre")];
    const focused = stops(shown).indexOf(document.activeElement);
    const copy = fresh.cloneNode(true);
    shown.replaceWith(copy);
    stops(copy)[focused]?.focus({ preventScroll: true });
  }
}

async function keepUpdating() {
  for (;;) {
    const pause = document.querySelector("[data-busy]") ? BUSY_MILLISECONDS : IDLE_MILLISECONDS;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    // The server may be restarting: the figures then stay as they are until it is back.
    const page = await fetchPage(location.href).catch(() => null);
    if (page?.getElementById("password")) return location.assign("/admin/login");
    if (page && !pressing) update(page);
  }
}

if (served.size) keepUpdating();

const preview = document.getElementById("preview");
let typing;
let trial = new AbortController();

async function tryRule(form) {
  const body = new FormData(form);
  body.delete("terms");
  body.delete("version");
  body.set("do", "try");
  trial.abort();
  trial = new AbortController();
  const options = { method: "POST", body, signal: trial.signal };
  const page = await fetchPage(form.getAttribute("action"), options).catch(() => null);
  const fresh = page?.getElementById("preview");
  if (fresh) preview.replaceChildren(...fresh.childNodes);
}

preview?.closest("form").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(tryRule, TYPING_MILLISECONDS, target.form);
});

addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const inputs = [...target.form.querySelectorAll("[type=file]")];
  const bytes = inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
  const { maxBytes, tooLarge } = target.form.dataset;
  for (const input of inputs) input.setCustomValidity(input === target && bytes > maxBytes ? tooLarge : "");
  target.reportValidity();
});
