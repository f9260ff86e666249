const UNDEFINED = "–";

/** A figure to a fixed number of places, or a dash when it is undefined. Zero has no sign. */
export function fixed(value: number | null | undefined, places = 2): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return UNDEFINED;
  return (Number(value.toFixed(places)) + 0).toFixed(places);
}

export function percent(fraction: number | null | undefined, places = 1): string {
  return typeof fraction === "number" && Number.isFinite(fraction) ? `${fixed(100 * fraction, places)}%` : UNDEFINED;
}

/** An amount with its noun, such as `1,200 stocks`. */
export function counted(amount: number, noun: string): string {
  return `${String(amount).replaceAll(/\B(?=(\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}
