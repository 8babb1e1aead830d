import { openLobby } from "./lobby.js";
import { takeSeat } from "./seat.js";

const token = location.pathname.match(/^\/seat\/(.+)$/)?.[1];
if (token) takeSeat(token);
else openLobby();
