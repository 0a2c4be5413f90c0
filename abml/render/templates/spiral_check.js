// Whether a drawing can be measured. It asks a little more than `abml spiral features` does, whose fit of the
// centre is not repeated here.
const TURN = 2 * Math.PI;
const RATE = 50; // Hz
const SMOOTHING = 6; // points on either side: enough to take a tremor out of the pen's course

const sum = (values) => values.reduce((total, value) => total + value, 0);
const highest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

// What is wrong with these points of x, y and t (in seconds), or "" if nothing is.
function faultOf(points) {
  const steps = points.slice(1).map((point, at) => point.t - points[at].t);
  const drawn = steps.filter((step) => step > 0 && step <= LIMITS.liftSeconds).sort((a, b) => a - b);
  if (sum(steps) > LIMITS.mostSeconds) return "That took too long. Press Redo.";
  if (sum(drawn) < 1.25 * LIMITS.leastSeconds) return "Too short. Go on, or redo it more slowly.";
  if (drawn[drawn.length >> 1] > 1 / LIMITS.leastRate || points.length < LIMITS.leastRate * LIMITS.leastSeconds) {
    return "This device recorded too few points. Redo it, or try another device.";
  }
  const { turns, growth, fit, seconds } = shapeOf(smoothed(smoothed(atEvenTimes(points))));
  if (!(turns >= LIMITS.leastTurns + 0.25)) return "No spiral yet: too few turns. Go on, or press Redo.";
  // Lenient, since a strong tremor must not be turned away.
  if (!(growth >= 0.25 && fit >= 0.5)) return "This is no spiral: each turn must be wider than the last. Press Redo.";
  return seconds < LIMITS.leastSeconds ? "Too short. Redo it more slowly." : "";
}

// The time that the pen was lifted is left out.
function atEvenTimes(points) {
  const even = [];
  let clock = 0;
  points.forEach((point, at) => {
    const step = at ? point.t - points[at - 1].t : 0;
    clock += step > LIMITS.liftSeconds ? 0 : step;
    while (even.length <= clock * RATE) even.push(point);
  });
  return even;
}

function smoothed(path) {
  return path.map((_, at) => {
    const near = path.slice(Math.max(at - SMOOTHING, 0), at + SMOOTHING + 1);
    return { x: sum(near.map((p) => p.x)) / near.length, y: sum(near.map((p) => p.y)) / near.length };
  });
}

// The turns about the middle, and how the radius follows them. Means go by length, so a pause weighs nothing.
function shapeOf(path) {
  const lengths = path.map((p, at) => (at ? Math.hypot(p.x - path[at - 1].x, p.y - path[at - 1].y) : 0));
  const mean = (values) => sum(values.map((value, at) => value * lengths[at])) / sum(lengths);
  const [x, y] = [mean(path.map((p) => p.x)), mean(path.map((p) => p.y))];
  const radii = path.map((p) => Math.hypot(p.x - x, p.y - y));
  const bearings = path.map((p) => Math.atan2(p.y - y, p.x - x) / TURN);
  const size = highest(radii);
  let turned = 0;
  const angles = bearings.map((bearing, at) => {
    const step = at && radii[at] > 0.1 * size ? bearing - bearings[at - 1] : 0; // an angle means nothing in the middle
    return (turned += step - Math.round(step));
  });
  const covariance = (a, b) => mean(a.map((value, at) => value * b[at])) - mean(a) * mean(b);
  const [together, spread, turns] = [Math.abs(covariance(angles, radii)), covariance(angles, angles), Math.abs(turned)];
  return {
    turns,
    growth: ((together / spread) * turns) / size,
    fit: together / Math.sqrt(spread * covariance(radii, radii)),
    seconds: angles.filter((angle) => Math.abs(angle) > 0.25 && Math.abs(angle) < turns - 0.02).length / RATE,
  };
}
