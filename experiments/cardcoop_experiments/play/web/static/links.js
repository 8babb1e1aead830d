// The seats' links on the host's page. The server gives each link once, so only this tab has it.

/** @import { SeatLink } from "./types.js" */
import { siteUrl } from "./api.js";
import { button, create, setChildren, setText } from "./dom.js";
import { showingErrors } from "./host.js";
import { tabStorage } from "./storage.js";

/** @typedef {SeatLink & { replaces?: boolean }} ShownLink */
/** @typedef {{ name: string, heading: string, names: string[], links: ShownLink[] }} TableLinks */

export const linksPanel = create("div.tables");

/**
 * Latest first.
 * @returns {TableLinks[]}
 */
const storedTables = () => tabStorage.get("tables") ?? [];

/** @type {(link: ShownLink, names?: string[]) => HTMLElement} */
function linkRow({ seat, link, replaces }, names) {
  const who = seat === null ? "Watch" : `player_${seat}`;
  /** @type {HTMLInputElement} */
  const address = create("input", {
    readOnly: true,
    value: siteUrl(link),
    "aria-label": `Link: ${who}`,
    onfocus: () => address.select(),
  });
  // Browsers offer the clipboard only on HTTPS and on localhost.
  /** @type {HTMLButtonElement} */
  const copy =
    navigator.clipboard &&
    button("Copy", () =>
      showingErrors(async () => {
        await navigator.clipboard.writeText(address.value);
        setText(copy, "Copied");
      }),
    );
  const open = create(
    "a.action.main",
    { href: address.value, target: "_blank", rel: "noopener" },
    seat === null ? "Watch" : "Take this seat",
  );
  const name = create("bdi", {}, seat !== null && names?.[seat]);
  const label = create("p", {}, create("b", {}, who), " ", name, replaces && create("small", {}, " (new link)"));
  return create("div.link", {}, label, address, copy, open);
}

export function showLinks() {
  const sections = storedTables().map(({ heading, names, links }) =>
    create(
      "section",
      {},
      create("h3", {}, heading),
      links.map((link) => linkRow(link, names)),
    ),
  );
  const forget = button("Forget these links", () => {
    if (!confirm("Forget these links? They go on working, but this page cannot show them again.")) return;
    tabStorage.set("tables", []);
    showLinks();
  });
  const note = create("p.note", {}, "Give each person their own link, and nobody else's. Only this tab has them.");
  setChildren(linksPanel, sections.length && [create("h2", {}, "Links to the seats"), note, sections, forget]);
}

/**
 * Puts the links at the top, in place of any earlier ones to the same seats.
 * @param {TableLinks} table
 */
export function addLinks(table) {
  const earlier = storedTables().find(({ name }) => name === table.name)?.links ?? [];
  const kept = earlier.filter(({ seat }) => !table.links.some((link) => link.seat === seat));
  const others = storedTables().filter(({ name }) => name !== table.name);
  tabStorage.set("tables", [{ ...table, links: [...table.links, ...kept] }, ...others]);
  showLinks();
  linksPanel.querySelector("a")?.focus();
}
