import { InputError, listSome } from "../errors.ts";
import { implausibility, ROLE_NAMES, type Roles, ROLES } from "../market/roles.ts";
import { locate, namesOf, type Panel } from "../panel/panel.ts";
import { isTradingColumn } from "../panel/trading-columns.ts";
import { findColumn, kebabCase, plainName } from "../table/names.ts";
import type { StudyConfig } from "./options.ts";
import { scoreColumn } from "./outside-scores.ts";

/** A column of the panel that no model sees, and why. */
export interface LeftOut {
  readonly column: string;
  readonly reason: string;
}

export interface Columns {
  readonly roles: Roles & { readonly return: string };
  readonly keep: string[];
  /** Those that hold scores made elsewhere. */
  readonly scores: string[];
}

/** Names such as `ret_next_4w` or `fwd_ret_21d`. */
const FORWARD_RETURN =
  /^((ret|return)s?(next|fwd|forward|future|sig(semana|mes))|(next|fwd|forward|future)(ret|return)s?(\d|$))/;

/** Roles whose columns are never features. */
const EXCLUSIVE_ROLES = ["return", "lateReturn", "cost", "borrow", "shortable", "price", "truth", "sector"] as const;

/** Leaving a column out of the features does not take its role away; `none` does. */
function findRoles(
  panel: Panel,
  config: Roles,
  scores: readonly string[],
  notify: (message: string) => void,
): Columns["roles"] {
  const hasValues = (name: string): boolean => panel.numbers.has(name) || panel.texts.get(name)!.labels.length > 0;
  const roles: Roles = {};
  for (const role of ROLES) {
    const named = config[role];
    if (named === "none" && !namesOf(panel).includes(named)) continue;
    const candidates = namesOf(panel).filter(
      (name) => (role === "sector" ? hasValues(name) : panel.numbers.has(name)) && !scores.includes(name),
    );
    const found =
      named === undefined
        ? findColumn(candidates, ROLE_NAMES[role])
        : locate(panel, named, `--${kebabCase(role)} names`);
    if (found === undefined) continue;
    const objection = named === undefined && implausibility(panel, role, found);
    if (objection) notify(`"${found}" is not taken as the ${role}: ${objection}. If it is, pass --${role} ${found}.`);
    else roles[role] = found;
  }
  if (roles.return === undefined) {
    throw new InputError(
      `No column is known to hold the return after each row's date. Name it with --return; "ret" and "return" are never guessed, as they may be past returns. The numeric columns are ${listSome([...panel.numbers.keys()], 30)}. For a file of prices, pass it with --prices.`,
    );
  }
  // The usual day-late column belongs to the usual return, not to another that the user chose.
  if (config.lateReturn === undefined && roles.lateReturn && plainName(roles.return) !== "retnext") {
    delete roles.lateReturn;
  }
  return { ...roles, return: roles.return };
}

/** Decides what the panel's columns are for, besides being features. */
export function chooseColumns(panel: Panel, config: StudyConfig, notify: (message: string) => void): Columns {
  const scores = (config.scores ?? []).map((asked) => scoreColumn(panel, asked).column);
  const keep = (config.keep ?? []).map((name) => locate(panel, name, "--keep names"));
  return { roles: findRoles(panel, config, scores, notify), keep, scores };
}

/** The features of a config, in code-unit order so that the order of a file's columns changes nothing. */
export function chooseFeatures(
  panel: Panel,
  config: StudyConfig,
  { roles, keep, scores }: Columns,
): { features: string[]; leftOut: LeftOut[] } {
  const [wanted, exclude] = (["features", "exclude"] as const).map(
    (key) => new Set((config[key] ?? []).map((name) => locate(panel, name, `--${key} names`))),
  );
  const isListed = config.features?.some((name) => !name.startsWith("+") || panel.numbers.has(name));
  const barred = (column: string): string | undefined => {
    const role = EXCLUSIVE_ROLES.find((each) => roles[each] === column);
    if (role) return `it is the ${kebabCase(role)} column`;
    if (isTradingColumn(column)) return "it says how a stock can be traded";
    return scores.includes(column) ? "it holds scores to judge" : undefined;
  };
  const reasonAgainst = (column: string): string | undefined => {
    if (exclude.has(column)) return "excluded";
    if (wanted.has(column)) return undefined;
    if (isListed) return "not among the features that were named";
    if (panel.texts.has(column)) return "text";
    if (panel.joined.has(column)) return "from a joined file; --features +name adds one";
    const role = (["beta", "spread", "money"] as const).find(
      (each) => config[each] !== undefined && column === roles[each],
    );
    if (role) return `named as the ${role}`;
    return FORWARD_RETURN.test(plainName(column)) && !keep.includes(column) ? "named like a forward return" : undefined;
  };

  const clash = [...wanted].find(barred);
  if (clash) throw new InputError(`--features names "${clash}", but ${barred(clash)}, which is never a feature.`);
  const others = namesOf(panel).filter((column) => !barred(column));
  const leftOut = others.flatMap((column) => {
    const reason = reasonAgainst(column);
    return reason ? [{ column, reason }] : [];
  });
  const features = others.filter((column) => !reasonAgainst(column));
  if (features.length > 0) return { features, leftOut };
  throw new InputError(
    "No column is left to be a feature. Features are the first file's numeric columns with no other role; name others with --features, or pass --models none.",
  );
}
