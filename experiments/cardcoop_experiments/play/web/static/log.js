// The log of a game's moves, and the news: the part of it that the viewer may not have read yet.

/** @import { Frame, LogEntry } from "./types.js" */
import { create, setChildren } from "./dom.js";

export class Log {
  whole = create("ol.log", { tabIndex: 0, "aria-label": "Log" });
  news = create("div.news", { "aria-live": "polite" });
  /** @type {LogEntry[] | null} */
  #shown = null;
  #inWords;

  /** @param {(text: string) => string} inWords */
  constructor(inWords) {
    this.#inWords = inWords;
  }

  /**
   * @param {Frame} frame
   * @param {number | null} seat The viewer's.
   */
  show({ log, scene }, seat) {
    if (this.#shown === log) return;
    this.#shown = log;
    const entries = log.filter((entry, index) => !entry.unfinished || entry.notes.length || index === log.length - 1);
    const items = entries.map((entry, index) => {
      const newChapter = entry.chapter && entry.chapter !== entries[index - 1]?.chapter;
      const item = create("li", {}, newChapter && create("h3", {}, entry.chapter), this.#lines(entry));
      item.style.borderColor = scene.seats[entry.seat]?.colour ?? "";
      return item;
    });
    const { scrollHeight, scrollTop, clientHeight } = this.whole;
    const wasAtEnd = scrollTop >= Math.min(scrollHeight - clientHeight, this.#lastTop(this.whole)) - 40;
    setChildren(this.whole, items);
    if (wasAtEnd) this.scrollToEnd();
    // What followed from a move stays in the news until the viewer has moved again.
    const ownLast = entries.map((entry) => entry.seat === seat).lastIndexOf(true);
    const recent = seat === null ? entries.slice(-1) : entries.slice(Math.max(ownLast, 0));
    const unread = recent.filter((entry) => entry.notes.length || entry.words || entry === recent.at(-1));
    setChildren(
      this.news,
      unread.map((entry) => create("div", {}, this.#lines(entry))),
    );
    this.news.scrollTop = this.#lastTop(this.news);
  }

  /** A last entry that is too long to fit is shown from its beginning. */
  scrollToEnd() {
    this.whole.scrollTop = this.#lastTop(this.whole);
  }

  /** @param {HTMLElement} list */
  #lastTop(list) {
    return /** @type {HTMLElement | null} */ (list.lastElementChild)?.offsetTop ?? 0;
  }

  /** @param {LogEntry} entry */
  #lines({ text, notes, words }) {
    return [
      create("p", {}, this.#inWords(text)),
      notes.map((note) => create("p.note", {}, this.#inWords(note))),
      words && create("blockquote", {}, words),
    ];
  }
}
