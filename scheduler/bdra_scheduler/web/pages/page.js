// Conveniences only: every page works without them.
"use strict";

const find = (selector, within = document) => within.querySelector(selector);

// Say that a slow form is under way, and do not send it twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.dataset.sent) return event.preventDefault();
  form.dataset.sent = "yes";
  for (const status of form.querySelectorAll(".busy")) status.textContent = status.dataset.text;
});
for (const link of document.querySelectorAll("a[data-busy]")) {
  const words = link.textContent;
  link.addEventListener("click", () => (link.textContent = link.dataset.busy));
  window.addEventListener("pageshow", () => (link.textContent = words));
}

// The back button may bring a page back as it was left.
window.addEventListener("pageshow", () => {
  for (const form of document.forms) delete form.dataset.sent;
  for (const status of document.querySelectorAll(".busy")) status.textContent = "";
  find("[aria-invalid=true]")?.focus();
});

for (const input of document.querySelectorAll(".drop input")) {
  const zone = input.closest(".drop");
  input.addEventListener("dragenter", () => zone.classList.add("over"));
  for (const name of ["dragleave", "drop"]) {
    input.addEventListener(name, () => zone.classList.remove("over"));
  }
  input.addEventListener("change", () => {
    const file = input.files[0];
    const limit = Number(input.dataset.limit);
    find(".chosen", zone).textContent = file?.name ?? "";
    input.setCustomValidity(file?.size > limit ? `That is past the limit of ${limit / 1e6} MB.` : "");
    input.reportValidity();
  });
}

// Costs are for the classes of whichever column is to be predicted.
const target = find("select#target");
function offerClasses() {
  const classes = JSON.parse(target.selectedOptions[0]?.dataset.classes ?? "[]");
  find("#classes").replaceChildren(...classes.map((label) => new Option("", label)));
}
// That column has no price and no direction.
function hideTargetsRules() {
  for (const row of document.querySelectorAll(".profile tbody tr")) {
    const isTarget = find("[name=price-of]", row).value === target.value;
    row.classList.toggle("target", isTarget);
    for (const field of row.querySelectorAll(".price *, .direction select")) field.disabled = isTarget;
  }
}
function followTarget() {
  offerClasses();
  hideTargetsRules();
}
if (target) {
  target.addEventListener("change", followTarget);
  followTarget();
}

async function fetchPage(address, options) {
  const response = await fetch(address, options);
  if (response.status >= 500) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Return a function that fetches the page again and copies these parts, so that no field is
// disturbed. One request runs at a time, and only the answer to the last is shown.
function refresher(parts, request) {
  let wanted = 0;
  return async () => {
    if (wanted++) return;
    try {
      let page;
      do {
        wanted = 1;
        page = await request();
      } while (wanted > 1);
      for (const part of document.querySelectorAll(parts)) {
        part.replaceChildren(...(page.getElementById(part.id) ?? part).childNodes);
      }
    } catch {
      find(parts).textContent = "The service does not answer.";
    } finally {
      wanted = 0;
    }
  };
}

// Check the table whenever a choice may change what is found.
const question = find("#question");
if (question) {
  const findings = find("#findings");
  const refresh = refresher("[data-fresh]", () => {
    if (target.value) findings.textContent = "Checking the table…";
    const body = new URLSearchParams(new FormData(question));
    return fetchPage(question.dataset.checks, { method: "POST", body });
  });
  question.addEventListener("change", ({ target: field }) => {
    if (field.name === "sheet") question.requestSubmit(find("#read-again"));
    else if (/^(target|task|column|time|group|weight|count)$/.test(field.name)) refresh();
  });
  if (target.value && !("checked" in findings.dataset) && !find("[aria-invalid=true]")) refresh();
}

// Predict the case again whenever a value is changed.
const whatIf = find("#what-if");
if (whatIf) {
  const query = () => new URLSearchParams(new FormData(whatIf));
  const values = () => String(query().getAll("value"));
  let shown = values();
  const refresh = refresher("#answer, #what-if [id$=-told]", () => {
    shown = values();
    history.replaceState(null, "", `?${query()}#what-if`);
    return fetchPage(location.href);
  });
  const update = () => values() !== shown && refresh();
  for (const name of ["change", "submit"]) {
    whatIf.addEventListener(name, (event) => {
      event.preventDefault();
      update();
    });
  }
  let pause;
  whatIf.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(update, 400);
  });
}

// Follow a run. Only its status is replaced, so the keyboard's place is kept.
async function follow() {
  const live = find("#live");
  try {
    const fresh = find("#live", await fetchPage(location.href));
    if (!fresh) return location.reload();
    if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
    find("#lost").hidden = true;
  } catch {
    find("#lost").hidden = false;
  }
  setTimeout(follow, 1000);
}
if (find("#live")) setTimeout(follow, 1000);
