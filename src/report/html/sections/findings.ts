import type { Finding } from "../../../evaluation/results.ts";
import { counted } from "../../format.ts";
import { folded } from "../layout.ts";
import type { Lineup } from "../lineup.ts";
import { type Markup, markup } from "../markup.ts";
import { listed } from "../text.ts";

const MOST_MESSAGES = 8;
const MOST_SUBJECTS = 4;

const HEADINGS: Record<Finding["code"], string> = {
  leak: "Seems to know the future, and was left out",
  "too-good": "Too good to trust",
  "volatility-bet": "Mostly a bet on volatility",
  "beta-bet": "Partly a bet on the market",
  "day-late": "Fades when traded a day late",
  "constant-score": "Never held a position",
  survivorship: "Failed stocks seem to be missing",
  "unknown-returns": "Some holdings have no return",
  "skipped-dates": "Some dates were skipped",
};

function group(code: Finding["code"], members: readonly Finding[]): Markup {
  const subjects = members.map(({ subject }) => subject).filter((subject) => subject !== "panel");
  const unshown = members.length - MOST_MESSAGES;
  return folded(markup`<b>${HEADINGS[code]}</b>${subjects.length > 0 && `: ${listed(subjects, MOST_SUBJECTS)}`}`, [
    members.slice(0, MOST_MESSAGES).map(({ message }) => markup`<p>${message}</p>`),
    unshown > 0 && markup`<p>results.json has ${counted(unshown, "more finding")} of this kind.</p>`,
  ]);
}

/** One line for each kind of finding, which opens to its messages. Those on the best trials come first. */
export function findingsList(findings: readonly Finding[], { trials }: Lineup): Markup {
  const places = new Map(trials.map(({ name, place }) => [name, place]));
  const placeOf = ({ subject }: Finding): number => places.get(subject) ?? 0;
  const ordered = findings.toSorted((one, other) => placeOf(one) - placeOf(other));
  const groups = [...new Set(findings.map(({ code }) => code))].map((code) =>
    group(
      code,
      ordered.filter((finding) => finding.code === code),
    ),
  );
  const none = markup`<p>None of the checks for leaks, hidden bets and gaps in the data found anything.</p>`;
  return markup`<div class="findings"><h2>Findings</h2>${groups.length > 0 ? groups : none}</div>`;
}
