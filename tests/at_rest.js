// Loaded before the app's own code. `atRest()` resolves once all that the last action set off has been drawn:
// to true, or to what it gave up waiting for.
({ rerun, automatic, started, finished, cutShort, whereToUpload, uploadHere }) => {
  const DEBOUNCE = 300; // milliseconds; Streamlit's longer timers are for tooltips and heartbeats
  const UNANSWERED = 15000;
  const waiting = new Set();
  let script = "finished";
  let events = 0;

  // The top-level fields of a protobuf message, which in Streamlit's are all varints or length-delimited.
  const fields = (buffer) => {
    const bytes = new Uint8Array(buffer);
    const values = {};
    let at = 0;
    const varint = () => {
      let value = 0, scale = 1;
      do { value += (bytes[at] & 127) * scale; scale *= 128; } while (bytes[at++] & 128);
      return value;
    };
    while (at < bytes.length) {
      const tag = varint();
      const value = varint();
      const isLength = (tag & 7) === 2;
      values[tag >> 3] = isLength ? bytes.subarray(at, at + value) : value;
      if (isLength) at += value;
    }
    return values;
  };

  // The page says "not running" between a click and the server's first answer, so the messages themselves are followed.
  window.WebSocket = class extends WebSocket {
    constructor(...options) {
      super(...options);
      this.addEventListener("message", ({ data }) => {
        const message = fields(data);
        if (started in message) script = "started";
        if (script === "started" && finished in message && message[finished] !== cutShort) script = "finished";
        if (uploadHere in message) waiting.delete("upload");
        events++;
      });
    }
    send(data) {
      const message = fields(data);
      // A fragment's own timer gets no answer once the fragment is gone.
      if (rerun in message && !fields(message[rerun])[automatic]) script = "asked";
      if (whereToUpload in message) waiting.add("upload");
      super.send(data);
    }
  };

  const done = (task) => { if (waiting.delete(task)) events++; };
  const { setTimeout, clearTimeout } = window, { send } = XMLHttpRequest.prototype;
  window.setTimeout = (action, delay = 0, ...rest) => {
    const timer = setTimeout(() => { done(timer); action(...rest); }, delay);
    if (delay <= DEBOUNCE) waiting.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => { done(timer); clearTimeout(timer); };
  XMLHttpRequest.prototype.send = function (body) { // an upload
    waiting.add(this);
    this.addEventListener("loadend", () => done(this));
    send.call(this, body);
  };
  new MutationObserver(() => events++).observe(document, { childList: true, subtree: true });

  // What is still going on, or nothing.
  window.busy = (silence = 0) => {
    // A panel that slides open can take a button from under a click. Spinners never end.
    const moving = document.getAnimations().filter(
      (each) => each.playState === "running" && each.effect.getComputedTiming().endTime !== Infinity);
    moving.forEach((each) => each.finish());
    document.getAnimations().forEach((spinner) => spinner.playState === "running" && spinner.pause());
    const state = document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
    if (moving.length) return "an animation";
    if (state !== "notRunning") return `the state ${state}`;
    const unfinished = document.querySelector("[data-testid=stSkeleton], [data-stale=true]");
    if (unfinished) return unfinished.outerHTML.slice(0, 300);
    // Streamlit drops some requests without a word, so what is only inferred is not waited for in long silence.
    if (silence >= UNANSWERED) return false;
    if (waiting.size) return "a timer or upload";
    if (script !== "finished") return `a script that was ${script}`;
    // A chart in a closed panel may not be drawn until the panel opens.
    const emptyCharts = [...document.querySelectorAll("[data-testid=stVegaLiteChart]:empty")];
    if (emptyCharts.some((chart) => chart.checkVisibility())) return "an empty chart";
    return false;
  };

  // React runs an effect after the next paint, so one quiet frame is too few.
  window.atRest = async () => {
    let news = performance.now();
    for (let quiet = 0; quiet < 3; ) {
      const before = events;
      // Frames take processor time from the script that is being waited for.
      if (script !== "finished") await new Promise((next) => setTimeout(next, 40));
      await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
      if (events !== before) news = performance.now();
      quiet = busy(performance.now() - news) || events !== before ? 0 : quiet + 1;
    }
    return (performance.now() - news >= UNANSWERED && busy()) || true;
  };
}
