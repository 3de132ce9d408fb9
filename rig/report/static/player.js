// Playback for every page. Text from a run enters the page through textContent alone.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const tool = (name) => document.getElementById(`tool:${name}`);
const LEAD_MS = 500;
// The outline gives a length in steps of 50 ms.
const LENGTH_ERROR_MS = 100;
const players = new Map();
let current = null;
let failure = -1;
let sound = null;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const lanes = () =>
  ["--caller", "--agent"].map((name) => ({ waveColor: colour(name) + "99", progressColor: colour(name) }));

// A waveform and the words of its call are made only when they come into view.
function playerOf(call) {
  if (players.has(call)) return players.get(call);
  const audio = call.querySelector("audio");
  const box = call.querySelector(".wave");
  const bytes = Uint8Array.from(atob(box.dataset.peaks), (letter) => letter.charCodeAt(0));
  const peaks = [0, 1].map((side) =>
    Float32Array.from({ length: bytes.length / 2 }, (_, at) => bytes[2 * at + side] / 255));
  const wave = WaveSurfer.create({
    container: box, media: audio, peaks, duration: box.dataset.length / 1000, height: 44,
    splitChannels: lanes(), cursorColor: colour("--ink"), cursorWidth: 2,
  });
  for (const reply of all("[data-words]", call)) {
    const starts = reply.dataset.words.split(" ");
    reply.replaceChildren(...reply.textContent.split(" ").flatMap((text, at) => {
      const word = Object.assign(document.createElement("span"), { className: "word", textContent: text });
      word.dataset.ms = starts[at];
      return [word, " "];
    }));
  }
  const player = { call, audio, wave };
  wave.on("interaction", (seconds) => play(call, seconds * 1000));
  wave.once("ready", () => audio.currentTime && audio.paused && wave.setTime(audio.currentTime));
  wave.on("timeupdate", () => follow(player));
  // A page on disk cannot check the seal, but it knows how long its recording was.
  audio.addEventListener("loadedmetadata", () => {
    const isOther = Math.abs(audio.duration * 1000 - box.dataset.length) > LENGTH_ERROR_MS;
    if (isOther && !audio.src.startsWith("data:")) call.querySelector(".replaced").hidden = false;
  });
  for (const event of ["play", "pause"]) {
    audio.addEventListener(event, () => {
      call.querySelector(".toggle").textContent = audio.paused ? "▶ Play" : "❚❚ Pause";
    });
  }
  players.set(call, player);
  return player;
}

function follow({ call, audio }) {
  const ms = audio.currentTime * 1000;
  const latest = (found) => found.findLast((one) => Number(one.dataset.ms) <= ms);
  const turn = latest(all(".turn[data-ms]", call));
  const now = [turn, turn && latest(all(".word", turn))].filter(Boolean);
  const before = all(".now", call);
  for (const one of before) one.classList.toggle("now", now.includes(one));
  for (const one of now) one.classList.add("now");
  // It keeps up only with a reader who has not scrolled away.
  const last = before[0]?.getBoundingClientRect();
  if (turn && turn !== before[0] && !audio.paused && last?.bottom > 0 && last.top < innerHeight) {
    turn.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  const tenths = Math.round(ms / 100);
  call.querySelector(".clock").textContent =
    `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function seek(call, ms) {
  call.open = true;
  if (current?.call !== call) current?.audio.pause();
  current = playerOf(call);
  if (ms === undefined) return;
  // A waveform that is not drawn yet would take any time for 0.
  current.audio.currentTime = Math.max(0, ms / 1000);
  if (current.wave.getDuration()) current.wave.setTime(current.audio.currentTime);
}

async function play(call, ms) {
  seek(call, ms);
  const player = current;
  await applySettings(player);
  // Another click may cut this one short.
  if (player === current) await player.audio.play().catch((error) => {
    if (error.name !== "AbortError") tool("status").textContent = "The recording cannot be played.";
  });
}

function toggle(call = current?.call ?? document.querySelector(".call:has(audio)")) {
  if (!call) return;
  if (current?.call === call && !current.audio.paused) current.audio.pause();
  else play(call);
}

async function applySettings(player) {
  const side = tool("solo").value;
  if (side && !player.gains) await (player.splitting ??= split(player));
  player.audio.playbackRate = player.audio.defaultPlaybackRate = Number(tool("speed").value);
  player.gains?.forEach((ears, from) => ears.forEach((gain, ear) => {
    gain.gain.value = Number(side ? from === Number(side) : from === ear);
  }));
}

// A browser will not split the channels of a file on disk, so there a small copy takes its place.
async function split(player) {
  const { audio } = player;
  if (audio.dataset.solo && location.protocol === "file:") {
    const script = Object.assign(document.createElement("script"), { src: audio.dataset.solo });
    await new Promise((done) => { script.onload = script.onerror = done; document.head.append(script); });
    if (!script.audio) {
      tool("status").textContent = "A solo needs the folder report-audio, which `rig report` writes.";
      return;
    }
    const [seconds, wasPlaying] = [audio.currentTime, !audio.paused];
    audio.src = script.audio;
    audio.currentTime = seconds;
    if (wasPlaying) audio.play().catch(() => {});
  }
  sound ??= new AudioContext();
  const splitter = sound.createChannelSplitter(2);
  const merger = sound.createChannelMerger(2);
  sound.createMediaElementSource(audio).connect(splitter);
  player.gains = [0, 1].map((from) => [0, 1].map((ear) => {
    const gain = sound.createGain();
    splitter.connect(gain, from).connect(merger, 0, ear);
    return gain;
  }));
  merger.connect(sound.destination);
}

const callOf = (element) => document.getElementById(element.dataset.call) ?? element.closest(".call");

function show(call, ms) {
  call.open = true;
  const turn = all(".turn[data-ms]", call).findLast((one) => Number(one.dataset.ms) <= ms);
  // Calls out of view have only a guessed height, which the first scroll corrects.
  const scroll = () => { call.scrollIntoView(); turn?.scrollIntoView({ block: "nearest" }); };
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(scroll));
}

function playMoment(element) {
  const call = callOf(element);
  if (!call?.querySelector("audio")) return;
  const ms = Number(element.dataset.ms);
  if (!call.contains(element)) show(call, ms);
  play(call, ms - (element.matches(".word") ? 0 : LEAD_MS));
}

// First one of each kind, as the top of the page lists them, and then all the rest.
function nextFailure(step) {
  const found = new Map();
  for (const one of [...all(".moments .first"), ...all(".call [data-open]")]) {
    const key = `${callOf(one).id} ${one.dataset.ms}`;
    if (!found.has(key)) found.set(key, one);
  }
  if (!found.size) return void (tool("status").textContent = "No failed or unsure turn to hear.");
  failure = (Math.max(failure, -step) + step + found.size) % found.size;
  const one = [...found.values()][failure];
  tool("status").textContent = `${failure + 1} of ${found.size}: ${one.dataset.open}`;
  show(callOf(one), Number(one.dataset.ms));
  playMoment(one);
}

function link() {
  if (!current) return;
  history.replaceState(null, "", `#${current.call.id}@${current.audio.currentTime.toFixed(1)}`);
  const tell = (text) => () => { tool("status").textContent = text; };
  navigator.clipboard.writeText(location.href)
    .then(tell("The link is copied."), tell("The link is in the address bar."));
}

function followLink() {
  const [id, seconds] = location.hash.slice(1).split("@");
  const call = document.getElementById(id);
  if (!call?.matches(".call")) return;
  show(call, (seconds || 0) * 1000);
  if (Number(seconds) >= 0 && call.querySelector("audio")) seek(call, seconds * 1000);
}

function choose(name, index) {
  const list = tool(name);
  list.selectedIndex = Math.min(list.length - 1, Math.max(0, index(list.selectedIndex)));
  if (current) applySettings(current);
}

const skip = (ms) => current && seek(current.call, current.audio.currentTime * 1000 + ms);
const KEYS = {
  " ": () => toggle(),
  k: () => toggle(),
  n: () => nextFailure(1),
  p: () => nextFailure(-1),
  l: link,
  s: () => choose("solo", (at) => (at + 1) % 3),
  "[": () => choose("speed", (at) => at - 1),
  "]": () => choose("speed", (at) => at + 1),
  ArrowLeft: () => skip(-5000),
  ArrowRight: () => skip(5000),
};

document.addEventListener("keydown", (event) => {
  const isTheirs = event.target.closest(event.key === " " ? "input, select, button, summary" : "input, select");
  if (isTheirs || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
document.addEventListener("click", ({ target }) => {
  const [key, moment] = [target.closest("[data-key]"), target.closest("[data-ms]")];
  if (key) KEYS[key.dataset.key]();
  else if (target.matches(".toggle")) toggle(target.closest(".call"));
  else if (moment && !target.closest("a, form, summary") && getSelection().isCollapsed) playMoment(moment);
});
for (const name of ["speed", "solo"]) {
  tool(name).addEventListener("change", () => current && applySettings(current));
}
const sight = new IntersectionObserver((seen) => {
  for (const one of seen) if (one.isIntersecting) playerOf(one.target.closest(".call"));
}, { rootMargin: "300px" });
for (const box of all(".wave")) sight.observe(box);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const { wave } of players.values()) wave.setOptions({ splitChannels: lanes(), cursorColor: colour("--ink") });
});
addEventListener("hashchange", followLink);
followLink();
