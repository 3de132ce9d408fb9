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

// A large report holds each call as text, until it is wanted.
function layOut(details) {
  const text = details.querySelector(":scope > script");
  if (!text) return details;
  text.outerHTML = text.textContent;
  for (const box of all(".wave", details)) sight.observe(box);
  return details;
}

// Resolves once the recording can be played from any moment, or is known to be missing.
async function load(player) {
  const { audio, call } = player;
  const opened = () => new Promise((done) => {
    audio.addEventListener("loadedmetadata", () => done(true), { once: true });
    audio.addEventListener("error", () => done(false), { once: true });
    audio.preload = "metadata";
    audio.load();
  });
  let isThere = await opened();
  const ranges = audio.seekable;
  const canSeek = ranges.length && ranges.end(ranges.length - 1) > audio.duration - 1;
  // A server that sends no ranges can still send the whole file.
  if (isThere && !canSeek && location.protocol !== "file:") {
    const reply = await fetch(audio.src).catch(() => null);
    if (reply?.ok) audio.src = URL.createObjectURL(await reply.blob());
    isThere = Boolean(reply?.ok) && await opened();
  }
  if (!isThere) {
    const fix = call.dataset.link
      ? "Is rig serve still running?"
      : "This page needs the run's whole folder beside it. To send one file, use rig report RUN --single-file.";
    const name = audio.src.startsWith("data:") ? "its audio" : decodeURI(audio.getAttribute("src"));
    Object.assign(call.querySelector(".missing"), { textContent: `Cannot load ${name}. ${fix}`, hidden: false });
  }
  return isThere;
}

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
  player.loaded = load(player);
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

// Each side is followed by itself, since both may speak at once.
function follow({ call, audio, aimMs }) {
  const ms = audio.currentTime * 1000;
  const latest = (found) => found.findLast((one) => Number(one.dataset.ms) <= ms);
  const turns = all(".turn[data-ms]", call);
  // The lead before a moment belongs to that moment's turn.
  const isLead = ms < aimMs && ms > aimMs - LEAD_MS - LENGTH_ERROR_MS;
  const turn = turns.findLast((one) => Number(one.dataset.ms) <= (isLead ? aimMs : ms));
  const lasts = (one) => Number(one.dataset.from ?? one.dataset.ms) <= ms && ms < Number(one.dataset.until);
  const going = turns.filter((one) => one === turn || lasts(one));
  const words = going.filter(lasts).map((one) => latest(all(".word", one)));
  const now = [...going, ...words, ...all(".said[data-from]", call).filter(lasts)].filter(Boolean);
  const before = all(".turn.now", call).at(-1);
  for (const one of all(".now", call)) one.classList.toggle("now", now.includes(one));
  for (const one of now) one.classList.add("now");
  // It keeps up only with a reader who has not scrolled away.
  const last = before?.getBoundingClientRect();
  if (turn && turn !== before && !audio.paused && last?.bottom > 0 && last.top < innerHeight) {
    turn.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  const tenths = Math.round(ms / 100);
  call.querySelector(".clock").textContent =
    `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

async function seek(call, ms) {
  layOut(call).open = true;
  if (current?.call !== call) current?.audio.pause();
  const player = current = playerOf(call);
  const isThere = await player.loaded;
  if (!isThere || ms === undefined) return isThere;
  // A waveform that is not drawn yet would take any time for 0.
  player.audio.currentTime = Math.max(0, ms / 1000);
  if (player.wave.getDuration()) player.wave.setTime(player.audio.currentTime);
  return true;
}

async function play(call, ms) {
  const isThere = await seek(call, ms);
  const player = playerOf(call);
  if (!isThere) return void (tool("status").textContent = "The recording is missing.");
  await applySettings(player);
  // Another click may cut this one short.
  if (player === current) await player.audio.play().catch((error) => {
    if (error.name !== "AbortError") tool("status").textContent = "The recording cannot be played.";
  });
}

function toggle(call = current?.call ?? document.querySelector(".call[data-failures]")) {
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

// A browser will not split the channels of a file on disk, so there a copy takes its place.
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
  layOut(call).open = true;
  const turn = all(".turn[data-ms]", call).findLast((one) => Number(one.dataset.ms) <= ms);
  // Calls out of view have only a guessed height, which the first scroll corrects.
  const scroll = () => { call.scrollIntoView(); turn?.scrollIntoView({ block: "nearest" }); };
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(scroll));
}

function playMoment(element) {
  const call = callOf(element);
  if (!call) return;
  const ms = Number(element.dataset.ms);
  if (!call.contains(element)) show(call, ms);
  if (!call.dataset.failures) return;
  if (!call.contains(element) && element === document.activeElement) call.querySelector(".toggle").focus({ preventScroll: true });
  playerOf(call).aimMs = ms;
  play(call, ms - (element.matches(".word") ? 0 : LEAD_MS));
}

// First one of each kind, as the top of the page lists them, and then all the rest.
function nextFailure(step) {
  const found = new Map();
  const add = (call, ms, title) => {
    if (call.dataset.failures && !found.has(`${call.id} ${ms}`)) found.set(`${call.id} ${ms}`, [call, ms, title]);
  };
  for (const one of all(".moments .first")) add(callOf(one), Number(one.dataset.ms), one.dataset.title);
  for (const call of all(".call[data-failures]")) {
    for (const [ms, title] of JSON.parse(call.dataset.failures)) add(call, ms, title);
  }
  if (!found.size) return void (tool("status").textContent = "No failed or unsure turn to hear.");
  failure = (Math.max(failure, -step) + step + found.size) % found.size;
  const [call, ms, title] = [...found.values()][failure];
  tool("status").textContent = `${failure + 1} of ${found.size}: ${title}`;
  show(call, ms);
  playerOf(call).aimMs = ms;
  play(call, ms - LEAD_MS);
}

function link() {
  if (!current) return;
  const moment = `@${current.audio.currentTime.toFixed(1)}`;
  history.replaceState(null, "", `#${current.call.id}${moment}`);
  // A call leaves the queue once it is reviewed, so its link leads to its run.
  const address = new URL((current.call.dataset.link ?? `#${current.call.id}`) + moment, location).href;
  const tell = (text) => () => { tool("status").textContent = text; };
  (navigator.clipboard?.writeText(address) ?? Promise.reject()).then(tell("The link is copied."), tell(address));
}

function followLink() {
  const [id, seconds] = location.hash.slice(1).split("@");
  const call = document.getElementById(id);
  if (!call?.matches(".call")) return;
  show(call, (seconds || 0) * 1000);
  if (Number(seconds) >= 0 && call.dataset.failures) seek(call, seconds * 1000);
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

// Whether the key means something to the element that has the focus.
function isTheirs({ key, target }) {
  if (target.closest("input, textarea")) return true;
  if (key === " ") return Boolean(target.closest("select, button, summary"));
  return key.startsWith("Arrow") && Boolean(target.closest("select, .figures"));
}

document.addEventListener("keydown", (event) => {
  const isCommand = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isCommand && event.key === "f") all("details:has(> script)").forEach(layOut);
  if (isCommand || isTheirs(event) || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

document.addEventListener("click", ({ target, detail }) => {
  const [key, moment] = [target.closest("[data-key]"), target.closest("[data-ms]")];
  // After a click, the keys are the player's again. Whoever moves by keys keeps their place.
  if (detail) target.closest("button, summary")?.blur();
  if (target.closest("summary")) layOut(target.closest("details"));
  if (key) KEYS[key.dataset.key]();
  else if (target.matches(".toggle")) toggle(target.closest(".call"));
  else if (moment && !target.closest("a, form, summary, .reviewed button") && getSelection().isCollapsed) playMoment(moment);
});

for (const list of ["speed", "solo"].map(tool)) {
  let isByKey = false;
  list.addEventListener("keydown", () => { isByKey = true; });
  list.addEventListener("pointerdown", () => { isByKey = false; });
  list.addEventListener("change", () => {
    if (!isByKey) list.blur();
    if (current) applySettings(current);
  });
}

const sight = new IntersectionObserver((seen) => {
  for (const { target } of seen.filter((one) => one.isIntersecting)) {
    if (target.matches(".wave")) playerOf(target.closest(".call"));
    else layOut(target);
  }
}, { rootMargin: "300px" });
for (const one of all(".wave, details[open]:has(> script)")) sight.observe(one);

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const { wave } of players.values()) wave.setOptions({ splitChannels: lanes(), cursorColor: colour("--ink") });
});
addEventListener("hashchange", followLink);
followLink();
