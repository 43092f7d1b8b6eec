// The run's last words: each threshold beside what was measured, the checks that failed, and the verdict.

function row(verdict, name, measured, limit) {
  return `${verdict.padEnd(8)}${name.padEnd(38)}${measured.padStart(10)}   ${limit}`;
}

function thresholdsOf(metrics, names) {
  return names.flatMap((name) =>
    Object.entries(metrics[name].thresholds).map(([limit, { ok }]) => {
      const measured = metrics[name].values[limit.split(/[<>=]/)[0]];
      return { ok, text: row(ok ? "ok" : "MISSED", name, String(Number(measured.toFixed(4))), limit) };
    }),
  );
}

function checksOf(group) {
  return [...group.checks, ...group.groups.flatMap(checksOf)];
}

export function summarize({ metrics, root_group: root }, names) {
  const thresholds = thresholdsOf(metrics, names);
  const missed = thresholds.filter(({ ok }) => !ok).length;
  const failures = checksOf(root).filter(({ fails }) => fails > 0);
  return [
    "",
    row("", "Metric", "Measured", "Threshold"),
    ...thresholds.map(({ text }) => text),
    ...failures.map(({ name, fails }) => `Failed ${fails} times: ${name}`),
    "",
    missed ? `Load test failed: ${missed} of ${thresholds.length} thresholds missed.` : `All ${thresholds.length} thresholds met.`,
    "",
  ].join("\n");
}
