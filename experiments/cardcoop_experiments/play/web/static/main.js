// The entry point. An address of the form /seat/TOKEN opens that seat, and any other opens the host's lobby.

import { siteUrl } from "./api.js";
import { openLobby } from "./lobby.js";
import { takeSeat } from "./seat.js";

const token = location.href.slice(siteUrl("/").length).match(/^seat\/([^/?#]+)/)?.[1];
if (token) takeSeat(token);
else openLobby();
