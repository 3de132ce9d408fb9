// What only the dashboard can do: take a review, and follow a run as it grows.
const rater = document.getElementById("tool:rater");
if (rater) {
  rater.value = localStorage.rater ?? "";
  rater.addEventListener("input", () => { localStorage.rater = rater.value; });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".review")) return;
  event.preventDefault();
  const { run, call, turn, check } = form.dataset;
  const review = {
    call, check, turn: turn ? Number(turn) : null,
    agent_was: event.submitter.value, note: form.note.value, rater: rater.value,
  };
  const reply = await fetch(`/review?${new URLSearchParams({ run })}`, {
    method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(review),
  }).catch(() => null);
  form.querySelector("output").textContent = reply?.ok
    ? `Saved: the agent was ${review.agent_was}.`
    : "Not saved. Is rig serve still running, and may it write to the run?";
  form.classList.toggle("saved", Boolean(reply?.ok));
});

// It waits while someone listens, types or picks runs.
const isBusy = () =>
  [...document.querySelectorAll("audio")].some((audio) => !audio.paused) ||
  [...document.querySelectorAll(".review:not(.saved)")].some((form) => form.note.value) ||
  document.querySelector("input:focus, input:checked");
if (document.body.dataset.state) {
  const timer = setInterval(async () => {
    const state = await fetch(`/state${location.search}`).then((reply) => reply.text(), () => null);
    if (state === null) clearInterval(timer);
    else if (state !== document.body.dataset.state && !isBusy()) location.reload();
  }, 2000);
}
