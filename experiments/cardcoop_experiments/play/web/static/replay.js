// A saved game, with a slider.

import { ask, button, fill, make, say, sentence } from "./dom.js";
import { Stage } from "./stage.js";

/** `open` asks the server to open the replay, and is called again if the server has closed it since. */
export async function openReplay(open, wayBack) {
  let replay = await open();
  const earlier = [...document.body.children];
  const stage = new Stage(replay.about);
  const slider = make("input", { type: "range", min: 0, max: replay.length, value: 0, "aria-label": "Move" });
  const seats = replay.about.players.map((_, seat) => new Option(`As player_${seat} saw it`, seat));
  const viewer = make(
    "select",
    { "aria-label": "Whose view" },
    replay.only === null ? [new Option("Every card showing", ""), seats] : seats[replay.only],
  );
  const [prompt, alert, files] = [
    make("p.prompt", { role: "status" }),
    make("p.alert", { role: "alert" }),
    make("span.files"),
  ];
  let [busy, timer] = [false, null];

  function offerFiles() {
    const link = (text, ending) => make("a", { href: `/api/replays/${replay.key}/game.${ending}` }, text);
    fill(
      files,
      replay.only === null && [
        link("Save the replay", "json"),
        replay.about.kind === "story" && link("Save the chronicle", "md"),
      ],
    );
  }

  async function frameAt(place) {
    try {
      return await ask(`replays/${replay.key}/${place}`);
    } catch (error) {
      if (error.status !== 404) throw error;
      replay = await open();
      offerFiles();
      return ask(`replays/${replay.key}/${place}`);
    }
  }

  // One request at a time, and then one for wherever the slider has got to.
  async function show() {
    if (busy) return;
    busy = true;
    const wanted = () => [slider.value, viewer.value].filter(Boolean).join("/");
    try {
      for (let place; place !== wanted();) {
        const seat = viewer.value ? Number(viewer.value) : null;
        const frame = await frameAt((place = wanted()));
        stage.show({ ...frame, seat });
        say(prompt, `Move ${frame.at} of ${replay.length}. ${stage.worded(frame.ending?.verdict ?? "")}`);
        say(alert, "");
      }
    } catch (error) {
      say(alert, `${sentence(error.message)}.`);
    }
    busy = false;
  }

  function step(moves) {
    slider.valueAsNumber += moves;
    if (slider.valueAsNumber === replay.length) run(false);
    show();
  }

  function run(running) {
    clearInterval(timer);
    timer = running ? setInterval(() => step(1), 900) : null;
    say(player, running ? "Pause" : "Play");
  }

  // These two may be clicked as fast as one likes.
  const stepper = (text, moves) => make("button.action", { type: "button", onclick: () => step(moves) }, text);
  const player = button("Play", () => run(!timer), "main");
  slider.oninput = viewer.onchange = show;
  offerFiles();
  fill(
    stage.tools,
    button(wayBack, () => {
      run(false);
      fill(document.body, earlier);
    }),
  );
  fill(
    stage.controls,
    alert,
    prompt,
    slider,
    make("div.buttons", {}, stepper("Previous", -1), player, stepper("Next", 1), viewer, files),
  );
  await show();
  slider.focus({ preventScroll: true });
}
