// A vendor's columns as numbers in standard units.
import { asFractions, costUnitOf } from "../costs/units.ts";
import { listSome } from "../errors.ts";
import type { NumberColumn } from "../table/column.ts";
import { type Cell, type Frame, textOf, placeOf } from "../table/frame.ts";
import { parseNumbers } from "../table/parse-numbers.ts";
import type { PriceField, PriceOptions } from "./fields.ts";
import { convertUnits } from "./units.ts";
import type { Vendor } from "./vendors.ts";

/** Columns that only describe events. Words in them are no reason to refuse a file. */
const HINTS = new Set<PriceField>(["split", "dividend", "turnover", "shortable"]);
const ADJUSTMENT = /adj|factor|split|divid|^div|cfac|ajex|trfd|bonus|复权|除权/i;
/** These follow from the adjusted close, or from the prices' factor. */
const COMPANION = /open|high|low|vol|shr|^adj[ohl]$|^adjvo$|flag/i;

/** Puts a column's cells through a change before they are parsed. */
function rewrite(frame: Frame, name: string, change: (text: string) => Cell): void {
  const column = frame.columns.get(name)!;
  if ("cells" in column) {
    frame.columns.set(name, { ...column, cells: column.cells.map((cell) => change(textOf(cell))) });
  }
}

function parseField(
  frame: Frame,
  field: PriceField,
  name: string,
  { decimal, costUnit }: PriceOptions,
  vendor?: Vendor,
): NumberColumn | undefined {
  if (field === "split") {
    rewrite(frame, name, (text) => {
      const [, after, before] = /^([\d.]+) ?(?::|\/|-?for-?) ?([\d.]+)$/.exec(text) ?? [];
      return after ? Number(after) / Number(before) : text;
    });
  }
  if (field === "shortable") {
    rewrite(frame, name, (text) => (/^(y|yes)$/i.test(text) ? 1 : /^(n|no)$/i.test(text) ? 0 : text));
  }
  if (vendor?.hasCodes) rewrite(frame, name, (text) => (/^[A-Z]$/i.test(text) ? "" : text));
  const values = parseNumbers(frame, name, {
    decimal,
    required: !HINTS.has(field),
    scaled: ["volume", "amount", "turnover"].includes(field),
  });
  if (values && vendor?.hasCodes && ["close", "open", "high", "low"].includes(field)) {
    return values.map((price) => Math.abs(price) || NaN);
  }
  if (!values || (field !== "spread" && field !== "borrow")) return values;
  const unit = costUnitOf(name, values, field === "spread" ? "trade" : "borrow", costUnit);
  return asFractions(name, values, unit, (row) => `${frame.source}, ${placeOf(frame, row)}`);
}

/** The fields of a table, and what its reader should be told. `names` are all its columns. */
export function parseFields(
  frame: Frame,
  fields: ReadonlyMap<PriceField, string>,
  options: PriceOptions,
  vendor: Vendor | undefined,
  names: readonly string[] = [],
): { numbers: Map<string, NumberColumn>; remarks: string[] } {
  const numbers = new Map<string, NumberColumn>();
  for (const [field, name] of fields) {
    const values = parseField(frame, field, name, options, vendor);
    if (values) numbers.set(field, values);
  }
  const used = new Set([...fields].filter(([field]) => numbers.has(field)).map(([, name]) => name));
  const unused = names.filter((name) => ADJUSTMENT.test(name) && !COMPANION.test(name) && !used.has(name));
  const remarks = [
    convertUnits(numbers, vendor?.units),
    unused.length > 0 &&
      `Not used, though named like adjustments: ${listSome(unused)}. If the close lacks them, name them with --adj-close, --factor, --split or --dividend.`,
    ...(["spread", "borrow", "shortable"] as const).map(
      (field) =>
        numbers.has(field) &&
        `Taking "${fields.get(field)}" as each stock's ${field === "shortable" ? "leave to be shorted" : field === "borrow" ? "borrow fee" : field}.`,
    ),
  ];
  return { numbers, remarks: remarks.filter((remark) => typeof remark === "string") };
}
