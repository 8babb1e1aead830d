// The arrow keys move among the things that can be chosen, as they lie on the screen.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function steerWithArrows(event, choices) {
  const direction = DIRECTIONS[event.key];
  if (!direction || !choices.includes(document.activeElement)) return;
  event.preventDefault();
  const from = document.activeElement.getBoundingClientRect();
  const costs = choices.map((choice) => {
    const to = choice.getBoundingClientRect();
    const [x, y] = [
      (to.left + to.right - from.left - from.right) / 2,
      (to.top + to.bottom - from.top - from.bottom) / 2,
    ];
    const [ahead, aside] = [x * direction[0] + y * direction[1], Math.abs(x * direction[1] + y * direction[0])];
    return ahead > 4 ? ahead + 4 * aside : Infinity;
  });
  if (Math.min(...costs) < Infinity) choices[costs.indexOf(Math.min(...costs))].focus();
}
