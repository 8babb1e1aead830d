// The types of the JSON that the page and the server exchange. Only the type checker reads this file.

// The scene, from scenes.py. Lengths are in the scene's units, and (x, y) is a piece's centre.

/**
 * @typedef {object} CardFace
 * @property {string | null} [name] Such as "7H". A card with no name lies face down.
 * @property {string | null} [ink] For a card of a game's own deck, the colour in which its name is written.
 * @property {string} [called] The game's name for this place, for screen readers.
 * @property {boolean} [dimmed]
 * @property {boolean} [cascaded] Other cards cover all but its top edge.
 */

/** @typedef {{ x: number, y: number, called?: string, highlight?: boolean }} Placed */
/** @typedef {Placed & CardFace & { is: "card", scale: number, crosswise?: boolean }} CardPiece */
/** @typedef {Placed & { is: "token", kind: string, label: string, colour: string, size: number }} TokenPiece */
/** @typedef {Placed & { is: "badge", text: string, colour: string }} BadgePiece */
/**
 * @typedef {Placed & { is: "box", width: number, height: number, fill?: string, outline?: string, thickness: number,
 *   radius: number }} BoxPiece
 */
/**
 * @typedef {Placed & { is: "text", text: string, size: number, colour: string, align: "left" | "centre" | "right",
 *   bold?: boolean, width: number, lines: number, may_cut?: boolean }} TextPiece
 */
/**
 * @typedef {Placed & { is: "line", to_x: number, to_y: number, colour: string, thickness: number,
 *   arrow?: boolean }} LinePiece
 */
/** @typedef {CardPiece | TokenPiece | BadgePiece | BoxPiece | TextPiece | LinePiece} Piece */

/**
 * @typedef {object} Scene
 * @property {string} status
 * @property {string} last_move
 * @property {string} prompt What to tell the player whose turn it is.
 * @property {number} width
 * @property {number} height
 * @property {Piece[]} pieces Later ones cover earlier ones.
 * @property {[start: number, kind: "section" | "part" | "backdrop", heading?: string][]} breaks
 *   The indices among the pieces at which a phone may break the layout.
 * @property {number | null} to_move
 * @property {{ name: string, note: string, out: boolean, colour: string, hand: CardFace[], notes: string[] }[]} seats
 */

// A game in play or in a replay, from clicks.py, frames.py, history.py, table.py and connection.py.

/**
 * A legal move. Each thing that can be clicked has a key: "p7" is a piece, "s1" a seat and "h0.2" a card in a hand.
 * @typedef {object} Move
 * @property {number} action
 * @property {string} name
 * @property {string[][]} clicks For each click that the move takes, the keys that will do.
 * @property {boolean} ordered The clicks must come in that order.
 * @property {boolean} button It has a button before anything is clicked.
 * @property {boolean} confirm After its clicks, its button must be pressed too.
 * @property {string} [caption] A heading that its button shares with similar ones, such as "bid …".
 * @property {string} [label] Its button's text under that heading, such as "3".
 * @property {string | null} [warning]
 * @property {boolean} [final] It ends the game, so the player is asked first.
 */

/**
 * @typedef {object} LogEntry
 * @property {number} seat
 * @property {string} text
 * @property {string} words The player's narration, in a story game.
 * @property {string} [chapter]
 * @property {string[]} notes What followed from the move.
 * @property {boolean} [unfinished] It tells part of a move, and the next entry tells the whole.
 */

/**
 * What stays the same throughout a game.
 * @typedef {object} GameInfo
 * @property {string} title
 * @property {string} kind
 * @property {boolean} standard_deck
 * @property {string} rules
 * @property {string[]} changes How the variants and options change the rules.
 * @property {{ name: string, agent: string }[]} players A person's seat has no agent.
 */

/**
 * One position, as one viewer sees it.
 * @typedef {object} Frame
 * @property {number} at The number of moves made so far.
 * @property {Scene} scene
 * @property {LogEntry[]} log
 * @property {Move[]} moves Empty unless it is this viewer's turn.
 * @property {string | null} naming In a story game, the thing for which the player may now type a name.
 * @property {{ outcome: string, winners: number[], verdict: string } | null} ending
 * @property {string | null} disclosure The game's secret, if this viewer may know it.
 */

/**
 * @typedef {object} TableStatus
 * @property {"table"} type
 * @property {number | null} seat Null on a watch link.
 * @property {GameInfo | null} about Only the first message on a connection has it.
 * @property {number} log_from The message's log has only the entries from this index on.
 * @property {"playing" | "finished" | "abandoned"} status
 * @property {number | null} left_by The seat whose person left an abandoned game.
 * @property {"offered" | "set" | null} next_game Whether the same people can play again, or one of them has begun to.
 * @property {string | null} answered The id of this page's latest request that has been dealt with.
 * @property {number[]} begun The steps of an unfinished move. The scene and the moves follow them, and `at` does not.
 * @property {number[]} away The seats of the people who have no page open.
 * @property {number[]} awaited The seats of the people who have yet to say that they are ready.
 * @property {{ left: number, running: boolean } | null} clock In seconds.
 * @property {number | null} hint The suggested action.
 * @property {boolean} seeking_hint
 * @property {string | null} trouble An error to show.
 * @property {boolean} stalled An agent has failed, and can be tried again.
 */

/** @typedef {Frame & TableStatus} TableMessage */
/**
 * @typedef {TableMessage | { type: "refusal", error: string } | { type: "link", link: string } | { type: "pong" }}
 *   ServerMessage
 */
/**
 * @typedef {{ type: "move", at: number, begun: number[], action: number, words: string } | { type: "hint", at: number }
 *   | { type: "back" | "ready" | "retry" | "leave" | "again" }} SeatRequest
 */

// The lobby, from catalog.py, lobby.py, saved.py and replays.py.

/**
 * A replay that the server has opened.
 * @typedef {object} OpenReplay
 * @property {string} key Names the replay in later requests.
 * @property {number} length In moves.
 * @property {string} file_name What to save it as, without a suffix.
 * @property {GameInfo} about
 * @property {number | null} only If the host has a secret, the one seat whose view may be shown.
 */

/**
 * @typedef {{ name: string, meaning: string, default: boolean | number | string | null, range: [number, number],
 *   choices: string[] }} GameOption
 */

/**
 * What a new table of one game can be given.
 * @typedef {object} GameDetails
 * @property {string} name
 * @property {string} rules
 * @property {number[]} players
 * @property {number} default_players
 * @property {Record<number, string[]>} agents By the number of players.
 * @property {string} default_agent
 * @property {{ name: string, meaning: string, label: string | null, players: number[] | null }[]} variants
 * @property {GameOption[]} options
 * @property {string | null} clock What playing against the clock means, if the game has one.
 */

/**
 * The request for a new table.
 * @typedef {{ game: string, seats: string[], names: string[], variants?: string[], draw_from?: string[],
 *   options: Record<string, boolean | number | string>, clock: boolean, pace: number }} TableSettings
 */

/** @typedef {{ seat: number | null, link: string }} SeatLink */
/**
 * @typedef {{ name: string, title: string, kind: string | null, variants: string[], seats: string[], names: string[],
 *   moves: number, opened: string, status: string, outcome: string | null, winners: number[] }} SavedGame
 */
/** @typedef {{ saved: SavedGame[], page: number, pages: number }} SavedPage */
/** @typedef {{ games: { name: string, title: string, kind: string }[] } & (SavedPage | { saved: null })} Lobby */

export {};
