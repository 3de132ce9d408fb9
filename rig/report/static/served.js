// What only the dashboard can do: take a review, and follow a run as it grows.

// The cookie has taken over from the token, which must not go along with a copied link.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

const rater = document.getElementById("tool:rater");
if (rater) {
  // In a cookie too, by which the server knows whose queue to show.
  const keep = () => {
    localStorage.rater = rater.value;
    document.cookie = `rig-rater=${encodeURIComponent(rater.value)}; max-age=${rater.value ? 365 * 24 * 3600 : 0}; samesite=lax; path=/`;
  };
  rater.value = address.searchParams.get("rater") ?? localStorage.rater ?? "";
  keep();
  rater.addEventListener("input", keep);
  // Another name may have another queue.
  const queued = (page) => [...page.querySelectorAll(".call")].map((call) => call.id).join();
  rater.addEventListener("change", async () => {
    if (location.pathname !== "/review") return;
    const theirs = new DOMParser().parseFromString(await (await fetch("/review")).text(), "text/html");
    if (queued(theirs) !== queued(document) && !unsaved.size) location.assign("/review");
    else document.querySelector("h1").textContent = theirs.querySelector("h1").textContent;
  });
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
  if (draft.side) draft.saving = draft.saving.then(() => unsaved.has(form) && send(form, draft));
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
    const reply = await fetch(`/review?${new URLSearchParams({ run })}`, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(review),
      keepalive: true,
    });
    if (reply.ok) stored = await reply.json();
    else trouble = await reply.text();
  } catch {
    // The form says so below.
  }
  if (stored) draft.note = note;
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
  Object.assign(draftOf(form), { side: event.submitter.value, rater: rater.value.trim() });
  edited(form);
  save(form);
});
onReview("input", (form) => { edited(form).timer = setTimeout(save, PAUSE_MS, form); });
onReview("change", save);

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

// It waits while someone listens, types or picks runs.
const isBusy = () =>
  [...document.querySelectorAll("audio")].some((audio) => !audio.paused) ||
  unsaved.size ||
  document.querySelector("input:focus, input:checked");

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
  else if (!reply.ok) notify("This run is gone from its folder.", "fail");
  else if (state === document.body.dataset.state) notify("");
  else if (isBusy()) notify("There is news. The page will show it when you are done.", "note");
  else return location.reload();
  setTimeout(look, LOOK_EVERY_MS);
}
if (document.body.dataset.state) setTimeout(look, LOOK_EVERY_MS);
