/** A CSV file for visitors who have none at hand: an orbit of Clifford's attractor. */
export function exampleFile() {
  const rows = ["x,y"];
  for (let [step, x, y] = [0, 0.1, 0.1]; step < 300_000; step++) {
    [x, y] = [Math.sin(-1.4 * y) + Math.cos(-1.4 * x), Math.sin(1.6 * x) + 0.7 * Math.cos(1.6 * y)];
    rows.push(`${Math.round(x * 1e4) / 1e4},${Math.round(y * 1e4) / 1e4}`);
  }
  return new File([rows.join("\n")], "attractor.csv");
}
