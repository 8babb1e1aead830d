// The replay viewer: a game that has ended, with a slider over its moves.

/** @import { Frame, OpenReplay } from "./types.js" */
import { ApiError, fetchJson, request } from "./api.js";
import { button, create, setChildren, setText, showError } from "./dom.js";
import { pushPage } from "./navigation.js";
import { TableView } from "./table_view.js";

/**
 * The files are fetched at once, so that they can be saved whatever becomes of the server.
 * @param {OpenReplay} replay
 */
function downloadLinks({ key, file_name, only, about }) {
  /** @type {(text: string, suffix: string) => Promise<HTMLElement>} */
  const link = async (text, suffix) => {
    const file = await (await request(`replays/${key}/game.${suffix}`)).blob();
    return create("a", { href: URL.createObjectURL(file), download: `${file_name}.${suffix}` }, text);
  };
  if (only !== null) return [];
  return Promise.all([link("Save the replay", "json"), about.kind === "story" && link("Save the chronicle", "md")]);
}

/**
 * Shows the replay in place of the current page.
 * @param {() => Promise<OpenReplay>} open Asks the server to open it. It is called again if the server has closed it.
 * @param {string} backLabel The text of the button that brings the current page back, as the browser's Back does.
 */
export async function openReplay(open, backLabel) {
  let replay = await open();
  const files = create("span.files", {}, await downloadLinks(replay));
  if (!pushPage(() => setPlaying(false))) return;
  const view = new TableView(replay.about);
  const slider = create("input", {
    type: "range",
    min: "0",
    max: `${replay.length}`,
    value: "0",
    "aria-label": "Move",
  });
  const seats = replay.about.players.map(({ name }, seat) => new Option(`As ${name} saw it`, `${seat}`));
  const viewer = create(
    "select",
    { "aria-label": "Whose view" },
    replay.only === null ? [new Option("Every card showing", ""), seats] : seats[replay.only],
  );
  const [prompt, alert] = [create("p.prompt", { role: "status" }), create("p.alert", { role: "alert" })];
  let loading = false;
  /** @type {number | undefined} */
  let timer;

  /**
   * @param {string} path Such as "12" for every card after 12 moves, or "12/1" for what seat 1 saw then.
   * @returns {Promise<Frame>}
   */
  async function fetchFrame(path) {
    try {
      return await fetchJson(`replays/${replay.key}/${path}`);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 404) throw error;
      replay = await open();
      return fetchJson(`replays/${replay.key}/${path}`);
    }
  }

  // Only one request is under way at a time. If the slider has moved meanwhile, the loop asks again.
  async function show() {
    if (loading) return;
    loading = true;
    const wanted = () => [slider.value, viewer.value].filter(Boolean).join("/");
    try {
      let path = "";
      while (path !== wanted()) {
        path = wanted();
        const seat = viewer.value ? Number(viewer.value) : null;
        const frame = await fetchFrame(path);
        view.show({ ...frame, seat });
        setText(prompt, `Move ${frame.at} of ${replay.length}. ${view.inWords(frame.ending?.verdict ?? "")}`);
        setText(alert, "");
      }
    } catch (error) {
      showError(alert, error);
    }
    loading = false;
  }

  /** @param {number} moves */
  function step(moves) {
    slider.valueAsNumber += moves;
    if (slider.valueAsNumber === replay.length) setPlaying(false);
    show();
  }

  /** @param {boolean} playing */
  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(() => step(1), 900) : undefined;
    setText(playButton, playing ? "Pause" : "Play");
  }

  /**
   * Unlike `button`, this counts both clicks of a double click.
   * @type {(text: string, moves: number) => HTMLElement}
   */
  const stepButton = (text, moves) => create("button.action", { type: "button", onclick: () => step(moves) }, text);
  const playButton = button("Play", () => setPlaying(!timer), "main");
  slider.oninput = viewer.onchange = show;
  setChildren(
    view.toolbar,
    button(backLabel, () => history.back()),
  );
  setChildren(
    view.controls,
    alert,
    prompt,
    slider,
    create("div.buttons", {}, stepButton("Previous", -1), playButton, stepButton("Next", 1), viewer, files),
  );
  await show();
  slider.focus({ preventScroll: true });
}
