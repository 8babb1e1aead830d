// From clicks to a move. Each legal move comes with its clicks, and for each click the keys of the spots that will do.

/** The clicks that the move still needs after these, or null if they do not lead to it. */
function needs(move, picked) {
  let rest = move.clicks;
  for (const key of picked) {
    const met = (move.ordered ? rest.slice(0, 1) : rest).filter((step) => step.includes(key));
    if (!met.length) return null;
    rest = rest.filter((step) => !met.includes(step));
  }
  return rest;
}

export class Choice {
  picked = [];

  constructor(moves) {
    this.moves = moves;
    this.clickable = new Set(moves.flatMap((move) => move.clicks.flat()));
  }

  #candidates(picked) {
    return this.moves.map((move) => ({ move, rest: needs(move, picked) })).filter(({ rest }) => rest);
  }

  /** The keys that can be clicked next, each with the moves that it leads to. */
  open(picked = this.picked) {
    const open = new Map();
    for (const { move, rest } of this.#candidates(picked)) {
      for (const key of new Set(move.ordered ? rest[0] : rest.flat())) open.set(key, [...(open.get(key) ?? []), move]);
    }
    return open;
  }

  get buttons() {
    if (!this.picked.length) return this.moves.filter((move) => move.button);
    return this.#candidates(this.picked)
      .filter(({ rest }) => !rest.length)
      .map(({ move }) => move);
  }

  /** Gives the move, if the click settles it. A click that changes the choice never does. */
  click(key) {
    if (!this.open().has(key)) {
      this.picked = this.picked.includes(key) ? this.picked.slice(0, this.picked.indexOf(key)) : [key];
      return null;
    }
    this.picked = [...this.picked, key];
    const [{ move, rest }, ...others] = this.#candidates(this.picked);
    return others.length || rest.length || move.confirm ? null : move;
  }
}
