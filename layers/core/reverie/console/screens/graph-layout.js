// Places nodes so that distance on the page follows distance in the graph. The same graph always looks the same.

const PASSES = 60;
const GOLDEN_ANGLE = 2.399963;
const WIDEST_ANGLE_STEPS = 12;

/** @typedef {{ x: number, y: number }} Point */

/**
 * Points one unit apart along an edge, turned so that the drawing is wider than it is tall.
 * @param {number} count
 * @param {[number, number][]} links Pairs of places in the result.
 * @returns {Point[]}
 */
export function layOut(count, links) {
  const points = Array.from({ length: count }, (_, place) =>
    turned({ x: Math.sqrt(place), y: 0 }, place * GOLDEN_ANGLE),
  );
  const pairs = wantedDistances(points, links);
  for (let pass = 0; pass < PASSES; pass++) {
    const heat = 30 * 0.001 ** (pass / PASSES);
    for (const { a, b, wanted } of pairs) {
      const [dx, dy] = [a.x - b.x, a.y - b.y];
      const apart = Math.hypot(dx, dy) || 1e-6;
      const pull = (Math.min(heat / wanted ** 2, 1) * (apart - wanted)) / apart / 2;
      [a.x, a.y, b.x, b.y] = [a.x - pull * dx, a.y - pull * dy, b.x + pull * dx, b.y + pull * dy];
    }
  }
  const turnings = Array.from({ length: WIDEST_ANGLE_STEPS }, (_, step) =>
    points.map((point) => turned(point, (step * Math.PI) / WIDEST_ANGLE_STEPS)),
  );
  return turnings.reduce((best, each) => (boundsOf(each).height < boundsOf(best).height ? each : best));
}

/** @param {Point[]} points */
export function boundsOf(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

/**
 * @param {Point[]} points
 * @param {[number, number][]} links
 */
function wantedDistances(points, links) {
  const neighbours = points.map((_, place) =>
    links.flatMap(([a, b]) => (a === place ? [b] : b === place ? [a] : [])),
  );
  // Nodes with no path between them keep a distance that grows slowly with the crowd.
  const unrelated = 1 + Math.sqrt(points.length) / 2.5;
  const pairs = points.flatMap((a, from) => {
    const hops = new Map([[from, 0]]);
    for (const [near, distance] of hops) {
      for (const far of neighbours[near] ?? []) if (!hops.has(far)) hops.set(far, distance + 1);
    }
    return points.slice(0, from).map((b, to) => ({ a, b, wanted: hops.get(to) ?? unrelated }));
  });
  // In their own order, the last nodes would always have the last word.
  const shuffled = pairs.map((pair, place) => ({ ...pair, order: (place * GOLDEN_ANGLE * 1000) % 1 }));
  return shuffled.sort((one, other) => one.order - other.order);
}

/**
 * @param {Point} point
 * @param {number} angle
 */
function turned({ x, y }, angle) {
  return { x: x * Math.cos(angle) - y * Math.sin(angle), y: x * Math.sin(angle) + y * Math.cos(angle) };
}
