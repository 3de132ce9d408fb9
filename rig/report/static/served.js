// What only the dashboard can do: take a review, and follow a run as it grows.

// The cookie has taken over from the token, which must not go along with a copied link.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

const rater = document.getElementById("tool:rater");
if (rater) {
  rater.value = localStorage.rater ?? "";
  rater.addEventListener("input", () => { localStorage.rater = rater.value; });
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

for (const form of document.querySelectorAll("form.review")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    Object.assign(draftOf(form), { side: event.submitter.value, rater: rater.value.trim() });
    edited(form);
    save(form);
  });
  form.note.addEventListener("input", () => { edited(form).timer = setTimeout(save, PAUSE_MS, form); });
  form.note.addEventListener("change", () => save(form));
}
addEventListener("beforeunload", (event) => {
  for (const form of unsaved) save(form);
  if (unsaved.size) event.preventDefault();
});

// It waits while someone listens, types or picks runs.
const isBusy = () =>
  [...document.querySelectorAll("audio")].some((audio) => !audio.paused) ||
  unsaved.size ||
  document.querySelector("input:focus, input:checked");
if (document.body.dataset.state) {
  const timer = setInterval(async () => {
    const reply = await fetch(`/state${location.search}`).catch(() => null);
    if (!reply?.ok) clearInterval(timer);
    else if (await reply.text() !== document.body.dataset.state && !isBusy()) location.reload();
  }, 2000);
}
