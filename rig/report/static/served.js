// What only the dashboard can do: take a review, and follow a run as it grows.

const address = new URL(location);
const askedFor = address.searchParams.get("rater");
// Cookies take over from these, which must not go along with a copied link or outlast a new name.
if (address.searchParams.has("token") || askedFor !== null) {
  for (const name of ["token", "rater"]) address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

const post = (path, body) => fetch(path, {
  method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), keepalive: true,
});

const rater = document.getElementById("tool:rater");
const raterName = () => rater.value.trim();
if (rater) {
  // A cookie holds on every port, and tells the server whose queue to show.
  const keep = () => {
    document.cookie = `rig-rater=${encodeURIComponent(rater.value)}; max-age=${rater.value ? 365 * 24 * 3600 : 0}; samesite=lax; path=/`;
  };
  rater.value = askedFor ?? decodeURIComponent(document.cookie.match(/(?:^|; )rig-rater=([^;]*)/)?.[1] ?? "");
  keep();
  rater.addEventListener("input", keep);
  // Another name may have another queue.
  const queued = (page) => [...page.querySelectorAll(".call")].map((call) => call.id).join();
  rater.addEventListener("change", async () => {
    await Promise.all([...drafts].map(handOver));
    await sign();
    if (location.pathname !== "/review") return;
    const theirs = new DOMParser().parseFromString(await (await fetch("/review")).text(), "text/html");
    if (queued(theirs) !== queued(document) && !unsaved.size) location.assign("/review");
    else document.querySelector("h1").textContent = theirs.querySelector("h1").textContent;
  });
}

// A first name is that of whoever has been reviewing. After another name, it starts with an empty form.
async function handOver([form, draft]) {
  if (draft.rater === "") draft.rater = raterName();
  const edits = draft.edits;
  save(form);
  await draft.saving;
  if (!draft.side || draft.rater === raterName() || draft.edits !== edits || unsaved.has(form)) return;
  drafts.delete(form);
  form.reset();
  tell(form, "", "");
}

// Only the reviews of this tab get the name, since earlier ones may be another person's.
async function sign() {
  const since = sessionStorage.unnamedSince;
  if (!since || !raterName()) return;
  const reply = await post("/rater", { rater: raterName(), since }).catch(() => null);
  if (reply?.ok) delete sessionStorage.unnamedSince;
  else notify("Your earlier reviews could not be given your name. Enter it again.", "fail");
}

// A note is saved when the typing has paused for this long.
const PAUSE_MS = 600;
// For each form: the side and the name of its last click, the note on disk, and its saves so far.
const drafts = new Map();
const unsaved = new Set();

function draftOf(form) {
  if (!drafts.has(form)) drafts.set(form, { edits: 0, saving: Promise.resolve() });
  return drafts.get(form);
}

function tell(form, text, style) {
  Object.assign(form.querySelector("output"), { textContent: text, className: style });
}

function edited(form) {
  const draft = draftOf(form);
  draft.edits += 1;
  if (draft.rater !== raterName()) draft.side = null;
  if (draft.side || form.note.value) unsaved.add(form);
  else unsaved.delete(form);
  const hint = form.note.value && "To keep this note, pick right or wrong.";
  tell(form, draft.side ? "Saving…" : hint, "unsure");
  clearTimeout(draft.timer);
  return draft;
}

// One at a time, so that an earlier one cannot land after a later one.
function save(form) {
  const draft = draftOf(form);
  clearTimeout(draft.timer);
  if (draft.side) draft.saving = draft.saving.then(() => draft.side && unsaved.has(form) && send(form, draft));
}

async function send(form, draft) {
  const { run, call, turn, check, recording } = form.dataset;
  const [edits, note] = [draft.edits, form.note.value];
  const review = {
    call, check, recording, note, turn: turn ? Number(turn) : null,
    agent_was: draft.side, rater: draft.rater, clears_note: !note && Boolean(draft.note),
  };
  let stored;
  let trouble = "Is rig serve still running?";
  try {
    const reply = await post(`/review?${new URLSearchParams({ run })}`, review);
    if (reply.ok) stored = await reply.json();
    else trouble = await reply.text();
  } catch {
    // The form says so below.
  }
  if (stored) draft.note = note;
  if (stored && !stored.rater) sessionStorage.unnamedSince ??= stored.at;
  if (edits !== draft.edits) return;
  if (!stored) return tell(form, `Not stored: ${trouble}`, "fail");
  draft.note = form.note.value = stored.note;
  unsaved.delete(form);
  tell(form, `Saved: the agent was ${stored.agent_was}.`, "note");
}

// On the document, since a large report makes its forms only as they come into view.
function onReview(kind, handle) {
  document.addEventListener(kind, (event) => {
    const form = event.target.closest("form.review");
    if (form) handle(form, event);
  });
}

onReview("submit", (form, event) => {
  event.preventDefault();
  Object.assign(draftOf(form), { side: event.submitter.value, rater: raterName() });
  edited(form);
  save(form);
});
onReview("input", (form) => { edited(form).timer = setTimeout(save, PAUSE_MS, form); });
onReview("change", save);

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".reviewed button")) return;
  const [form, { side, note, rater: author }] = [target.closest("li").querySelector("form.review"), target.dataset];
  if (author.toLowerCase() !== raterName().toLowerCase()) return tell(form, "Only its author can edit it. Check your name at the top.", "unsure");
  Object.assign(draftOf(form), { side, note, rater: raterName() });
  form.note.value = note;
  form.note.focus();
  target.closest(".reviewed").remove();
});

addEventListener("beforeunload", (event) => {
  for (const form of unsaved) save(form);
  if (unsaved.size) event.preventDefault();
});

function notify(text, style = "") {
  Object.assign(document.getElementById("tool:notice"), { textContent: text, className: `notice ${style}`, hidden: !text });
}

// A hit of a search, or a disagreement, plays where it stands.
const SHORT_LEAD_MS = 300;
const remote = Object.assign(new Audio(), { id: "tool:remote" });
let remoteButton = null;
document.body.append(remote);
remote.addEventListener("error", () => notify("That recording cannot be played.", "fail"));
for (const kind of ["play", "pause", "emptied"]) {
  remote.addEventListener(kind, () => {
    for (const one of document.querySelectorAll("[data-audio]")) {
      one.textContent = one.textContent.replace(/^\S+/, one === remoteButton && !remote.paused ? "❚❚" : "▶");
    }
  });
}
document.addEventListener("click", ({ target }) => {
  if (!target.dataset.audio) return;
  if (target === remoteButton && !remote.paused) return remote.pause();
  remoteButton = target;
  remote.src = `${target.dataset.audio}#t=${Math.max(0, target.dataset.from - SHORT_LEAD_MS) / 1000}`;
  remote.play().catch(() => {});
});

// The runs that are picked for a comparison outlast an update of the list.
for (const pick of document.querySelectorAll("input[type=radio]")) {
  pick.checked = sessionStorage[`pick:${pick.name}`] === pick.value;
  pick.addEventListener("change", () => { sessionStorage[`pick:${pick.name}`] = pick.value; });
}

// It waits while someone listens or types.
const isBusy = () =>
  [...document.querySelectorAll("audio")].some((audio) => !audio.paused) ||
  unsaved.size ||
  document.querySelector("input:focus:not([type=radio])");

// A run that is still at work only gains calls. Any other verdict on the page may no longer hold.
function outdate() {
  if (document.querySelector("h1 .running")) return notify("There is news. The page will show it when you are done.", "note");
  document.body.classList.add("outdated");
  document.title = "Out of date";
  notify("A run has changed or gone, so the verdicts are hidden. The page will load again when you are done.", "fail");
}

const LOOK_EVERY_MS = 2000;
const ANSWER_WITHIN_MS = 20000;
async function look() {
  let reply = null;
  let state = null;
  try {
    reply = await fetch(`/state${location.search}`, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
    state = await reply.text();
  } catch {
    reply = null;
  }
  if (!reply) notify("Disconnected: rig serve does not answer, so this page may be out of date.", "fail");
  else if (reply.status === 403) notify("Disconnected: rig serve was started anew. Open the address that it printed.", "fail");
  else if (!reply.ok) notify("rig serve cannot read the folder, so this page may be out of date.", "fail");
  else if (state === document.body.dataset.state) notify("");
  else if (isBusy()) outdate();
  else return location.reload();
  setTimeout(look, LOOK_EVERY_MS);
}
if (document.body.dataset.state) setTimeout(look, LOOK_EVERY_MS);
