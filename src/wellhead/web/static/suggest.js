// The suggestion list under the search box (the ARIA combobox pattern). Nothing else needs script.

const input = document.getElementById("q");
const list = document.getElementById("suggestions");
let request = new AbortController();
let typed = input.value;
let active = -1;

input.setAttribute("role", "combobox");
input.setAttribute("aria-autocomplete", "list");
input.setAttribute("aria-controls", list.id);
show([]);

function show(suggestions) {
  list.replaceChildren(
    ...suggestions.map((text, number) => {
      const option = document.createElement("li");
      option.id = `suggestion-${number}`;
      option.setAttribute("role", "option");
      option.textContent = text;
      return option;
    }),
  );
  active = -1;
  list.hidden = suggestions.length === 0;
  input.setAttribute("aria-expanded", !list.hidden);
  input.removeAttribute("aria-activedescendant");
}

function close() {
  request.abort();
  show([]);
}

// The typed text is one more stop, between the last suggestion and the first.
function move(step) {
  const stops = list.children.length + 1;
  list.children[active]?.removeAttribute("aria-selected");
  active = ((active + 1 + step + stops) % stops) - 1;
  const option = list.children[active];
  option?.setAttribute("aria-selected", "true");
  input.setAttribute("aria-activedescendant", option?.id ?? "");
  input.value = option?.textContent ?? typed;
}

input.addEventListener("input", async () => {
  typed = input.value;
  if (!typed.trim()) return close();
  request.abort();
  request = new AbortController();
  try {
    const address = `/api/suggest?${new URLSearchParams({ q: typed })}`;
    const response = await fetch(address, { signal: request.signal });
    show((await response.json()).suggestions ?? []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
});

input.addEventListener("keydown", (event) => {
  // While an input method is composing, the arrows and Escape belong to it.
  if (event.isComposing || list.hidden) return;
  if (event.key === "ArrowDown") move(1);
  else if (event.key === "ArrowUp") move(-1);
  else if (event.key === "Escape") {
    input.value = typed;
    close();
  } else return;
  event.preventDefault();
});

input.addEventListener("blur", close);

// Pressing on the list must not take the focus, or it would close before the click.
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", (event) => {
  if (event.target === list) return;
  input.value = event.target.textContent;
  input.form.requestSubmit();
});
