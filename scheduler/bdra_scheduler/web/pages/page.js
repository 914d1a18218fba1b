// Conveniences only: every page works without them.
"use strict";

const find = (selector, within = document) => within.querySelector(selector);

// Say that a slow form is under way, and do not send it twice.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.dataset.sent) return event.preventDefault();
  form.dataset.sent = "yes";
  const status = find(".busy", form);
  if (status) status.textContent = status.dataset.text;
});

// The back button may bring a page back as it was left.
window.addEventListener("pageshow", () => {
  for (const form of document.forms) delete form.dataset.sent;
  for (const status of document.querySelectorAll(".busy")) status.textContent = "";
  find("[aria-invalid=true]")?.focus();
});

for (const input of document.querySelectorAll("input[type=file]")) {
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
if (target) {
  target.addEventListener("change", offerClasses);
  offerClasses();
}

// Follow a run. Only its status is replaced, so the keyboard's place is kept.
async function follow() {
  const live = find("#live");
  try {
    const response = await fetch(location.href);
    if (response.status >= 500) throw new Error(response.statusText);
    const fresh = find("#live", new DOMParser().parseFromString(await response.text(), "text/html"));
    if (!fresh) return location.reload();
    if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
    find("#lost").hidden = true;
  } catch {
    find("#lost").hidden = false;
  }
  setTimeout(follow, 1000);
}
if (find("#live")) setTimeout(follow, 1000);
